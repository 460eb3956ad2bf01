"""The plans and the checker that the four depth-first proofs share."""

import json
import sqlite3
from contextlib import closing
from dataclasses import replace
from functools import cache

import pytest

from gridhunt_coordinator.results import shipped
from gridhunt_families.differences.family import DIFFERENCES_FAMILY
from gridhunt_plans.protocol import Closed, FlawedProof, Situation, Task
from gridhunt_plans.registry import family_of
from gridhunt_plans.tree_proof import walk
from gridhunt_plans.tree_proof.family import TreeFamily
from gridhunt_plans.tree_proof.intervals import Interval, check_tiling
from gridhunt_puzzles.errors import InputError
from gridhunt_puzzles.referee import Game, Problem, rules_of
from tests.inline import as_sent, request_for, run_job, run_plan
from tests.reference import DATA

SIX = Problem.parse("differences", "6x6")
conclude = DIFFERENCES_FAMILY.checker().conclude


@cache
def proof():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(walk, "STEP_WORK", 500_000)
        return run_plan(request_for("prove", SIX, warm_start=False), max_steps=1)


def test_the_bound_starts_valid_and_only_tightens():
    bounds = proof().bounds
    assert bounds == sorted(bounds, reverse=True)
    assert bounds[0] == conclude(SIX, []) > bounds[1] > bounds[-1] == 536


def test_a_partial_proof_concludes_its_own_bound():
    run = run_plan(request_for("prove", SIX, warm_start=False), until=lambda run: len(run.bounds) == 2)
    assert conclude(SIX, run.evidence) == run.decision.bound > 536


def test_a_game_that_meets_the_formula_needs_no_search():
    problem = Problem.parse("differences", "1x9")
    decision = DIFFERENCES_FAMILY.proof(request_for("prove", problem)).decide(
        None, {}, Situation(problem.replay(range(9)))
    )
    assert (decision.done, decision.bound, list(decision.goals)) == (True, 8, [])


def test_the_last_round_aims_at_the_game_given():
    run = run_plan(request_for("prove", SIX, warm_start=False), best=proof().best)
    assert run.evidence[0].args == {"aim": "536"}


def test_rerunning_the_jobs_upholds_a_true_claim_and_refutes_a_false_one():
    (goal,) = proof().evidence

    def rerun(claim):
        return max(run_job(goal.solver, Task(SIX, goal.args, job.scope, claim=claim)).bound for job in goal.jobs)

    assert len(goal.jobs) > 10
    assert rerun(536) == rerun(535) == 536


@pytest.mark.parametrize(
    "spoil",
    [
        lambda goal: {"jobs": goal.jobs[1:]},
        lambda goal: {"jobs": sorted(goal.jobs, key=lambda job: job.scope)[:-1]},
        lambda goal: {"jobs": [*goal.jobs, goal.jobs[0]]},
        lambda goal: {"jobs": []},
        lambda goal: {"jobs": [replace(job, bound=1) for job in goal.jobs]},
        lambda goal: {"solver": "sums.min"},
        lambda goal: {"args": {**goal.args, "sample": True}},
        lambda goal: {"args": {**goal.args, "order": "sideways"}},
        lambda goal: {"args": {"aim": 536}},
        lambda goal: {"args": {"aim": "many"}},
        lambda goal: {"args": None},
        *(
            lambda goal, scope=scope: {"jobs": [replace(goal.jobs[0], scope=scope)]}
            for scope in (None, "ab", [[], [1000.0]], [[], []], [[], [[1]]], [[-1], [1000]], [[], [1000], []])
        ),
    ],
)
def test_a_spoilt_proof_is_refused(spoil):
    (goal,) = proof().evidence
    with pytest.raises(FlawedProof):
        conclude(SIX, [replace(goal, **spoil(goal))])


def test_a_split_tiles_its_interval_in_few_parts():
    parts = Interval().split([((0, a, b), 1.0) for a in range(9) for b in range(9)], 16)
    check_tiling(part.scope for part in parts)
    assert 8 < len(parts) <= 16
    assert sum(part.share for part in parts) == pytest.approx(1)


@pytest.mark.parametrize("plan", [TreeFamily.proof, TreeFamily.estimate])
@pytest.mark.parametrize("puzzle", ["differences-product", "sums-min"])
def test_the_limit_is_128_cells(plan, puzzle):
    family = family_of(rules_of(puzzle))
    plan(family, request_for("prove", Problem.parse(puzzle, "8x16")))
    with pytest.raises(InputError, match=r"129 cells.*128"):
        plan(family, request_for("prove", Problem.parse(puzzle, "3x43")))


def test_the_estimate_is_near_the_last_round(monkeypatch):
    monkeypatch.setattr(walk, "_PROBE_WORK", 20_000)  # so that most of the tree is sampled, not counted
    details = run_plan(request_for("estimate", SIX, warm_start=False)).decision.details
    nodes = run_job("paths.exact", Task(SIX, {"aim": "536"}, Interval())).nodes
    assert nodes / 2 < details["estimated_nodes"] < nodes * 2
    assert details["core_hours"] > 0


def test_an_estimate_has_samples_for_every_worker_and_loses_none_that_is_stopped(monkeypatch):
    (goal,) = (
        DIFFERENCES_FAMILY.estimate(request_for("estimate", SIX))
        .decide(None, {}, Situation(proof().best, slots=64))
        .goals
    )
    assert len({part.scope for part in goal.parts}) >= 128
    monkeypatch.setattr(walk, "STEP_WORK", 1)
    stopped = run_job(goal.solver, Task(SIX, goal.args, 5), max_steps=1)
    assert (stopped.data, [part.scope for part in stopped.rest]) == (None, [5])


@pytest.mark.processes
def test_an_estimate_that_runs_out_of_time_is_resumed_by_the_same_command(machine):
    command = ("prove", "differences", "8x8", "--estimate", "--cold", "--no-warm-start", "--workers", "1")
    first = machine.json(*command, "--time", "0.05s", status=1)
    second = machine.json(*command)
    assert "core_hours" not in first
    assert (second["id"], second["core_hours"] > 0) == (first["id"], True)


def after_a_long_round(best):
    """A plan for 10x10, and its decision once a round of 10 s has spent nine tenths of them below one first cell."""
    problem = Problem.parse("differences", "10x10")
    plan, situation = (
        DIFFERENCES_FAMILY.proof(request_for("prove", problem)),
        Situation(Game(problem, tuple(range(100)), (), best)),
    )
    profile = [[[[0, 0, cell], 9] for cell in range(100)], [[[0, cell], 1] for cell in range(1, 100)]]
    closed = Closed(bound=4790, nodes=8_000, seconds=10, data=profile)
    return plan, plan.decide({"bound": "4840", "nodes": 1_000}, {"round-1": closed}, situation), situation


def test_a_round_is_cut_into_parts_that_took_equal_work_in_the_last():
    _, decision, _ = after_a_long_round(4760)
    (goal,) = decision.goals
    check_tiling(part.scope for part in goal.parts)
    assert sum(part.scope.low < (0, 1) for part in goal.parts) / len(goal.parts) == pytest.approx(0.9, abs=0.05)
    assert decision.share + goal.weight == pytest.approx(1)


def test_keys_that_gained_work_are_cut_finer_and_every_few_parts_are_spread_over_the_keys():
    plan, _, situation = after_a_long_round(4760)
    closed = {"round-2": Closed(bound=4790, seconds=10, data=[[[[i // 200, i], 1] for i in range(400)]])}
    memo = {"bound": "4840", "rounds": 1, "shares": {"0": 0.875, "1": 0.125}}
    (goal,) = plan.decide(memo, closed, situation).goals
    gaining = [part.scope.low >= (1,) for part in goal.parts]
    assert sum(gaining) / len(gaining) == pytest.approx(7 / 8, abs=0.04)
    assert not any(all(gaining[i : i + 13]) for i in range(len(gaining) - 12))
    assert goal.parts.index(max(goal.parts, key=lambda part: part.scope)) == pytest.approx(len(gaining) / 2, abs=2)


def test_a_game_that_meets_a_rounds_aim_makes_it_the_last():
    plan, decision, situation = after_a_long_round(4000)
    *records, goal = decision.goals
    assert goal.weight < 0.01
    assert {record.solver for record in records} == {"paths.beam", "paths.anneal"}
    situation = replace(situation, open=frozenset(goal.id for goal in decision.goals))
    assert plan.decide(as_sent(decision.memo), {}, situation).weights == {goal.id: pytest.approx(goal.weight)}
    nearer = replace(situation, best=replace(situation.best, score=4600))
    assert goal.weight < plan.decide(as_sent(decision.memo), {}, nearer).weights[goal.id] < 0.5
    lucky = replace(situation, best=replace(situation.best, score=int(goal.args["aim"])))
    again = plan.decide(as_sent(decision.memo), {}, lucky)
    assert (again.share + again.weights[goal.id], list(again.goals)) == (pytest.approx(1), [])


@pytest.mark.processes
def test_a_round_that_the_first_release_left_unfinished_keeps_its_keys_and_ends_right(machine):
    machine.home.mkdir()
    with closing(sqlite3.connect(machine.home / "store.sqlite")) as db:
        db.executescript((DATA / "differences-8x8-unfinished-0.1.sql").read_text())
        settled = db.execute("SELECT scope, nodes FROM results WHERE goal = 4 ORDER BY nodes LIMIT 5").fetchall()
    for scope, nodes in settled:
        task = Task(Problem.parse("differences", "8x8"), {"aim": "1831"}, json.loads(scope))
        assert run_job("paths.exact", task).nodes == nodes > 1000
    result = machine.json("prove", "differences", "8x8", "--cold", "--no-warm-start", "--workers", "1")
    assert (result["id"], result["status"], result["score"]) == ("88gsu2", "optimal", "1820")


@pytest.mark.parametrize("n", range(3, 17))
def test_the_best_sums_known_follow_the_conjecture(n):
    twice = n**4 - 8 * n**2 + 24 * n - 21 if n % 2 else n**4 - 10 * n**2 + 24 * n - 8
    assert 2 * int(shipped.entry(Problem.parse("differences", f"{n}x{n}")).score) == twice
