"""Which board the search of the open boards takes next, and what the report of changes says."""

from collections import Counter

import pytest

from gridhunt_coordinator.schemas.views import Credit, now
from gridhunt_coordinator.store.mailbox import LaunchCampaign, Submit
from gridhunt_plans.campaign import Campaign
from gridhunt_puzzles.errors import InputError
from gridhunt_puzzles.referee import Problem


def launch(stage, *boards):
    campaign = Campaign(puzzle="sums", boards=boards, open=True, turn=0.5)
    return stage.ask(LaunchCampaign(campaign=campaign))[0]


def rising_game(length, turn):
    """A game on two rows that scores more with each turn."""
    first = [cell for column in range(turn + 1) for cell in (column, column + length)]
    return [*first, *range(turn + 1, length), *range(turn + 1 + length, 2 * length)]


def test_a_board_that_keeps_improving_gets_more_turns(stage):
    search, turns = launch(stage, "2x40", "2x60", "3x3"), Counter()
    stage.join("a")
    while turns.total() < 20:
        stage.wait()
        job = stage.take("a")
        turns[job.board] += 1
        if job.board == "2x60":
            stage.say("beat", "a", job, games=[rising_game(60, 2 * turns["2x60"])])
        while not stage.stopped(job):
            stage.wait()
        stage.running["a"] = None
    assert turns == {"2x60": 16, "2x40": 4}
    assert (stage.client.search(search).state, stage.client.search(search).records_set) == ("running", 16)


def test_it_is_refused_when_nothing_is_open(stage):
    with pytest.raises(InputError, match="proved already"):
        launch(stage, "3x3", "4x4")


def test_the_dashboards_request_needs_no_board(stage):
    found = stage.client.search(stage.ask(LaunchCampaign(campaign=Campaign(open=True, puzzle="differences")))[0])
    assert (found.puzzle, found.priority, found.result.status) == ("differences", -10, "best-known")


def test_a_change_is_measured_from_the_record_before_the_time(stage):
    problem = Problem.parse("sums", "2x40")
    games = [problem.replay(rising_game(40, turn)) for turn in (2, 4, 6)]
    for game, time in zip(games, ("2001-01-01T00:00:00+00:00", now(), now()), strict=True):
        stage.ask(Submit(puzzle="sums", board="2x40", order=game.moves, credit=Credit(found_at=time)))
    (change,) = stage.client.changes(3600, "sums")
    assert (change.previous, change.score) == (str(games[0].score), str(games[2].score))
    assert stage.client.changes(None, "sums")[0].previous is None
