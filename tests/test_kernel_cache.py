"""Where numba's own cache would run old code or crash."""

import importlib.util
import os
import subprocess
import sys
from uuid import uuid4

import numba
import pytest
from filelock import FileLock

from gridhunt_kernels.fingerprint import fingerprint
from gridhunt_kernels.jit import kernel
from gridhunt_puzzles.errors import Unavailable

ENTRY = """
from callee import factor
from gridhunt_kernels.jit import kernel

@kernel
def scaled(x):
    return factor() * x

print(scaled(2), "hit" if scaled.stats.cache_hits else "compiled")
"""
CALLEE = "from gridhunt_kernels.jit import helper\n@helper\ndef factor():\n    return {}\n"


@pytest.fixture
def engine(tmp_path):
    folder = tmp_path / "engine"
    folder.mkdir()
    (folder / "entry.py").write_text(ENTRY)
    (folder / "callee.py").write_text(CALLEE.format(3))
    return folder


def run(engine):
    environment = {**os.environ, "XDG_CACHE_HOME": str(engine.parent / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
    environment.update(PYTHONPATH=str(engine.parent / "elsewhere"), TMPDIR=str(engine.parent))
    done = subprocess.run([sys.executable, engine / "entry.py"], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.mark.processes
def test_the_cache_is_used_until_a_file_is_damaged_or_a_callee_changes(engine):
    assert (run(engine), run(engine)) == ("6 compiled", "6 hit")
    for file in (engine.parent / "cache").rglob("*.nb?"):
        file.write_bytes(file.read_bytes()[:40])
    assert (run(engine), run(engine)) == ("6 compiled", "6 hit")
    (engine / "callee.py").write_text(CALLEE.format(5))
    assert run(engine) == "10 compiled"


@pytest.mark.processes
def test_a_constant_from_another_package_counts_and_the_rest_of_its_file_does_not(engine):
    (rules := engine.parent / "elsewhere/rules.py").parent.mkdir()
    (engine / "callee.py").write_text("from rules import limit\nLIMIT = limit()\n" + CALLEE.format("LIMIT"))
    for body, printed in (("3", "6 compiled"), ("1 + 2", "6 hit"), ("4", "8 compiled")):
        rules.write_text(f"def limit():\n    return {body}\n")
        assert run(engine) == printed


@pytest.mark.parametrize(
    ("definition", "use"),
    [
        ("LIMIT = {}", "rules.LIMIT"),
        ("import numpy\nTABLE = (numpy.arange(2000), numpy.arange(2000))\nTABLE[1][1000] = {}", "rules.TABLE"),
        ("import enum\nSide = enum.IntEnum('Side', [('FIRST', {})])", "rules.Side.FIRST"),
        ("from gridhunt_kernels.jit import inline\n@inline\ndef callee():\n    return {}", "rules.callee()"),
        ("from numba.extending import intrinsic\n@intrinsic\ndef callee(context):\n    {}", "rules.callee()"),
        ("from numba.extending import register_jitable as j\n@j\ndef callee():\n    return {}", "rules.callee()"),
        ("import collections\nModel = collections.namedtuple('Model', 'size')\nOVERLOADED_FOR_IT = {}", "0"),
    ],
)
def test_the_fingerprint_follows_whatever_is_compiled_in(tmp_path, monkeypatch, definition, use):
    def load(name, text):
        (file := tmp_path / f"{uuid4()}.py").write_text(text)
        spec = importlib.util.spec_from_file_location(name, file)
        monkeypatch.setitem(sys.modules, name, module := importlib.util.module_from_spec(spec))
        spec.loader.exec_module(module)
        return module

    def with_value(value):
        rules = load("rules", definition.format(value))
        arguments = [numba.typeof((rules.Model(1),))] if hasattr(rules, "Model") else []
        return fingerprint(load("engine", f"import rules\ndef entry():\n    return {use}").entry, arguments)

    assert with_value(3) == with_value(3) != with_value(4)


@pytest.mark.processes
def test_kernels_run_where_no_cache_can_be_written_and_a_killed_process_leaves_nothing(engine):
    (engine.parent / "cache").write_text("a file is in the way")
    (engine / "entry.py").write_text(ENTRY + "import os, sys; sys.stdout.flush(); os._exit(0)")
    assert run(engine) == "6 compiled"
    assert sorted(path.name for path in engine.parent.iterdir()) == ["cache", "engine"]


@pytest.mark.processes
def test_a_frozen_holder_of_the_lock_stops_nobody(engine):
    (engine / "entry.py").write_text("from gridhunt_kernels import jit\njit._PATIENCE = 0.1\n" + ENTRY)
    run(engine)
    (folder,) = (engine.parent / "cache/gridhunt").iterdir()
    for file in folder.glob("*.nb?"):
        file.unlink()
    with FileLock(folder / "lock"):
        assert (run(engine), run(engine)) == ("6 compiled", "6 hit")


def test_a_disabled_compiler_is_named(monkeypatch):
    monkeypatch.setattr(numba.config, "DISABLE_JIT", True)
    with pytest.raises(Unavailable, match="NUMBA_DISABLE_JIT is set"):
        kernel(lambda: 0)
