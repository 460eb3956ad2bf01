"""What a result says of a game and a bound."""

from fractions import Fraction
from typing import Any

from gridhunt_coordinator.results import shipped
from gridhunt_coordinator.schemas.views import Status, about
from gridhunt_puzzles.game_rules import start_of
from gridhunt_puzzles.referee import Game, Problem


def verdict(problem: Problem, score: int | None, bound: int | None) -> tuple[Status, int | None]:
    """The one place that says `optimal`: when a replayed game meets a proved bound. A game that beats it voids it."""
    if score is None or bound is None:
        return "best-known", bound
    return "optimal" if score == bound else "best-known", None if problem.better(score, bound) else bound


def result_fields(problem: Problem, game: Game | None, bound: int | None) -> dict[str, Any]:
    """The fields of a Result."""
    status, bound = verdict(problem, game.score if game else None, bound)
    text = problem.rules.score_text
    return {
        **about(problem),
        "score": text(game.score) if game else None,
        "status": status,
        "bound": None if bound is None else text(bound),
        "gap": _gap(game.score, bound) if game and bound is not None else None,
        "order": game.moves if game else None,
        "grid": game.grid_text if game else None,
        "position": start_of(problem.rules),
        "published": shipped.published(problem),
    }


def _gap(score: int, bound: int) -> float | None:
    low, high = sorted((score, bound))
    if low == high:
        return 0.0
    return float(min(Fraction(high, low) - 1, Fraction(10**300))) if low > 0 else None
