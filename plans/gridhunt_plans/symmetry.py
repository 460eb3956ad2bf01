"""A board's symmetries, as permutations of its cells."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice

from gridhunt_puzzles.boards import Board, Order, Permutation
from gridhunt_puzzles.errors import IllegalGame
from gridhunt_puzzles.moves import mapped
from gridhunt_puzzles.referee import Game, Problem

FLAT_SYMMETRIES = 12  # the most that a flat board has


@lru_cache(maxsize=64)
def symmetries(board: Board) -> tuple[Permutation, ...]:
    """A group of permutations that keep neighbours together, sorted, so that the identity is first.

    It need not be the whole group.
    """
    return tuple(sorted(set(board.kind.symmetries(board))))


@lru_cache(maxsize=64)
def kept_symmetries(problem: Problem) -> tuple[Permutation, ...]:
    """Those that take every game of the puzzle to a game with the same score."""
    identity, *others = symmetries(problem.board)
    return (identity, *(image for image in others if problem.rules.keeps(problem.board, image)))


def symmetries_fixing(problem: Problem, order: Order) -> list[Permutation]:
    return [image for image in kept_symmetries(problem) if mapped(order, image) == order]


def legal_images(problem: Problem, order: Order) -> Iterator[Game]:
    """Of these moves as they are, and then turned or mirrored. A graph's symmetries would take too long to find."""
    board = problem.board
    images = islice(board.kind.symmetries(board), FLAT_SYMMETRIES) if board.lattice else ()
    for image in chain([range(board.size)], images):
        with suppress(IllegalGame):
            yield problem.replay(mapped(order, image))
