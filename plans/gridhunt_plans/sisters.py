"""The puzzles of one family are sisters. A game of one counts for each of the others in which it is legal."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from gridhunt_plans.registry import family_of
from gridhunt_puzzles.errors import IllegalGame, InputError
from gridhunt_puzzles.moves import mapped
from gridhunt_puzzles.referee import Game, Problem
from gridhunt_puzzles.rules import Rules

_MAX_SYMMETRIES = 12  # all of any flat board's


def sisters(rules: Rules) -> list[Rules]:
    return [other for other in family_of(rules).puzzles if other.name != rules.name] if rules.has_records else []


def with_sisters(game: Game) -> list[Game]:
    """The game, and what it is in each sister puzzle that allows it."""
    return [game, *filter(None, (played_as(game, rules) for rules in sisters(game.problem.rules)))]


def played_as(game: Game, rules: Rules) -> Game | None:
    """Turned or mirrored if need be, as where the puzzle must start in one corner."""
    board = game.problem.board
    for image in _images(game):
        with suppress(IllegalGame, InputError):
            return Problem(rules, rules.prepare(board)).replay(image)
    return None


def _images(game: Game) -> Iterator[tuple[int, ...]]:
    yield game.order
    board = game.problem.board
    for symmetry in islice(board.kind.symmetries(board), _MAX_SYMMETRIES) if board.lattice else ():
        yield mapped(game.order, symmetry)
