"""Walking about a board: colours, distances, and the end of a path."""

from collections.abc import Iterable
from functools import lru_cache

from gridhunt_puzzles.boards import Board, Order


@lru_cache(maxsize=64)
def colours(board: Board) -> tuple[int, ...] | None:
    """Each cell's colour, 0 or 1, if the board can be chequered so that neighbours differ."""
    colour, reached = {0: 0}, [0]
    for cell in reached:
        for other in board.adjacency[cell]:
            if other not in colour:
                colour[other] = 1 - colour[cell]
                reached.append(other)
            elif colour[other] == colour[cell]:
                return None
    return tuple(colour[cell] for cell in range(board.size))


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


def by_distance(board: Board, sources: list[int]) -> list[int]:
    """Every cell, the nearest to these first."""
    cells, reached = list(sources), set(sources)
    for cell in cells:
        if len(cells) == board.size:
            break
        fresh = [other for other in board.adjacency[cell] if other not in reached]
        cells += fresh
        reached.update(fresh)
    return cells


def inmost_first(board: Board) -> list[int]:
    """Every cell, the farthest first from the rim, where cells have fewer neighbours than the most.

    The keys of the minimising proofs depend on this order.
    """
    most = max(map(len, board.adjacency))
    rim = [cell for cell, around in enumerate(board.adjacency) if len(around) < most]
    return by_distance(board, rim or [0])[::-1]
