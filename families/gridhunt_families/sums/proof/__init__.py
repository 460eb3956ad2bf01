"""Proofs for the maximising forms of the Grid of Sums. docs/proofs.md has the arguments."""

from gridhunt_families.sums.proof.checker import ProofChecker
from gridhunt_families.sums.proof.estimate import EstimatePlan
from gridhunt_families.sums.proof.plan import ProofPlan

__all__ = ["EstimatePlan", "ProofChecker", "ProofPlan"]
