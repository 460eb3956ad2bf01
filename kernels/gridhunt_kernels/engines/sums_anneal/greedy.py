"""First games for the minimising puzzles.

On a large board the best games are regular patterns, which annealing keeps and mends but seldom grows from nothing.
Breaking ties in reading order, after a trunk of 1s if the game must be connected, makes such patterns.
"""

import heapq
from collections.abc import Sequence

from gridhunt_puzzles.boards import Board, Order


def trunk(board: Board, opening: Order, ties: Sequence[float]) -> Order:
    """Extends an opening by a path of 1s, for as long as `ties` rises. Rows of 1s can branch from it.

    Each step is to the cell that shares the fewest neighbours with the last, which leaves most room for branches.
    """
    order = list(opening)
    shunned = {other for cell in order[:-1] for other in (cell, *board.adjacency[cell])}
    while steps := set(board.adjacency[order[-1]]) - shunned:
        near = {order[-1], *board.adjacency[order[-1]]}
        step = min(steps, key=lambda cell: (len(near.intersection(board.adjacency[cell])), ties[cell]))
        if len(order) > len(opening) + 1 and ties[step] < ties[order[-2]]:
            break
        order.append(step)
        shunned |= near
    return tuple(order)


def lowest_first(board: Board, opening: Order, ties: Sequence[float], connected: bool) -> Order:
    """Finishes an opening by always filling a cell that gets the lowest value. A connected game needs an opening."""
    pending = [0] * board.size
    order: dict[int, None] = {}
    heap = [] if connected else sorted((1, ties[cell], cell) for cell in range(board.size))
    while len(order) < board.size:
        if len(order) < len(opening):
            cell = opening[len(order)]
        else:
            offered, _, cell = heapq.heappop(heap)
            if cell in order or offered != max(pending[cell], 1):
                continue
        order[cell] = None
        for other in board.adjacency[cell]:
            if other not in order:
                pending[other] += max(pending[cell], 1)
                heapq.heappush(heap, (pending[other], ties[other], other))
    return tuple(order)
