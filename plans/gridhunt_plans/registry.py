"""Which family serves which puzzle. A solver is imported on first use, so numba stays unloaded until a job runs."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pkgutil import resolve_name
from typing import Any, TypeVar

from pydantic import TypeAdapter

from gridhunt_plans.family import Family
from gridhunt_plans.protocol import Checker, Solver, Task
from gridhunt_plans.symmetry import legal_images
from gridhunt_puzzles import puzzles
from gridhunt_puzzles.errors import InputError, quoted
from gridhunt_puzzles.referee import Game, Problem
from gridhunt_puzzles.rules import Rules

Kind = TypeVar("Kind", bound=Family)

_OPTIMA = {"optima": "gridhunt_plans.optima:Optima"}  # it drives any family's listing
_families: dict[str, Family] = {}


def register(family: Family) -> None:
    """The one way in, for a built-in family and for a plug-in's."""
    for rules in family.puzzles:
        puzzles.add(rules)
        _families[rules.name] = family


def family_of(rules: Rules) -> Family:
    return _families[rules.name]


def family_as(rules: Rules, kind: type[Kind]) -> Kind:
    """Raises InputError for a game for two where a solitaire is needed, and the other way round."""
    if not isinstance(family := family_of(rules), kind):
        raise InputError(f"{rules.name} is {rules.kind}: use {' or '.join(rules.commands)}")
    return family


def checker_for(problem: Problem) -> Checker:
    checker = family_of(problem.rules).checker()
    if problem.rules.version != 1:
        checker.version += f"+{problem.rules.version}"
    if problem.rules.digest:
        checker.version += f"@{problem.rules.digest}"
    return checker


def solver_class(name: str, problem: Problem) -> Callable[[Task[Any, Any]], Solver]:
    """May load numba."""
    solvers = {**family_of(problem.rules).solvers, **_OPTIMA}
    if name not in solvers:
        raise InputError(f"the engine {quoted(name)} does not know the puzzle {problem.rules.name}")
    build: Callable[[Task[Any, Any]], Solver] = resolve_name(solvers[name])
    return build


def solver_for(name: str, task: Task[Any, Any]) -> Solver:
    """Parses the task's args and scope as the solver's own types."""
    build = solver_class(name, task.problem)
    args = _parser(getattr(build, "args_type", Any)).validate_python(task.args)
    scope = _parser(getattr(build, "scope_type", Any)).validate_python(task.scope)
    return build(replace(task, args=args, scope=scope))


_parser: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def sisters(rules: Rules) -> list[Rules]:
    """The other puzzles of its family. A game of one counts for each in which it is legal."""
    return [other for other in family_of(rules).puzzles if other.name != rules.name] if rules.has_records else []


def with_sisters(game: Game) -> list[Game]:
    """The game, and what it is in each sister puzzle that allows it."""
    return [game, *filter(None, (played_as(game, rules) for rules in sisters(game.problem.rules)))]


def played_as(game: Game, rules: Rules) -> Game | None:
    """Turned or mirrored if need be, as where the puzzle must start in one corner."""
    with suppress(InputError):
        return next(legal_images(Problem(rules, rules.prepare(game.problem.board)), game.order), None)
    return None
