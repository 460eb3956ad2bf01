"""Openings that partition a puzzle's games, one for each symmetry class."""

from collections.abc import Iterator

from gridhunt_plans.symmetry import kept_symmetries
from gridhunt_puzzles.boards import Order, Permutation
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
    group = _fixing(problem, prefix)
    covered = set(prefix)
    for move in problem.rules.next_moves(problem.board, prefix):
        if move not in covered and _is_legal(problem, (*prefix, move)):
            covered.update(*(mapped([move], image) for image in group))
            yield (*prefix, move)


def _fixing(problem: Problem, prefix: Order) -> list[Permutation]:
    return [image for image in kept_symmetries(problem) if mapped(prefix, image) == prefix]


def _is_legal(problem: Problem, order: Order) -> bool:
    try:
        problem.play(order)
    except IllegalGame:
        return False
    return True
