"""The SAT proof against plain enumeration, and its jobs, plan and checker."""

import random
from dataclasses import replace

import pytest

from gridhunt_families.sums.min_proof import questions
from gridhunt_kernels.sums import sat
from gridhunt_plans.planner import plan_for
from gridhunt_plans.protocol import Evidence, FlawedProof, Settled, Situation, Task
from gridhunt_plans.registry import checker_for, solver_for
from gridhunt_puzzles.referee import Problem
from tests.inline import Run, request_for, run_goal, run_job, run_plan
from tests.reference import all_games, random_graph, random_shape

FORMS = ["sums-min", "sums-min-connected"]
FIVE = Problem.parse("sums-min", "5x5")


def question(problem, limit):
    return {"limit": limit, "cells": list(range(problem.board.size))}


@pytest.mark.parametrize("puzzle", FORMS)
def test_each_cube_has_the_optimum_of_plain_enumeration(puzzle):
    rng = random.Random(5)
    boards = [("1x1", None), ("hex:2", None), ("graph:[0-1,1-2,2-3,3-4,0-4]", None)]
    for _ in range(10):
        boards += [(random_shape(rng, rng.randint(3, 6), 3), rng.choice(["king", "edge"]))]
        boards += [(random_graph(rng, rng.randint(3, 6), rng.randint(0, 10)), None)]
    for problem in (Problem.parse(puzzle, *board) for board in boards):
        edges, optima = questions.Question(**question(problem, 1)).edges(problem.board)[:4], {}
        for game in all_games(problem):
            cube = tuple(int(game.order.index(a) < game.order.index(b)) for a, b in edges)
            optima[cube] = min(game.score, optima.get(cube, game.score))
        for cube, least in optima.items():
            (order,) = run_job("sums.sat", Task(problem, question(problem, least), cube)).games
            assert problem.replay(order).score == least
            if least > 1:
                assert run_job("sums.sat", Task(problem, question(problem, least - 1), cube)).bound == least


def test_jobs_that_are_stopped_still_make_the_proof(monkeypatch):
    monkeypatch.setattr(sat, "_STEP_CONFLICTS", 300)
    problem = Problem.parse("sums-min", "4x4")
    run = run_plan(request_for("prove", problem, warm_start=False), max_steps=1)
    assert run.best.score == checker_for(problem).conclude(problem, run.evidence) == 13
    assert len(run.evidence[0].jobs) > 1


def test_a_job_that_is_split_goes_on_as_its_first_part(monkeypatch):
    monkeypatch.setattr(sat, "_STEP_CONFLICTS", 20)
    monkeypatch.setattr(sat, "_SPLIT_CONFLICTS", 10)
    job = solver_for("sums.sat", Task(FIVE, question(FIVE, 14), [1]))
    assert job.split(4) is None and job.step(None)
    assert [part.scope for part in job.split(4).rest] == [(1, 0, 0), (1, 0, 1), (1, 1, 0), (1, 1, 1)]
    monkeypatch.undo()
    while job.step(None):
        pass
    assert (job.outcome().settled, job.outcome().bound) == ((1, 0, 0), 15)


@pytest.mark.parametrize("puzzle", FORMS)
def test_a_window_refutes_a_limit_for_a_board_of_any_size(puzzle, monkeypatch):
    monkeypatch.setattr(questions, "_MAX_LIMIT", 20)
    problem = Problem.parse(puzzle, "20x20")
    run = run_plan(request_for("prove", problem, warm_start=False), problem.replay(range(400)), lambda run: run.jobs)
    plan = plan_for(request_for("prove", problem, warm_start=False))
    (goal,) = plan.decide(None, {}, Situation()).goals
    assert len(goal.args.cells) == 64 and run.decision.bound == 4  # a window that meets the limit proves nothing
    assert run_goal(request_for("prove", problem), goal, Run()).bound == goal.args.limit + 1


def test_the_depth_first_search_takes_over_above_the_greatest_limit(monkeypatch):
    monkeypatch.setattr(questions, "_MAX_LIMIT", 9)
    problem = Problem.parse("sums-min", "4x4")
    run = run_plan(request_for("prove", problem, warm_start=False))
    assert run.best.score == checker_for(problem).conclude(problem, run.evidence) == 13
    assert {goal.solver for goal in run.exact_goals.values()} == {"sums.sat", "sums.min"}
    assert run.bounds == sorted(run.bounds)


SOUND = Evidence("q", "sums.sat", question(FIVE, 14), [Settled([0], 15), Settled([1, 0], 15), Settled([1, 1], 15)])


@pytest.mark.parametrize(
    "change, complaint",
    [
        ({"jobs": SOUND.jobs[1:]}, "gap"),
        ({"jobs": []}, "gap"),
        ({"jobs": [SOUND.jobs[0]] * 2}, "overlap"),
        ({"jobs": [Settled([], 16)]}, "claims more"),
        ({"jobs": [Settled([2], 15)]}, "directions"),
        ({"args": {"limit": 14, "cells": [0, 1]}}, "more edges"),
        ({"args": {"limit": 14, "cells": [0, 25]}}, "cells of the board"),
        ({"args": {"limit": 14, "cells": [0, 0]}}, "each once"),
    ],
)
def test_a_flawed_goal_is_refused(change, complaint):
    assert checker_for(FIVE).conclude(FIVE, [SOUND]) == 15
    with pytest.raises(FlawedProof, match=complaint):
        checker_for(FIVE).conclude(FIVE, [replace(SOUND, **change)])
