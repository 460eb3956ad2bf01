"""A plug-in's rows, as its source is edited."""

import sys
from contextlib import contextmanager

import pytest

from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.schemas.views import Credit
from gridhunt_coordinator.store import records, upkeep
from gridhunt_coordinator.store.connection import writing
from gridhunt_coordinator.store.home import Home
from gridhunt_plans.manifest import Manifest
from gridhunt_plans.request import naming
from gridhunt_puzzles.errors import NotFound
from gridhunt_puzzles.referee import Problem
from tests.plugins.installing import installed

pytestmark = pytest.mark.whole_atlas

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
