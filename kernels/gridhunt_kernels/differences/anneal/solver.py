"""Annealing runs, some from a high temperature and some from the best game."""

from collections.abc import Iterator

import numpy as np

from gridhunt_kernels.differences.anneal.anneal import PathRun, anneal
from gridhunt_kernels.differences.anneal.moves import PathWalk
from gridhunt_kernels.differences.paths import STEP, PathSearch
from gridhunt_plans.protocol import Task
from gridhunt_plans.search_args import SearchArgs

_STAGES = 12  # temperatures in a run
_CALL_WORK = 30_000
_HOT, _COLD = 2.0, 0.25
_FRESH_RUN_CELLS = 150  # on a larger board, a hot run does not get back to a good game


class Annealer(PathSearch):
    def __init__(self, task: Task[SearchArgs]) -> None:
        super().__init__(task)
        self._polishing = bool(task.args.start)
        self._pieces = self._runs()
        if task.problem.board.size == 1:
            self.work_left = 0

    def work(self, allowance: int) -> int:
        return next(self._pieces)

    def _runs(self) -> Iterator[int]:
        size, edges = self.problem.board.size, len(self.board.edges)
        while True:
            work = min(self.work_left, size**2 * (size + edges) * 2 ** self.random.uniform(3, 7))
            fresh = not self._polishing or (size <= _FRESH_RUN_CELLS and self.random.random() < 0.5)
            yield from self._run(_HOT if fresh else _COLD * (_HOT / _COLD) ** self.random.random(), int(work))
            self._polishing = True

    def _run(self, heat: float, work: int) -> Iterator[int]:
        """Cools from the best game, and yields the work of each piece."""
        size, length = self.problem.board.size, len(self.best.order)
        path, trial, best = np.zeros((3, size), np.uint16)
        places, trial_places = np.zeros((2, size), np.int16)
        path[:length] = best[:length] = self.best.order
        walk = PathWalk(path, places, trial, trial_places, len(self.prefix), self.rng)
        run = PathRun(best, np.array([length, length]), np.zeros(1))
        pieces = max(_STAGES, 2 * work // STEP)
        piece, offered = work // pieces + 1, 0.0
        for temperature in np.geomspace(heat, _COLD / 2, pieces):
            self.nodes += anneal(self.board, walk, run, temperature, piece)
            if run.worth[0] > offered:
                offered = run.worth[0]
                self.offer(run.path[: run.lengths[1]])
            yield piece + _CALL_WORK
