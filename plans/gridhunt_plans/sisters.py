"""The puzzles of one family are sisters. A game of one counts for each of the others in which it is legal."""

from contextlib import suppress

from gridhunt_plans.registry import family_of
from gridhunt_plans.symmetry import legal_images
from gridhunt_puzzles.errors import InputError
from gridhunt_puzzles.referee import Game, Problem
from gridhunt_puzzles.rules import Rules


def sisters(rules: Rules) -> list[Rules]:
    return [other for other in family_of(rules).puzzles if other.name != rules.name] if rules.has_records else []


def with_sisters(game: Game) -> list[Game]:
    """The game, and what it is in each sister puzzle that allows it."""
    return [game, *filter(None, (played_as(game, rules) for rules in sisters(game.problem.rules)))]


def played_as(game: Game, rules: Rules) -> Game | None:
    """Turned or mirrored if need be, as where the puzzle must start in one corner."""
    with suppress(InputError):
        return next(legal_images(Problem(rules, rules.prepare(game.problem.board)), game.order), None)
    return None
