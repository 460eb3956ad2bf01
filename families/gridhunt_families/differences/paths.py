"""Walking about a board: colours, turns, and the end of a path."""

import math
from collections.abc import Iterable
from functools import lru_cache, partial

from gridhunt_puzzles.boards import Board, Order


@lru_cache(maxsize=64)
def colours(board: Board) -> tuple[int, ...] | None:
    """Each cell's colour, 0 or 1, if the board can be chequered so that neighbours differ."""
    steps = board.distances(0)
    if any(steps[a] == steps[b] for a, b in board.edges):
        return None
    return tuple(steps[cell] % 2 for cell in range(board.size))


def finished(board: Board, path: Iterable[int]) -> Order:
    """The path, continued until the game ends, always to the cell with the fewest ways out.

    A move only adds differences, each at least 1, so neither the sum nor the product falls.
    """
    order = list(map(int, path))
    empty = set(range(board.size)).difference(order)
    while moves := [cell for cell in board.adjacency[order[-1]] if cell in empty]:
        order.append(min(moves, key=lambda cell: len(empty.intersection(board.adjacency[cell])) or board.size))
        empty.remove(order[-1])
    return tuple(order)


@lru_cache(maxsize=64)
def rings(board: Board) -> tuple[Order, ...] | None:
    """Each cell's neighbours in their order round it, if that order draws the board in the plane with no crossing.

    The order is guessed from the cells' rows and columns. Euler's formula then decides, so a wrong guess is harmless.
    """

    def angle(cell: int, other: int) -> float:
        steps = (to - start for start, to in zip(board.cells[cell], board.cells[other], strict=True))
        return math.atan2(*(step if abs(step) <= 1 else -step / abs(step) for step in steps))  # a long step wraps

    around = tuple(tuple(sorted(others, key=partial(angle, cell))) for cell, others in enumerate(board.adjacency))
    untraced, faces = {(cell, other) for cell, others in enumerate(around) for other in others}, 0
    while untraced:
        cell, other = next(iter(untraced))
        faces += 1
        while (cell, other) in untraced:
            untraced.remove((cell, other))
            cell, other = other, around[other][around[other].index(cell) - 1]
    return around if board.size - len(board.edges) + faces == 2 else None
