"""A board's symmetries, as permutations of its cells, and the openings that they leave distinct."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice

from gridhunt_puzzles.boards import Board, Order, Permutation
from gridhunt_puzzles.errors import IllegalGame
from gridhunt_puzzles.moves import mapped
from gridhunt_puzzles.referee import Game, Problem

FLAT_SYMMETRIES = 12  # the most that a flat board has
_ENOUGH, _MAX_DEPTH = 6, 3  # prefixes grow a move at a time, until there are this many or they are this long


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


def partition(problem: Problem, prefix: Order = ()) -> list[Order]:
    """Every game that begins with `prefix` has a symmetric image that begins with exactly one of these."""
    parts = [prefix]
    for _ in range(_MAX_DEPTH):
        if len(parts) >= _ENOUGH:
            break
        parts = [longer for part in parts for longer in [(*part, move) for move in extensions(problem, part)] or [part]]
    return parts


@lru_cache(maxsize=4096)
def extensions(problem: Problem, prefix: Order) -> list[int]:
    """The legal moves that no symmetry of the position maps to an earlier one."""
    group, moves = symmetries_fixing(problem, prefix), []
    for move in problem.rules.next_moves(problem.board, prefix):
        if move not in prefix and all(mapped([move], image) >= (move,) for image in group):
            with suppress(IllegalGame):
                problem.play((*prefix, move))
                moves.append(move)
    return moves
