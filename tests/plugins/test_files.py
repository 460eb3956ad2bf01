"""Plug-ins that are a file or a class."""

import subprocess
import sys
from pathlib import Path
from types import ModuleType

import pytest

import gridhunt
from gridhunt_families.plugins import files
from gridhunt_puzzles.errors import IllegalGame, InputError
from gridhunt_puzzles.puzzles import rules_of
from tests.plugins import compiled

EXAMPLES = Path(__file__).parents[2] / "examples"
APART = """
import gridhunt
GAP = 1
class Apart(gridhunt.Placement):
    def fits(self, cell):
        return all(abs(cell - other) > GAP for other in range(self.board.size) if self.grid[other])
"""


def test_a_name_never_loads_a_file():
    with pytest.raises(InputError, match="unknown puzzle"):
        rules_of(str(EXAMPLES / "snake.py"))


def test_parameters():
    assert rules_of(files.load(f"{EXAMPLES}/stones.py:4")).parameter == 4
    assert files.load(EXAMPLES / "stones.py") == "stones"
    for name in ("stones.py:x", "stones.py:04", "snake.py:4"):
        with pytest.raises(InputError, match=r"whole number after a colon|takes no parameter"):
            files.load(f"{EXAMPLES}/{name}")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("sums.py", APART, "has a puzzle of the same name"),
        ("empty.py", "", "defines no subclass"),
        ("broken.py", "x = 1\ndef f(:", r"SyntaxError.*broken.py, line 2"),
        ("half.py", "import gridhunt\nclass Half(gridhunt.Placement): pass", "lacks the abstract method fits"),
        ("two.py", APART + "class FarApart(Apart): pass", "name one of apart, far-apart"),
        ("eager.py", APART + "gridhunt.search(Apart, '1x3')", "put its searches under"),
    ],
)
def test_a_file_that_cannot_be_used(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=cause):
        files.load(tmp_path / name)


def test_an_edit_takes_effect_in_the_same_process(tmp_path):
    (file := tmp_path / "apart.py").write_text(APART)
    assert gridhunt.verify(file, "# . #").score == 2
    file.write_text(APART.replace("GAP = 1", "GAP = 2"))
    with pytest.raises(IllegalGame, match=r"\(0,2\) does not fit"):
        gridhunt.verify(file, "# . #")


def test_grids_are_read_back():
    assert gridhunt.verify(compiled.Armies, "1 1 . 2", board="1x4").score == 1
    assert gridhunt.verify(f"{EXAMPLES}/stones.py:2", "1 2\n1 .").score == 2
    assert gridhunt.verify(EXAMPLES / "forest.py", "1 2\n3 6").score == 6
    with pytest.raises(IllegalGame, match="should hold 6"):
        gridhunt.verify(EXAMPLES / "forest.py", "1 2\n3 7")


@pytest.mark.processes
def test_a_class_in_a_script_reaches_the_workers(machine):
    (script := machine.folder / "hunt.py").write_text(APART + "print(gridhunt.prove(Apart, '1x5', workers=1).score)")
    done = subprocess.run([sys.executable, script], env=machine.env, capture_output=True, text=True, timeout=300)
    assert done.stdout == "3\n", done.stderr


def test_a_class_in_a_notebook(monkeypatch):
    monkeypatch.setitem(sys.modules, "__main__", notebook := ModuleType("__main__"))
    notebook.In = ["%not python", APART.replace("> GAP", "> 9"), "answer = 1 / 0", APART]
    exec(APART, vars(notebook))
    assert gridhunt.verify(notebook.Apart, "# . #").score == 2
    notebook.GAP = 2
    with pytest.raises(InputError, match="GAP differs"):
        files.load(notebook.Apart)
