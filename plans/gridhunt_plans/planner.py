"""Puts a request's plan together from the general plans and those of its puzzle's family."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from gridhunt_plans.audit import AuditPlan
from gridhunt_plans.family import SolitaireFamily
from gridhunt_plans.minimax.family import GameFamily
from gridhunt_plans.optima import OptimaPlan
from gridhunt_plans.protocol import Closed, Decision, Plan, Situation
from gridhunt_plans.registry import family_as
from gridhunt_plans.request import SearchRequest
from gridhunt_plans.search import SearchPlan


def plan_for(request: SearchRequest) -> Plan:
    """Raises InputError for a request that no plan can serve."""
    request.check()
    if request.kind == "audit":
        return AuditPlan(request)
    if request.kind == "solve":
        return family_as(request.problem.rules, GameFamily).solve(request)
    family = family_as(request.problem.rules, SolitaireFamily)
    if request.kind == "search":
        return SearchPlan(request)
    exact = family.proof(request) if request.kind == "prove" else family.estimate(request)
    whole = OptimaPlan(request.problem, exact, family) if request.kind == "prove" and request.all_optima else exact
    return _WarmStart(SearchPlan(request), whole, exact.warm_up) if request.warm_start else whole


@dataclass
class _WarmStart:
    """A quick record search before an exact one, to give it a score to beat."""

    search: Plan
    exact: Plan
    seconds: float

    @cached_property
    def _first(self) -> Decision:
        """Plans are pure, so the exact one can be asked for its first bound and share without being started."""
        return self.exact.decide(None, {}, Situation())

    def decide(self, memo: Any, closed: Mapping[str, Closed], situation: Situation) -> Decision:
        memo = memo or {}
        if "exact" in memo:
            decision = self.exact.decide(memo["exact"], closed, situation)
        elif (spent := memo.get("spent", 0.0) + sum(goal.seconds for goal in closed.values())) < self.seconds:
            search = self.search.decide(memo.get("search"), closed, situation)
            share = (self._first.share or 0) * spent / self.seconds
            return Decision({"search": search.memo, "spent": spent}, search.goals, share=share, bound=self._first.bound)
        else:
            first = self.exact.decide(None, {}, replace(situation, open=frozenset()))
            decision = replace(first, drop=sorted(situation.open))
        return replace(decision, memo={"exact": decision.memo})
