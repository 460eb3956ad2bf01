"""Loops round a torus, and whose direction they run in."""

from collections import deque
from collections.abc import Collection, Iterator, Sequence

from gridhunt_puzzles.boards import Board
from gridhunt_puzzles.game_rules import Pair

N, Z = 1, 2  # the stones, as a cell's value
LETTERS = {N: "N", Z: "Z"}

Stones = Sequence[int | None]
Winding = tuple[int, int]  # the rows down and the columns right that a closed walk moves in all


def owner(winding: Winding) -> int:
    """N has north-south and north-west to south-east. Z has every other direction."""
    down, across = winding
    return N if across == 0 or down * across > 0 else Z


def winning_loop(board: Board, stones: Stones, start: int, links: Collection[Pair] = ()) -> tuple[int, ...]:
    """The cells of a walk that wins for the group at `start`, or none.

    Every closed walk in the group is a sum of the loops that its spanning tree leaves. If these are all parallel, so
    is every walk. If two are not, their sums run in both players' directions, and the cells of both are returned.
    """
    parents: dict[int, int] = {}
    useless = None
    for winding, ends in _loops(board, stones, start, links, parents):
        if owner(winding) == stones[start]:
            return tuple(sorted(_cycle(parents, *ends)))
        useless = useless or (winding, ends)
        (down, across), other_ends = useless
        if down * winding[1] != across * winding[0]:
            return tuple(sorted(_cycle(parents, *ends) | _cycle(parents, *other_ends)))
    return ()


def _loops(
    board: Board, stones: Stones, start: int, links: Collection[Pair], parents: dict[int, int]
) -> Iterator[tuple[Winding, tuple[int, int]]]:
    """Lays the group out on flat paper, filling `parents`. A step that does not fit there closes a loop that winds."""
    places, pending = {start: board.cells[start]}, deque([start])
    linked: dict[int, tuple[int, ...]] = {}
    for a, b in sorted(links):
        linked[a], linked[b] = (*linked.get(a, ()), b), (*linked.get(b, ()), a)
    while pending:
        cell = pending.popleft()
        row, column = places[cell]
        for other in board.adjacency[cell] + linked.get(cell, ()):
            if stones[other] != stones[start]:
                continue
            to_row, to_column = board.cells[other]
            place = (
                row + (to_row - row + 1) % board.rows - 1,
                column + (to_column - column + 1) % board.columns - 1,
            )
            if other not in places:
                places[other], parents[other] = place, cell
                pending.append(other)
            elif place != places[other]:
                yield (place[0] - places[other][0], place[1] - places[other][1]), (cell, other)


def _cycle(parents: dict[int, int], a: int, b: int) -> set[int]:
    """The cells on the tree's path from one cell to another."""
    up_a, up_b = [a], [b]
    for path in (up_a, up_b):
        while path[-1] in parents:
            path.append(parents[path[-1]])
    fork = next(cell for cell in up_a if cell in up_b)
    return {fork} | set(up_a) ^ set(up_b)
