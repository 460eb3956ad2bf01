"""Where numba's own cache would run old code or crash."""

import os
import subprocess
import sys

import pytest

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
    done = subprocess.run([sys.executable, engine / "entry.py"], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_the_cache_is_used_until_a_file_is_damaged_or_a_callee_changes(engine):
    assert (run(engine), run(engine)) == ("6 compiled", "6 hit")
    for file in (engine.parent / "cache").rglob("*.nb?"):
        file.write_bytes(file.read_bytes()[:40])
    assert (run(engine), run(engine)) == ("6 compiled", "6 hit")
    (engine / "callee.py").write_text(CALLEE.format(5))
    assert run(engine) == "10 compiled"


def test_kernels_run_where_no_cache_can_be_written(engine):
    (engine.parent / "cache").write_text("a file is in the way")
    assert run(engine) == "6 compiled"
