"""Openings that partition a puzzle's games, one for each symmetry class."""

from contextlib import suppress
from functools import lru_cache

from gridhunt_plans.symmetry import symmetries_fixing
from gridhunt_puzzles.boards import Order
from gridhunt_puzzles.errors import IllegalGame
from gridhunt_puzzles.moves import mapped
from gridhunt_puzzles.referee import Problem

ENOUGH = 6  # prefixes grow a move at a time until there are this many
MAX_DEPTH = 3


def partition(problem: Problem, prefix: Order = ()) -> list[Order]:
    """Every game that begins with `prefix` has a symmetric image that begins with exactly one of these."""
    parts = [prefix]
    for _ in range(MAX_DEPTH):
        if len(parts) >= ENOUGH:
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
