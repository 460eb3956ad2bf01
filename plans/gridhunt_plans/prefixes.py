"""Openings that partition a puzzle's games, one for each symmetry class."""

from collections.abc import Iterator
from contextlib import suppress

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
        parts = [longer for part in parts for longer in list(_extensions(problem, part)) or [part]]
    return parts


def _extensions(problem: Problem, prefix: Order) -> Iterator[Order]:
    """The prefix with each legal move that no symmetry of the position maps to an earlier legal move."""
    group, covered = symmetries_fixing(problem, prefix), set(prefix)
    for move in (move for move in problem.rules.next_moves(problem.board, prefix) if move not in covered):
        with suppress(IllegalGame):
            problem.play((*prefix, move))
            covered.update(*(mapped([move], image) for image in group))
            yield (*prefix, move)
