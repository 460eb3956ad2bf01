"""The depth-first proofs on boards past the reach of plain enumeration."""

import json
from pathlib import Path

import pytest

from gridhunt_plans.protocol import Task
from gridhunt_plans.registry import checker_for
from gridhunt_plans.tree_proof.intervals import Interval
from gridhunt_puzzles.referee import Problem
from tests.inline import request_for, run_job, run_plan
from tests.paths.plain import PUZZLES, images

YARDSTICKS = {
    (entry["puzzle"], entry["board"]): int(entry["score"])
    for entry in json.loads((Path(__file__).parents[2] / "benchmarks" / "yardsticks.json").read_text())
}

pytestmark = pytest.mark.parametrize("puzzle", PUZZLES)


@pytest.mark.parametrize("board", ["7x7", "8x8", "9x9"])
def test_the_yardsticks_are_found_and_proved_by_the_exact_search_alone(puzzle, board):
    problem = Problem.parse(puzzle, board)
    run = run_plan(request_for("prove", problem, warm_start=False))
    assert run.best.score == checker_for(problem).conclude(problem, run.evidence) == YARDSTICKS[puzzle, board]


@pytest.mark.parametrize("order", [None, "middle"])
@pytest.mark.parametrize("rule", ["planar", "sides", "forced_edges", "connected", "symmetry", "colours"])
def test_7x7_comes_out_the_same_without_a_rule(puzzle, order, rule):
    best = YARDSTICKS[puzzle, "7x7"]
    task = Task(Problem.parse(puzzle, "7x7"), {"aim": str(best - 1), "order": order, "off": [rule]}, Interval())
    outcome = run_job("paths.exact", task)
    assert (outcome.bound, list(outcome.rest)) == (best, [])


@pytest.mark.parametrize("board", ["7x7", "6x8", "5x9", "hex:4", "cylinder:6x6", "tri:7"])
def test_both_orders_meet_the_same_good_games(puzzle, board):
    """Their bounds on the sum have no argument in common but the degrees."""
    problem = Problem.parse(puzzle, board)
    best = run_plan(request_for("prove", problem, warm_start=False)).best.score
    aim = str(best * 98 // 100 if puzzle == "differences" else best // 2)
    found = []
    for order in (None, "middle"):
        outcome = run_job("paths.exact", Task(problem, {"aim": aim, "order": order, "ties": True}, Interval()))
        assert not outcome.rest
        found.append(images(problem, outcome.games))
    assert found[0] == found[1]
