"""First games for the minimising puzzles.

On a large board the best games are regular patterns, which annealing keeps and mends but seldom grows from nothing.
Breaking ties in reading order, after a trunk of 1s if the game must be connected, makes such patterns.
"""

import heapq
from collections.abc import Sequence
from math import dist

from gridhunt_puzzles.boards import Board, Order


def trunk(board: Board, opening: Order, ties: Sequence[float]) -> Order:
    """Extends an opening by a path of 1s, for as long as `ties` rises. Rows of 1s can branch from it.

    Each step is to the cell that shares the fewest neighbours with the last, which leaves most room for branches.
    Of those it takes the longest step, so that along an edge it zigzags.
    """
    order = list(opening)
    shunned = {other for cell in order[:-1] for other in (cell, *board.adjacency[cell])}
    while steps := set(board.adjacency[order[-1]]) - shunned:
        near = {order[-1], *board.adjacency[order[-1]]}
        shared = {cell: len(near.intersection(board.adjacency[cell])) for cell in steps}
        step = min(steps, key=lambda cell: (shared[cell], -dist(board.cells[cell], board.cells[order[-1]]), ties[cell]))
        if len(order) > len(opening) + 1 and ties[step] < ties[order[-2]]:
            break
        order.append(step)
        shunned |= near
    return tuple(order)


def lowest_first(board: Board, opening: Order, ties: Sequence[float], connected: bool, spaced: bool = False) -> Order:
    """Finishes an opening by always filling a cell that gets the lowest value. A connected game needs an opening.

    If `spaced`, cells that touch only 1s come straight after the 1s, in the order of `ties` alone. Then every second
    cell between two rows of 1s is filled early, in one sweep: sweeps from both ends might meet out of step.
    """
    pending, touches_more = [0] * board.size, [not spaced] * board.size

    def rank(cell: int) -> float:
        return 1 if pending[cell] <= 1 else pending[cell] if touches_more[cell] else 1.5

    order: dict[int, None] = {}
    heap = [] if connected else sorted((1.0, ties[cell], cell) for cell in range(board.size))
    while len(order) < board.size:
        if len(order) < len(opening):
            cell = opening[len(order)]
        else:
            offered, _, cell = heapq.heappop(heap)
            if cell in order or offered != rank(cell):
                continue
        order[cell] = None
        for other in board.adjacency[cell]:
            if other not in order:
                pending[other] += max(pending[cell], 1)
                touches_more[other] |= pending[cell] > 1
                heapq.heappush(heap, (rank(other), ties[other], other))
    return tuple(order)
