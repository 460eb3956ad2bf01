"""Solving a game for two."""

from gridhunt_plans.minimax.plan import SolvePlan

__all__ = ["SolvePlan"]
