"""Proofs for the maximising forms of the Grid of Sums. docs/proofs.md has the arguments."""

from gridhunt_plans.sums_proof.checker import ProofChecker
from gridhunt_plans.sums_proof.estimate import EstimatePlan
from gridhunt_plans.sums_proof.plan import ProofPlan

__all__ = ["EstimatePlan", "ProofChecker", "ProofPlan"]
