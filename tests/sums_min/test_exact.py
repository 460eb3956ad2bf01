"""The exact search for the minimising forms against plain enumeration."""

import random
from functools import cache

import pytest

from gridhunt_families.sums.min_proof import questions
from gridhunt_families.sums.min_proof.tree import clique_bound
from gridhunt_plans.protocol import Task
from gridhunt_plans.registry import checker_for
from gridhunt_plans.tree_proof import walk
from gridhunt_plans.tree_proof.intervals import Interval
from gridhunt_puzzles.referee import Problem
from tests.inline import request_for, run_job, run_plan
from tests.reference import all_games, exact_values, random_graph, random_shape

pytestmark = pytest.mark.parametrize("puzzle", ["sums-min", "sums-min-connected"])


@cache
def problems(puzzle):
    rng = random.Random(2013)
    boards = [("1x1", None), ("1x2", None), ("2x3", None), ("hex:2", None)]
    for _ in range(8):
        boards += [(random_shape(rng, rng.randint(3, 6), 3), rng.choice(["king", "edge"]))]
        boards += [(random_graph(rng, rng.randint(3, 6), rng.randint(0, 14)), None)]
    return [Problem.parse(puzzle, *board) for board in boards]


@cache
def every_game(problem):
    return list(all_games(problem))


@cache
def optimum(problem):
    return min(game.score for game in every_game(problem))


def directions(problem, order):
    return tuple(order.index(a) < order.index(b) for a, b in problem.board.edges)


def clique(cells):
    return f"graph:[{','.join(f'{a}-{b}' for a in range(cells) for b in range(a))}]"


@pytest.mark.parametrize("max_limit", [0, 40], ids=["depth first", "by SAT"])
def test_reference_values_are_proved_with_no_game_to_start_from(puzzle, max_limit, monkeypatch):
    monkeypatch.setattr(questions, "_MAX_LIMIT", max_limit)
    for problem, score in exact_values(puzzle):
        if max_limit and int(score) > 16:
            continue  # on so small a board the depth-first search takes over
        run = run_plan(request_for("prove", problem, warm_start=False))
        assert run.best.score == checker_for(problem).conclude(problem, run.evidence) == int(score), problem
        assert run.bounds == sorted(run.bounds)


@pytest.mark.parametrize("off", [[], ["early"]])
def test_it_meets_each_way_to_direct_the_edges_that_beats_the_aim_once(puzzle, off):
    for problem in problems(puzzle):
        for aim in (optimum(problem), optimum(problem) + 1, optimum(problem) + 3, 1000):
            task = Task(problem, {"aim": str(aim), "ties": True, "off": off}, Interval())
            found = [directions(problem, order) for order in run_job("sums.min", task).games]
            wanted = {directions(problem, game.order) for game in every_game(problem) if game.score < aim}
            assert sorted(found) == sorted(wanted), problem.board.spec


def test_ending_a_branch_early_saves_nodes(puzzle):
    tasks = (Task(Problem.parse(puzzle, "3x3"), {"aim": "5", "off": off}, Interval()) for off in ([], ["early"]))
    early, late = (run_job("sums.min", task) for task in tasks)
    assert early.bound == late.bound == 5
    assert early.nodes < late.nodes / 10


def test_jobs_stopped_at_every_step_still_tile_the_proof(puzzle, monkeypatch):
    monkeypatch.setattr(questions, "_MAX_LIMIT", 0)
    monkeypatch.setattr(walk, "STEP_WORK", 1_000)
    jobs = 0
    for problem in problems(puzzle):
        run = run_plan(request_for("prove", problem, warm_start=False), max_steps=1)
        assert run.best.score == checker_for(problem).conclude(problem, run.evidence) == optimum(problem)
        jobs += run.jobs
    assert jobs > 50


def test_the_formula_is_a_lower_bound(puzzle):
    assert all(clique_bound(problem) <= optimum(problem) for problem in problems(puzzle))


def test_a_clique_is_proved_by_the_formula_and_one_game(puzzle):
    assert run_plan(request_for("prove", Problem.parse(puzzle, clique(40)), warm_start=False)).best.score == 2**38
    problem = Problem.parse(puzzle, clique(81))
    assert (
        run_plan(request_for("prove", problem, warm_start=False), best=problem.replay(range(81))).decision.bound
        == 2**79
    )


def test_numbers_past_the_limit_end_the_proof_with_a_reason(puzzle):
    assert (
        "2^55" in run_plan(request_for("prove", Problem.parse(puzzle, clique(81)), warm_start=False)).decision.failure
    )
