"""Turns that differ only by a symmetry."""

from collections.abc import Hashable, Iterable, Iterator

from gridhunt_plans.symmetry import kept_symmetries
from gridhunt_puzzles.game_rules import Position
from gridhunt_puzzles.referee import Problem


def distinct(problem: Problem, before: Position, successors: Iterable[Position]) -> Iterator[Position]:
    """Leaves out each successor that a symmetry of `before` makes from an earlier one."""
    key = before.key
    keeping = [image for image in kept_symmetries(problem) if before.key_through(image) == key]
    seen: set[Hashable] = set()
    for position in successors:
        if position.key not in seen:
            seen.update(map(position.key_through, keeping))
            yield position
