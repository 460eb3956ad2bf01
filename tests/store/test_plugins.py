"""A plug-in's rows, as its source is edited."""

import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.exports.tables import Table, as_csv
from gridhunt_coordinator.schemas.views import Credit
from gridhunt_coordinator.store import records, upkeep
from gridhunt_coordinator.store.connection import writing
from gridhunt_coordinator.store.home import Home
from gridhunt_families.plugins import files
from gridhunt_plans.manifest import Manifest
from gridhunt_plans.request import naming
from gridhunt_puzzles import puzzles
from gridhunt_puzzles.errors import NotFound
from gridhunt_puzzles.moves import choosing
from gridhunt_puzzles.referee import Problem
from tests.plugins.installing import installed

SOURCE = '''
from gridhunt import GameForTwo, Solitaire

class Last(Solitaire):
    """Make the last cell's number large."""

    def moves(self, position):
        return [cell for cell in position.empty if position.played or cell != {barred}]

    def value(self, position, cell):
        return position.played + 1

    def score(self, position):
        return {factor} * position.values[-1]

class Pair(GameForTwo):
    """The first player wants a large last number."""

    def value(self, position, cell):
        return position.played + 1

    def scores(self, position):
        return {factor} * position.values[-1], 0
'''


@pytest.fixture
def edition(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    @contextmanager
    def written(barred=9, factor=1):
        (tmp_path / "edited.py").write_text(SOURCE.format(barred=barred, factor=factor))
        sys.modules.pop("edited", None)
        with installed(tmp_path, {"last": "edited:Last", "pair": "edited:Pair"}):
            yield LocalClient(Home.find()), Problem.parse("last", "1x3")

    yield written
    sys.modules.pop("edited", None)


def standing(client, problem):
    result = client.record(problem)
    return result.score, result.status, result.credit.finder


def test_an_edit_replays_the_records_and_suspends_the_proof_until_it_is_undone(edition):
    with edition() as (client, problem):
        client.submit(problem.replay([0, 2, 1]), Credit(finder="Ada"))
        client.submit(problem.replay([1, 0, 2]), Credit(finder="Bo"))
        with writing(client.home) as db, db:
            records.put_proof(
                db, Manifest(**naming(problem), proof_version="", bound=3, score=None, order=None, goals=[])
            )
        assert standing(client, problem) == ("3", "optimal", "Bo")
    with edition(factor=10) as (client, problem):
        assert standing(client, problem) == ("30", "best-known", "Bo")
        assert "other source" in client.record(problem).warnings[0]
        assert not client.submit(problem.replay([0, 1, 2]), Credit(finder="Cy")).improved
    with edition(barred=1) as (client, problem):
        assert standing(client, problem) == ("2", "best-known", "Ada")
        assert client.submit(problem.replay([0, 1, 2]), Credit(finder="Di")).improved
        assert [step.credit.finder for step in client.history(problem)] == ["Ada", "Di"]
        assert [result.board for result in client.records("last")] == ["1x3"]
        assert upkeep.repair(client.home) == ([], None)
    with edition() as (client, problem):
        assert standing(client, problem) == ("3", "optimal", "Bo")


def test_a_solved_game_has_no_value_under_other_source(edition):
    with edition() as (client, _):
        client.home.prepare()
        with writing(client.home) as db, db:
            records.offer(db, Problem.parse("pair", "1x3").replay([0, 2, 1]), Credit())
        assert client.record(Problem.parse("pair", "1x3")).status == "optimal"
    with edition(factor=10) as (client, _), pytest.raises(NotFound, match="other source"):
        client.record(Problem.parse("pair", "1x3"))


@pytest.fixture
def stones(monkeypatch):
    monkeypatch.setenv("GRIDHUNT_PLUGINS", "")
    files.load(str(Path(__file__).parents[2] / "examples/stones.py:2"))
    yield LocalClient(Home.find())
    puzzles.forget("stones")


def test_records_are_kept_by_parameter_and_a_table_has_the_best_board_for_each(stones):
    def submit(ones, board, *moves):
        problem = Problem.parse(f"stones:{ones}", board)
        stones.submit(problem.replay(choosing(*move) for move in moves), Credit())

    submit(10, "3x2", (0, 1), (4, 1), (2, 2))
    submit(2, "1x3", (0, 1), (2, 1), (1, 2))
    submit(2, "3x2", (0, 1), (4, 1), (2, 2), (1, 3))
    assert stones.record(Problem.parse("stones:2", "2x3")).order == [[0, 0, 1], [0, 2, 1], [0, 1, 2], [1, 0, 3]]
    table = Table.of("stones", "nxn", None, stones.records("stones"))
    assert as_csv(table).split()[1:] == ["2,3x2,3,best-known,", "10,3x2,2,best-known,"]
    assert table.known[2,].published.score == "16"
