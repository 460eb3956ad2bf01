"""A minimising job: runs from greedy games, or reheats of a given one.

On a large board the best games are regular patterns, which annealing keeps and mends but seldom grows from nothing.
Breaking ties in reading order, after a trunk of 1s if the game must be connected, makes such patterns.
"""

import heapq
from collections.abc import Iterator, Sequence
from math import dist

import numpy as np

from gridhunt_kernels.sums.anneal.board import SLICE, lay_out
from gridhunt_kernels.sums.anneal.minimiser import SumsEnergy, anneal, new_times
from gridhunt_kernels.sums.record_search import SumsSearch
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


_WORK = 18e6  # in a unit of effort
_CALL = 5e-5  # the effort of calling the kernels
_STAGES = 16  # the fewest in a run
_HOT_RUN_CELLS = 150  # a larger board, after a hot run, does not find its way back to a regular pattern


class MinimisingJob(SumsSearch):
    def run(self) -> Iterator[None]:
        self._layout, size = lay_out(self), self.board.size
        self.consider(self._greedy())
        while self.spent < self.effort:
            effort = min(self.between(0.1, 0.4) * (size / 64) ** 2, self.effort - self.spent)
            hot_run = size <= _HOT_RUN_CELLS and self.random.random() < 0.6
            hot = self.between(0.25, 0.6) if hot_run else self.between(0.03, 0.2)
            start = self.best.order if self.args.start and self.best else self._good_greedy(effort / 10)
            yield from self._anneal(start, hot, effort)

    def _good_greedy(self, effort: float) -> Order:
        """The best of as many greedy games as the effort buys, up to 20."""
        until, games = self.spent + min(effort, SLICE), [self._greedy()]
        while self.spent < until and len(games) < 20:
            games.append(self._greedy())
        return min(games, key=lambda order: self.problem.replay(order).score)

    def _greedy(self) -> Order:
        board, connected = self.board, self.rules.isolated is None
        rows, columns = np.array(board.cells).T * self.random.choice([-1, 1], (2, 1))
        sweeps = [rows * board.columns + columns, columns * board.rows + rows, self.random.random(board.size)]
        ties, across = (sweeps[index].tolist() for index in self.random.choice(3, 2, p=[0.4, 0.4, 0.2]))
        opening = self.prefix
        if connected:
            corner = int(np.argmin(across))
            first = int(self.random.choice((corner, *board.adjacency[corner])))
            opening = trunk(board, opening or (first,), across)
        self.spent += 1e-4 + 2e-6 * (board.size + len(board.edges))
        return lowest_first(board, opening, ties, connected, spaced=connected and self.random.random() < 0.5)

    def _anneal(self, start: Order, hot: float, effort: float) -> Iterator[None]:
        table, order, best = new_times(self.board.size, self.rng), np.array(start), np.inf
        stages, within = max(_STAGES, int(effort / SLICE)), self.between(0.15, 0.6)
        budget, focus = int(effort / stages * _WORK / self._layout.cell_cost) + 50, self.random.uniform(0.5, 0.85)
        for heat in np.geomspace(hot, min(0.07, hot / 2), stages).tolist():
            score, moves = anneal(self._layout, table, order, SumsEnergy(heat, within, focus, budget), best)
            if score < best:
                self.consider(np.argsort(table.best_time).tolist())
            order, best = np.argsort(table.time), score
            self.spent += effort / stages + _CALL
            self.nodes += moves
            yield
