import json
import random

import pytest

from gridhunt_kernels.games import analysis
from gridhunt_plans.minimax import plan
from gridhunt_plans.planner import plan_for
from gridhunt_plans.protocol import Closed, Situation, Task
from gridhunt_puzzles.errors import InputError
from gridhunt_puzzles.referee import Problem
from tests.games.twins import contested_orders, plain_value, random_position
from tests.inline import as_sent, request_for, run_job, run_plan
from tests.reference import exact_values

GAMES = ("sums-duel", "differences-duel", "nz-crossway", "nz-quadrex")
SMALL_TABLE = 2**14  # so that a job learns little from those before it


def solve(problem, prefix=(), **how):
    return problem.replay(run_plan(request_for("solve", problem, prefix=prefix), **how).decision.line)


@pytest.fixture
def tiny_jobs(monkeypatch):
    monkeypatch.setattr(analysis, "_MOST_RANKING", 4_000)
    monkeypatch.setattr(plan, "LINE_EFFORT", 0.004)
    monkeypatch.setattr(plan, "OPENING_EFFORT", 0.004)


@pytest.mark.parametrize(("problem", "value"), list(exact_values(*GAMES)), ids=str)
def test_the_reference_values(problem, value):
    assert problem.rules.score_text(solve(problem).score) == value


@pytest.mark.parametrize(
    ("game", "board", "empty"),
    [("sums-duel", "3x4", 6), ("differences-duel", "4x4", 14), ("nz-crossway", "4x4", 7), ("nz-quadrex", "4x4", 7)],
)
def test_every_turn_of_the_line_keeps_the_value(game, board, empty):
    problem, rng = Problem.parse(game, board), random.Random(1)
    for _ in range(3):
        prefix = random_position(problem, rng, empty).order
        line = solve(problem, prefix)
        assert line.order[: len(prefix)] == prefix
        for played in range(len(prefix), len(line.order) + 1):
            assert plain_value(problem, line.order[:played]) == line.score


def test_a_line_may_choose_the_order_of_fills():
    problem, orders = contested_orders()
    for order in orders[::20]:
        assert solve(problem, order[:-1]).score == plain_value(problem, order[:-1])


@pytest.mark.parametrize(("game", "board", "value"), [("sums-duel", "1x1", 1), ("differences-duel", "1x1", 0)])
def test_a_game_of_one_move(game, board, value):
    problem = Problem.parse(game, board)
    assert solve(problem).score == solve(problem, (0,)).score == value


def test_a_long_thin_board():
    assert solve(Problem.parse("differences-duel", "1x150")).score == 149


@pytest.mark.usefixtures("tiny_jobs")
@pytest.mark.parametrize(
    ("game", "board", "value"),
    [
        ("sums-duel", "3x3", 5),
        ("differences-duel", "5x5", 13),
        ("nz-quadrex", "3x4", 1),
        ("nz-crossway", "4x3", -1),
    ],
)
def test_jobs_that_finish_in_any_order_give_the_same_value(game, board, value):
    problem, rng = Problem.parse(game, board), random.Random(2)
    request = request_for("solve", problem, memory=SMALL_TABLE)
    memo, closed, running, most_running, dropped = None, {}, {}, 0, 0
    while not (decision := plan_for(request).decide(memo, closed, Situation(None, frozenset(running), 4))).done:
        assert set(decision.drop) <= set(running)
        running = {goal.id: goal for goal in (*running.values(), *decision.goals) if goal.id not in decision.drop}
        most_running, dropped = max(most_running, len(running)), dropped + len(decision.drop)
        memo, closed = as_sent(decision.memo), {}
        assert len(json.dumps(memo)) < 20_000
        for name in rng.sample(sorted(running), min(len(running), rng.randint(1, 2))):
            task = Task(problem, as_sent(running.pop(name).args), memory=SMALL_TABLE)
            closed[name] = Closed(data=[as_sent(run_job("minimax", task).data)])
    assert problem.replay(decision.line).score == value
    assert sorted(decision.drop) == sorted(running)
    assert most_running == 4
    assert dropped > 0


def test_a_job_stopped_early_hands_its_scope_back():
    problem = Problem.parse("sums-duel", "4x4")
    (goal,) = plan_for(request_for("solve", problem)).decide(None, {}, Situation()).goals
    outcome = run_job(goal.solver, Task(problem, goal.args, memory=SMALL_TABLE), max_steps=1)
    assert ([part.scope for part in outcome.rest], outcome.data) == ([goal.parts[0].scope], None)
    assert outcome.nodes > 0


@pytest.mark.usefixtures("tiny_jobs")
def test_a_decision_with_no_news_changes_nothing():
    request = request_for("solve", Problem.parse("sums-duel", "4x4"), memory=SMALL_TABLE)
    memo = as_sent(run_plan(request, until=lambda run: run.jobs == 5, slots=3).decision.memo)
    again = plan_for(request).decide(memo, {}, Situation(slots=3))
    assert (as_sent(again.memo), again.goals, again.drop) == (memo, [], [])


@pytest.mark.parametrize(("game", "board"), [("sums-duel", "8x8"), ("nz-quadrex", "32x32")])
def test_a_board_past_the_limit_is_refused(game, board):
    with pytest.raises(InputError, match="too large to solve"):
        plan_for(request_for("solve", Problem.parse(game, board)))


def test_the_end_of_a_game_on_such_a_board_is_solved():
    problem = Problem.parse("sums-duel", "8x8")
    prefix = random_position(problem, random.Random(3), 5).order
    assert solve(problem, prefix).score == plain_value(problem, prefix)
