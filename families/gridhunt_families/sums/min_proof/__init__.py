"""Proofs of the minimising forms of Sums: by SAT, and depth first where numbers are large. See docs/minimising.md."""

from gridhunt_families.sums.min_proof.checker import ProofChecker
from gridhunt_families.sums.min_proof.plan import ProofPlan
from gridhunt_plans.tree_proof import EstimatePlan

__all__ = ["EstimatePlan", "ProofChecker", "ProofPlan"]
