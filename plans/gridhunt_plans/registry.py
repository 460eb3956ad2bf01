"""Which plan, solver and checker serves which puzzle. Entries are imported on first use, so numba stays unloaded."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pkgutil import resolve_name
from typing import Any, cast

from pydantic import TypeAdapter

from gridhunt_plans.protocol import Checker, Plan, Solver, Task
from gridhunt_plans.request import SearchRequest
from gridhunt_plans.warm_start import ExactPlan, WarmStart
from gridhunt_puzzles.errors import InputError
from gridhunt_puzzles.referee import Problem

_PLANS = {
    "search": "gridhunt_plans.search:SearchPlan",
    "solve": "gridhunt_plans.minimax:SolvePlan",
    "audit": "gridhunt_plans.audit:AuditPlan",
}

# Jobs name their solver by these keys, so a message can make a worker import nothing else.
SOLVERS = {
    "sums.anneal": "sums.anneal.solver:Annealer",
    "sums.beam": "sums.beam.solver:Beam",
    "sums.layout": "sums.layout.solver:LayoutSearch",
    "sums.exact": "sums.exact.solver:ExactSearch",
    "sums.ties": "sums.exact.ties:Ties",
    "sums.min": "sums.min_exact.solver:ExactSearch",
    "sums.sat": "sums.sat.solver:SatSearch",
    "paths.anneal": "differences.anneal.solver:Annealer",
    "paths.beam": "differences.beam.solver:Beam",
    "paths.exact": "differences.exact.solver:ExactSearch",
    "optima": "general.optima:Optima",
    "minimax": "games.minimax.solver:Minimax",
    "minimax.opponent": "games.minimax.opponent:Opponent",
    "games.audit": "games.audit.solver:Audit",
    "general.anneal": "general.anneal:Annealer",
    "general.own": "general.own:OwnSearch",
    "general.exact": "general.exact:ExactSearch",
    "general.minimax": "general.minimax:Minimax",
    "general.opponent": "general.opponent:Opponent",
}


def plan_for(request: SearchRequest) -> Plan:
    """Raises InputError for a request that no plan can serve."""
    request.check()
    rules = request.problem.rules
    if request.kind != "audit" and (request.kind == "solve") != (rules.players == 2):
        what, use = ("a game for two", "solve or play") if rules.players == 2 else ("a solitaire", "search or prove")
        raise InputError(f"{rules.name} is {what}: use {use}")
    if request.kind in _PLANS:
        return _build(_PLANS[request.kind], request)
    exact = _build(f"{rules.engines.proof}:{'ProofPlan' if request.kind == 'prove' else 'EstimatePlan'}", request)
    if request.all_optima:
        listing = resolve_name(f"{rules.engines.proof}.ties:listing")
        exact = resolve_name("gridhunt_plans.optima:OptimaPlan")(request.problem, exact, listing)
    return WarmStart(_build(_PLANS["search"], request), cast(ExactPlan, exact)) if request.warm_start else exact


def _build(name: str, request: SearchRequest) -> Plan:
    plan: Plan = resolve_name(name)(request)
    return plan


def checker_for(problem: Problem) -> Checker:
    if problem.rules.engines.proof is None:
        raise InputError(f"{problem.rules.name} has no proofs")
    checker: Checker = resolve_name(f"{problem.rules.engines.proof}:ProofChecker")()
    if problem.rules.version != 1:
        checker.version += f"+{problem.rules.version}"
    return checker


def solver_class(name: str) -> Callable[[Task[Any, Any]], Solver]:
    """May load numba."""
    build: Callable[[Task[Any, Any]], Solver] = resolve_name(f"gridhunt_kernels.{SOLVERS[name]}")
    return build


def solver_for(name: str, task: Task[Any, Any]) -> Solver:
    """Parses the task's args and scope as the solver's own types."""
    build = solver_class(name)
    args = _parser(getattr(build, "args_type", Any)).validate_python(task.args)
    scope = _parser(getattr(build, "scope_type", Any)).validate_python(task.scope)
    return build(replace(task, args=args, scope=scope))


_parser: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)
