"""The best games of the minimising forms are listed by the depth-first search."""

from gridhunt_plans.tree_proof.ties import listing

__all__ = ["listing"]
