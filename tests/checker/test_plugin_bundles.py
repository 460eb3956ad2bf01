"""A plug-in's tables, OEIS text and bundles. The bundles are checked with no gridhunt on Python's path."""

import json
import random
import re
import sys
from contextlib import suppress
from pathlib import Path

import pytest

import gridhunt
from gridhunt_coordinator.clients.base import connect
from gridhunt_coordinator.exports.oeis import as_oeis
from gridhunt_coordinator.results.fields import result_fields
from gridhunt_coordinator.schemas.views import Credit, Result
from gridhunt_families.plugins import catalogue, files
from gridhunt_puzzles.errors import IllegalGame, NotFound
from gridhunt_puzzles.referee import Problem
from tests.checker.test_bundle import change, reword
from tests.exports.test_sequences import fields, sequence
from tests.plugins.installing import WORKING, installed

pytestmark = pytest.mark.filterwarnings("ignore:the OEIS asks", "ignore:the bundle has no")

EXAMPLES = Path(__file__).parents[2] / "examples"
RULES = '''
from gridhunt import Placement, search
{imports}

class Marks(Placement):
    """Marks: mark many cells."""

    def fits(self, cell):
        return cell % STEP == 0
'''


@pytest.fixture(autouse=True)
def plugins(tmp_path, monkeypatch):
    (tmp_path / "package").mkdir()
    (tmp_path / "package/__init__.py").write_text("STEP = 2")
    (tmp_path / "package/rules.py").write_text(RULES.format(imports="from . import STEP"))
    monkeypatch.setenv(catalogue.FILES, "")
    with installed(tmp_path, WORKING | {"packaged": "package.rules:Marks"}):
        yield
    for module in ("package", "package.rules", "beside"):
        sys.modules.pop(module, None)


def random_game(puzzle, board):
    problem, rng = Problem.parse(puzzle, str(board)), random.Random(0)
    while True:
        order = ()
        while moves := problem.rules.next_moves(problem.board, order):
            order += (rng.choice(list(moves)),)
        with suppress(IllegalGame):  # a dead end
            return problem.replay(order)


def bundle(folder, puzzle, boards, *games):
    for game in games:
        connect().submit(game, Credit())
    gridhunt.export(puzzle, boards, format="bundle", output=folder / "bundle")
    return folder / "bundle"


@pytest.mark.processes
@pytest.mark.parametrize("puzzle", ["grundy", "packaged", "forest.py", "snake.py", "no_squares.py", "stones.py:3"])
def test_a_bundle_replays_a_game_by_the_plugins_rules(tmp_path, make_check, puzzle):
    name = files.load(EXAMPLES / puzzle) if ".py" in puzzle else puzzle
    folder = bundle(tmp_path, name, "4x4", game := random_game(name, 4))
    lines = make_check(folder)
    assert lines[-1] == "CONFIRMED" and f"The game scores {game.score}. Nothing is claimed about other games." in lines
    change(folder / "claim.json", score=str(game.score + 1))
    assert make_check(folder)[-1].startswith("REFUTED: the game scores")
    change(folder / "claim.json", order=game.moves[:1] * 2)
    assert make_check(folder)[-1].startswith("REFUTED: move 2")
    change(folder / "claim.json", order=game.moves, score=str(game.score), bound=str(game.score))
    (folder / "certificate.json").write_text("{}")
    assert make_check(folder)[-1].startswith("CANNOT CHECK: there is no independent check")


@pytest.mark.processes
@pytest.mark.parametrize("script", ["", "raise SystemExit('the script ran')"])
def test_a_bundle_takes_the_modules_beside_the_rules_and_runs_no_script(tmp_path, make_check, monkeypatch, script):
    (tmp_path / "beside.py").write_text("STEP = 3")
    (file := tmp_path / "marks.py").write_text(RULES.format(imports="from beside import STEP") + script)
    monkeypatch.setenv(catalogue.FILES, f"marks={'__main__.' * bool(script)}Marks@{file}")
    assert make_check(bundle(tmp_path, "marks", "3x3", random_game("marks", 3)))[-1] == "CONFIRMED"


@pytest.mark.processes
def test_a_sequence_of_a_plugin_says_that_only_its_games_are_checked(tmp_path, make_check):
    for side in (1, 2):
        gridhunt.prove("grundy", side, workers=1)
    folder = bundle(tmp_path, "grundy", "1..3", random_game("grundy", 3))
    assert (folder / "b000000.txt").read_text() == "1 1\n2 4\n"
    assert "a(1)-a(2) were not checked independently" in (folder / "oeis.txt").read_text()
    *_, caveat, verdict = make_check(folder)
    assert (verdict, caveat.partition(".")[0]) == ("CONFIRMED", "Only the games were checked")
    reword(folder / "oeis.txt", "a(3) >= ", "a(3) >= 1")
    assert "a(3) is unfounded" in make_check(folder)[-1]
    reword(folder / "b000000.txt", "2 4", "2 5")
    assert "unfounded a(2)" in make_check(folder)[-1]


@pytest.mark.processes
def test_a_parameter_indexes_the_tables(tmp_path, make_check):
    games = [random_game(files.load(EXAMPLES / f"stones.py:{ones}"), side) for ones, side in [(2, 4), (13, 5)]]
    folder = bundle(tmp_path, "stones", None, *games)
    assert sorted(each.name for each in folder.glob("claims/*")) == ["13-5x5", "2-4x4"]
    assert re.findall(r"A337663 (a\(.*)", (folder / "oeis.txt").read_text()) == [f"a(13) >= {games[1].score}."]
    assert make_check(folder)[-1] == "CONFIRMED"
    assert json.loads((folder / "sequence.json").read_text())["puzzle"] == "stones:{n}"
    assert f"\n2,4x4,{games[0].score},best-known,\n" in gridhunt.export("stones", format="csv")
    assert "%N A000000 a(n) is the best score on an n X n grid, with the parameter 2," in gridhunt.export(
        "stones:2", format="oeis"
    )
    with pytest.raises(NotFound, match="about every board"):
        gridhunt.export("stones", format="bfile")


def test_an_entry_speaks_of_neighbours_and_proofs_only_if_there_are_some():
    for puzzle, speaks in {"packaged": False, "grundy": True}.items():
        connect().submit(random_game(puzzle, 3), Credit())
        entry = gridhunt.export(puzzle, format="oeis")
        assert ("neighbo" in entry, "proved" in entry) == (speaks, False)
        assert ("neighbo" in gridhunt.export(puzzle, format="markdown")) == speaks


def test_an_edit_holds_what_the_published_values_lack(tmp_path):
    def edit(*claims):
        records = []
        for side, score, bound in claims:
            game = random_game(name, side)
            records.append(Result(**result_fields(game.problem, game, None) | {"score": str(score)}))
            records[-1].status, records[-1].bound = ("optimal", str(bound)) if bound else ("best-known", None)
        return as_oeis(sequence(name, records))

    facts = "\n    maximise, sequence, published = False, 'A999999', [Published({2: 6, 3: 12, 7: 292, 8: 502}, 'Ann')]"
    (tmp_path / "few.py").write_text(RULES.format(imports="from gridhunt import Published\nSTEP = 2") + facts)
    name = files.load(tmp_path / "few.py")
    entry = edit((1, 1, 1), (2, 6, 6), (7, 300, None), (8, 466, None))
    assert "a(8) <= 466 is below the earlier upper bound 502." in fields(entry, "C")
    assert "a(8) <= 466:" in fields(entry, "e")
    assert "a(7)" not in entry and not fields(entry, "SNE")
    assert fields(edit((1, 1, 1), (2, 6, 6), (3, 11, 11)), "S") == ["1,6,11"]
    with pytest.raises(NotFound, match=r"a better value than a\(2\) = 7 is published"):
        edit((1, 1, 1), (2, 7, 7))
