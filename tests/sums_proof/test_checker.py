"""What an audit catches by reading, and what only by running jobs again."""

import copy
from dataclasses import replace

import pytest

from gridhunt_families.sums.proof.checker import ProofChecker, tiles
from gridhunt_families.sums.proof.terms import SOLVER
from gridhunt_kernels.sums.exact import proof_job
from gridhunt_plans.protocol import FlawedProof, Task
from gridhunt_puzzles.referee import Problem
from tests.inline import run_job
from tests.sums_proof.helpers import cuts_of, prove

PROBLEM, OPTIMUM = Problem.parse("sums", "4x5"), 22634
conclude = ProofChecker().conclude


@pytest.fixture(scope="module")
def proof():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(proof_job, "JOB_WIDTH", 80)
        return prove(PROBLEM).evidence


@pytest.fixture
def goals(proof):
    return copy.deepcopy(proof)


def rerun(goal):
    claim = max(job.bound for job in goal.jobs)
    outcomes = [run_job(SOLVER, Task(PROBLEM, goal.args, job.scope, claim=claim)) for job in goal.jobs]
    assert not any(outcome.rest for outcome in outcomes)
    return claim, max(outcome.bound for outcome in outcomes)


def test_an_honest_proof_holds_and_reruns_to_its_claims(goals):
    assert conclude(PROBLEM, goals) == conclude(PROBLEM, goals[::-1]) == OPTIMUM
    assert len(goals[-1].jobs) > 1
    for goal in goals:
        claim, found = rerun(goal)
        assert found == claim


def test_no_job_can_be_removed_or_repeated(goals):
    for index, goal in enumerate(goals):
        for job in goal.jobs:
            for jobs in ([other for other in goal.jobs if other is not job], [*goal.jobs, job]):
                with pytest.raises(FlawedProof, match="do not cover"):
                    conclude(PROBLEM, [*goals[:index], replace(goal, jobs=jobs), *goals[index + 1 :]])


def test_no_table_goal_can_be_removed(goals):
    for goal in goals[:-1]:
        with pytest.raises(FlawedProof, match="assumes"):
            conclude(PROBLEM, [other for other in goals if other is not goal])


def test_no_entry_can_be_lowered_in_one_place(goals):
    for entry in (entry for goal in goals for table in goal.args["tables"] for entry in table["entries"]):
        entry[1] = str(int(entry[1]) - 1)
        with pytest.raises(FlawedProof):
            conclude(PROBLEM, goals)
        entry[1] = str(int(entry[1]) + 1)


def test_an_entry_lowered_everywhere_is_caught_by_a_rerun(goals):
    for table in (table for goal in goals for table in goal.args["tables"]):
        table["entries"][4][1] = str(int(table["entries"][4][1]) * 9 // 10)
    assert conclude(PROBLEM, goals) == OPTIMUM
    claim, found = rerun(goals[0])
    assert found > claim


def test_a_bound_lowered_everywhere_is_caught_by_a_rerun(goals):
    goals[-1] = replace(goals[-1], jobs=[replace(job, bound=min(job.bound, OPTIMUM - 1)) for job in goals[-1].jobs])
    assert conclude(PROBLEM, goals) == OPTIMUM - 1
    assert rerun(goals[-1]) == (OPTIMUM - 1, OPTIMUM)


def test_a_job_cannot_claim_less_than_its_threshold(goals):
    goals[-1].jobs[0] = replace(goals[-1].jobs[0], bound=1)
    with pytest.raises(FlawedProof, match="below its threshold"):
        conclude(PROBLEM, goals)


def test_entries_cannot_change_places(goals):
    entries = goals[0].args["tables"][0]["entries"]
    entries[2], entries[3] = entries[3], entries[2]
    with pytest.raises(FlawedProof, match="entry 3 is misplaced"):
        conclude(PROBLEM, goals)


@pytest.mark.parametrize(
    ("path", "value", "flaw"),
    [
        (("form",), "sums-one-seed", "another puzzle"),
        (("form",), "sums-min", "unknown form"),
        (("off",), ["soundness"], "off.0"),
        (("threshold",), "1e3", "threshold: .* valid integer"),
        (("threshold",), "9" * 80, "above every score"),
        (("first",), 0, "first"),
        (("tables",), [], "tables: .* at least 1"),
        (("draft",), None, "draft: Extra"),
        (("tables", 0, "one_sink"), True, "one sink"),
        (("tables", 0, "bonus", "thin"), [100, 110], "rises"),
        (("tables", 0, "bonus", "fitted"), [[[1000]], [[1000], [1000, 1001]]], "rises"),
        (("tables", 0, "bonus"), {"places": [150] * 9, "thin": [150], "fitted": [[[1001]]]}, "factor is too large"),
        (("tables", 0, "bonus", "places"), [90], "equal to 100"),
        (("tables", 0, "bonus", "starts"), [[32], [31]], "equal to 32"),
        (("tables", 0, "bonus", "starts"), [[]], "at least 1"),
        (("tables", 0, "bonus", "starts"), [32], "valid tuple"),
        (("tables", 0, "bonus", "starts"), [[64]], "a table that no goals prove"),
        (("tables", 0, "entries"), [[1, "1500"]], "too few entries"),
    ],
)
def test_args_that_the_arguments_do_not_cover_are_refused(goals, path, value, flaw):
    holder = goals[-1].args
    for step in path[:-1]:
        holder = holder[step]
    holder[path[-1]] = value
    with pytest.raises(FlawedProof, match=flaw):
        conclude(PROBLEM, goals)


def test_a_proof_for_one_seed_bounds_no_other_form():
    goals = prove(Problem.parse("sums-one-seed", "4x5")).evidence
    assert conclude(PROBLEM, goals[:-1]) == conclude(PROBLEM, [])
    with pytest.raises(FlawedProof, match="another puzzle"):
        conclude(PROBLEM, goals)


@pytest.mark.parametrize(
    ("scopes", "whole"),
    [
        ([""], True),
        (["3:0-a", "3:a- 5:0-1f", "3:a- 5:1f-"], True),
        ([], False),
        (["", "3:0-"], False),
        (["3:0-a", "3:b-"], False),
        (["3:0-b", "3:a-"], False),
        (["3:0-a", "4:a-"], False),
        (["3:0-a", "3:a-ff"], False),
        (["3:0-a", "3:a- 5:0-1f"], False),
    ],
)
def test_tiling(scopes, whole):
    assert tiles([cuts_of(scope) for scope in scopes]) == whole
