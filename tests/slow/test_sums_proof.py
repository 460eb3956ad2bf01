"""Larger Sums proofs, with no game to start from, against the values of other programs."""

import pytest

from gridhunt_coordinator.results import shipped
from gridhunt_families.sums.proof.checker import ProofChecker
from gridhunt_families.sums.proof.terms import Question
from gridhunt_kernels.sums.exact import proof_job
from gridhunt_plans.manifest import Manifest
from gridhunt_puzzles.referee import Problem
from tests.sums_proof.helpers import answer, cuts_of, keys_by_depth, prove


@pytest.mark.parametrize(
    ("puzzle", "board", "neighbours", "optimum"),
    [
        ("sums", "7x7", None, 177453149747),
        ("sums", "6x6", "edge", 8815),
        ("sums-two-seeds", "6x6", None, 150941453),
        ("sums-one-seed", "6x6", None, 128493518),
    ],
)
def test_a_proof_in_many_jobs_finds_the_optimum(puzzle, board, neighbours, optimum, monkeypatch):
    monkeypatch.setattr(proof_job, "JOB_WIDTH", 30_000)
    problem = Problem.parse(puzzle, board, neighbours)
    run = prove(problem, slots=4)
    assert run.best.score == run.decision.bound == ProofChecker().conclude(problem, run.evidence) == optimum


def as_searched(board, order):
    """A game as the search plays it: backwards, in order of weight."""
    weights = {}
    for cell in reversed(order):
        weights[cell] = sum(weights.get(other, 0) for other in board.adjacency[cell]) or 1
    return sorted(weights, key=weights.get)


@pytest.mark.parametrize("board", ["8x8", "9x9", "10x10"])
def test_the_job_that_holds_the_optimum_finds_it_when_the_threshold_is_one_lower(board):
    """A proof that had its game from the start shows only that nothing was found. This shows that something can be."""
    problem = Problem.parse("sums", board)
    best = shipped.entry(problem).game
    goal = Manifest.read(shipped.path("proofs", problem).read_bytes()).goals[-1]
    keys = keys_by_depth(problem.board, as_searched(problem.board, best.order))
    (job,) = [job for job in goal.jobs if all(cut.low <= keys[cut.depth] < cut.high for cut in cuts_of(job.scope))]
    question = Question.model_validate(goal.args | {"threshold": best.score - 1})
    closed, _ = answer(problem, question, job.scope)
    assert closed.best.score == closed.bound == best.score
