"""Puts a request's plan together from the general plans and those of its puzzle's family."""

from gridhunt_plans.audit import AuditPlan
from gridhunt_plans.family import SolitaireFamily
from gridhunt_plans.minimax.family import GameFamily
from gridhunt_plans.optima import OptimaPlan
from gridhunt_plans.protocol import Plan
from gridhunt_plans.registry import family_as
from gridhunt_plans.request import SearchRequest
from gridhunt_plans.search import SearchPlan
from gridhunt_plans.warm_start import WarmStart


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
    if request.kind == "prove" and request.all_optima:
        exact = OptimaPlan(request.problem, exact, family.listing)
    return WarmStart(SearchPlan(request), exact) if request.warm_start else exact
