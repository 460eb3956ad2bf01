"""A minimising job: runs from greedy games, or reheats of a given one."""

from collections.abc import Iterator

import numpy as np

from gridhunt_kernels.sums.anneal.greedy import lowest_first, trunk
from gridhunt_kernels.sums.anneal.job import SLICE, Job
from gridhunt_kernels.sums.anneal.minimiser import SumsEnergy, anneal, load, new_times
from gridhunt_puzzles.boards import Order

_WORK = 18e6  # in a unit of effort
_CALL = 5e-5  # the effort of calling the kernels
_STAGES = 16  # the fewest in a run
_HOT_RUN_CELLS = 150  # a larger board, after a hot run, does not find its way back to a regular pattern


class MinimisingJob(Job):
    def run(self) -> Iterator[None]:
        given = self.best is not None
        self.consider(self._greedy())
        while self.spent < self.effort:
            size = self.board.size
            effort = min(self.between(0.1, 0.4) * (size / 64) ** 2, self.effort - self.spent)
            hot_run = size <= _HOT_RUN_CELLS and self.random.random() < 0.6
            hot = self.between(0.25, 0.6) if hot_run else self.between(0.03, 0.2)
            start = self.best.order if given and self.best else self._good_greedy(effort / 10)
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
        table, order, best = new_times(self.board.size), np.array(start, np.uint16), np.inf
        stages, within = max(_STAGES, int(effort / SLICE)), self.between(0.15, 0.6)
        budget, focus = int(effort / stages * _WORK / self.cell_cost) + 50, self.random.uniform(0.5, 0.85)
        for heat in np.geomspace(hot, min(0.07, hot / 2), stages).tolist():
            load(self.layout, table, order)
            before = best
            best, moves = anneal(self.layout, table, SumsEnergy(heat, within, focus), best, self.state, budget)
            if best < before:
                self.consider(tuple(np.argsort(table.best_time).tolist()))
            if best <= 1:  # no game scores less
                self.spent = self.effort
                return
            order = np.argsort(table.time).astype(np.uint16)
            self.spent += effort / stages + _CALL
            self.nodes += moves
            yield
