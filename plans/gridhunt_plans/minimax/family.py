"""A family of games for two."""

from dataclasses import dataclass

from gridhunt_plans.family import Family
from gridhunt_plans.protocol import Checker, Plan
from gridhunt_plans.request import SearchRequest


@dataclass(frozen=True, kw_only=True)
class GameFamily(Family):
    analysis: str  # "module:Class" of the search and the sampler that its solvers drive

    def solve(self, request: SearchRequest) -> Plan:
        from gridhunt_plans.minimax.plan import SolvePlan

        return SolvePlan(request, self.exact)

    def checker(self) -> Checker:
        from gridhunt_plans.minimax.proof import ProofChecker

        return ProofChecker()
