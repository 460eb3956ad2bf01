"""Depth-first proofs, for both Differences puzzles and both minimising forms of Sums."""

from gridhunt_plans.tree_proof.checker import ProofChecker
from gridhunt_plans.tree_proof.estimate import EstimatePlan
from gridhunt_plans.tree_proof.plan import ProofPlan

__all__ = ["EstimatePlan", "ProofChecker", "ProofPlan"]
