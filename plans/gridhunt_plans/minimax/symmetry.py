"""The symmetries of a board that give each player the same game."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from gridhunt_plans.symmetry import Permutation, symmetries
from gridhunt_puzzles.boards import Board
from gridhunt_puzzles.games.duels import DifferencesDuel
from gridhunt_puzzles.games.nz import NzRules
from gridhunt_puzzles.games.positions import Position
from gridhunt_puzzles.referee import Problem


@lru_cache(maxsize=16)
def game_symmetries(problem: Problem) -> tuple[Permutation, ...]:
    """A transposition swaps the Differences players. In NZ so does a mirror, by exchanging the two diagonals."""
    board, everything = problem.board, symmetries(problem.board)
    if isinstance(problem.rules, NzRules):
        return tuple(image for image in everything if _keeps_directions(board, image))
    if isinstance(problem.rules, DifferencesDuel) and board.columns > 1:
        return tuple(image for image in everything if board.cells[image[0]][0] == board.cells[image[1]][0])
    return everything


def _keeps_directions(board: Board, image: Permutation) -> bool:
    """Whether it is a slide round the torus, with or without a half turn."""
    row, column = board.cells[image[0]]
    return any(
        image[1] == board.index[row, (column + step) % board.columns]
        and image[board.columns] == board.index[(row + step) % board.rows, column]
        for step in (1, -1)
    )


def distinct(problem: Problem, before: Position, successors: Iterable[Position]) -> Iterator[Position]:
    """Leaves out each successor that a symmetry of `before` makes from an earlier one.

    The scores are compared too, since a Sums grid does not show who wrote what.
    """
    keeping = [image for image in game_symmetries(problem) if _seen_through(image, before) == before.values]
    seen: set[object] = set()
    for position in successors:
        if (position.values, position.scores) not in seen:
            seen.update((_seen_through(image, position), position.scores) for image in keeping)
            yield position


def _seen_through(image: Permutation, position: Position) -> tuple[int | None, ...]:
    return tuple(map(position.values.__getitem__, image))
