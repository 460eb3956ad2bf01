"""Which board the search of the open boards takes next, and what the report of changes says."""

from collections import Counter

import pytest

from gridhunt_coordinator.results import shipped
from gridhunt_coordinator.schemas.views import Credit, now
from gridhunt_coordinator.store import searches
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


def test_within_a_time_limit_it_visits_several_boards_and_lists_those_that_improved(stage):
    campaign = Campaign(puzzle="sums", boards=["2x40", "2x60"], open=True, options={"time": 5})
    (search,) = stage.ask(LaunchCampaign(campaign=campaign))
    stage.join("a")
    job = stage.take("a")
    stage.say("beat", "a", job, games=[rising_game(40, 2)])
    stage.wait(1.5)
    row = searches.get(stage.db, search)
    assert (row.request.board, [each.board for each in row.improved], row.nodes) == ("2x60", ["2x40"], 0)


def test_a_held_batch_takes_its_boards_in_turn_and_goes_on_where_it_stopped(stage):
    campaign = Campaign(puzzle="sums", boards=["2x40", "2x60"])
    with stage.home.holder() as holder:
        first, second = stage.ask(LaunchCampaign(campaign=campaign, holder=holder))
        stage.join("a")
        assert ({job.search for job in stage.queue}, stage.client.search(second).waiting_for) == ({first}, "its turn")
        stage.steer(first, "pause")
        assert {job.search for job in stage.queue} == {second}
    assert stage.ask(LaunchCampaign(campaign=campaign)) == [first, second]
    stage.steer(first, "cancel")
    assert not {first, second} & set(stage.ask(LaunchCampaign(campaign=campaign)))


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


def test_a_board_that_only_borrows_a_sisters_game_gets_no_turn(stage):
    assert stage.client.record(Problem.parse("differences-product", "1x2")).status != "optimal"
    (search,) = stage.ask(LaunchCampaign(campaign=Campaign(puzzle="differences-product", open=True)))
    assert shipped.entry(stage.client.search(search).problem)
