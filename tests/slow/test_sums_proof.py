"""Larger Sums proofs, with no game to start from, against the values of other programs."""

import pytest

from gridhunt_kernels.engines.sums_exact import settling
from gridhunt_plans.sums_proof import ProofChecker
from gridhunt_puzzles.referee import Problem
from tests.sums_proof.helpers import prove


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
    monkeypatch.setattr(settling, "JOB_WIDTH", 30_000)
    problem = Problem.parse(puzzle, board, neighbours)
    run = prove(problem, slots=4)
    assert run.best.score == run.decision.bound == ProofChecker().conclude(problem, run.evidence) == optimum
