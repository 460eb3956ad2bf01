"""A maximising job: many short runs from random games, then local reheats of the best, then the polish."""

from collections import deque
from collections.abc import Generator, Iterator

import numpy as np

from gridhunt_kernels.bits import Array
from gridhunt_kernels.sums.anneal.job import SLICE, Job, random_order
from gridhunt_kernels.sums.anneal.maximiser import CURSOR_WORK, SumsCooling, cool, new_choices
from gridhunt_kernels.sums.anneal.walk import as_played, new_joints, new_walk
from gridhunt_kernels.sums.record_search import polished
from gridhunt_plans.protocol import Task
from gridhunt_plans.search_args import SearchArgs
from gridhunt_puzzles.boards import Order

_WORK = 75e6  # in a unit of effort
_CALL = 5e-5  # the effort of calling a kernel
_RESTART_CELLS = 64  # on larger boards, reheats do more than new runs
_CLOSE = 0.998  # a game this near the best may be better once it is polished
_DRIFT = 0.004  # the typical share of its score that a reheated game may lose and still be kept
_SHORTEST_ROUND = 0.04  # of effort, on 100 cells
_PATCHES = 20, 56  # cells that are reheated at once
_FEW_JUMPS, _MANY_JUMPS = 3, 128  # in 256 random moves, those that span any distance


class MaximisingJob(Job):
    def __init__(self, task: Task[SearchArgs]) -> None:
        super().__init__(task)
        size = self.board.size
        self._walk, self._joints, self._choices = new_walk(size), new_joints(size), new_choices()
        self._everywhere = np.ones(size, np.bool_)
        self._found = np.zeros(size, np.uint16)  # the best game of a cooling
        self._leading, self._leading_score = self._found.copy(), -1.0
        # Good games on large boards with triangles are paths. Elsewhere they may have many isolated cells.
        self._path_like = self.board.solid and self.board.lattice in ("king", "hex") and size > 30
        self._path_like &= len(self.board.edges) > 2.2 * size
        self._hot_share = 0.02 if self._path_like else 0.35

    def run(self) -> Iterator[None]:
        if self.best:
            yield from self._improve(self.best.order)
        else:
            self._randomise(hot_run=False)
            self.consider(tuple(self._walk.order.tolist()))
            size = self.board.size
            count = 1 if size <= _RESTART_CELLS else max(1, round(self.effort / (size / 100) ** 3))
            for _ in range(count):
                yield from self._round(self.effort / count)
        yield from self._polish_exactly()

    def _improve(self, start: Order) -> Iterator[None]:
        """Goes back to the start now and then, since the first few reheats choose a basin that later ones keep to."""
        shortest = _SHORTEST_ROUND * (self.board.size / 100) ** 2
        while self._leading_score < 0 or self.spent < self.effort:
            self._walk.order[:], self._leading_score = start, -1.0
            yield from self._quench(self._everywhere)
            yield from self._reheat(min(self.spent + self.between(shortest, 8 * shortest), self.effort))

    def _round(self, effort: float) -> Iterator[None]:
        """Starts afresh, since reheats seldom lead out of a good game's basin."""
        began, restarting = self.spent, effort * (1.0 if self.board.size <= _RESTART_CELLS else 0.3)
        self._leading_score = -1.0
        while self.spent < began + restarting or self._leading_score < 0:
            yield from self._restart(restarting)
        yield from self._reheat(began + effort)

    def _randomise(self, hot_run: bool) -> None:
        """Makes a random game. For a hot run or a large board, it ends at a cell that many feed."""
        order, fixed = self._walk.order, len(self.prefix)
        order[:fixed] = self.prefix
        random_order(self.layout, order, np.zeros(self.board.size, np.bool_), self.state)
        if hot_run and self.rules.scores_last:
            order[fixed:] = order[fixed:][::-1].copy()
        elif hot_run or len(order) > _RESTART_CELLS:
            values = self.problem.play(order.tolist())
            peak = max(range(fixed, len(order)), key=lambda position: values[order[position]] or 0)
            order[peak:] = np.roll(order[peak:], -1)

    def _restart(self, effort: float) -> Iterator[None]:
        """Short runs win: long ones all end in the widest basin, which is seldom the deepest.

        Damping the sums favours turns over straight strips, whose many equal orders would otherwise draw every run.
        """
        size, hot_run = self.board.size, self.random.random() < self._hot_share
        affordable = effort * _WORK / (1.5 * CURSOR_WORK * size * self.cell_cost)
        length = self.between(50, 120 if self._path_like else 2000) * (size / 64) ** 3
        sweeps = int(min(max(20, length), affordable)) + 1
        self._randomise(hot_run)
        if hot_run:
            yield from self._cool(self.between(0.05, 0.6), 0.02, sweeps, self._everywhere, _MANY_JUMPS)
        elif self._path_like:
            damping = 1 - self.random.uniform(0.08, 0.14) * min(1, 64 / size) ** 2
            yield from self._cool(0.055, 0.027, sweeps, self._everywhere, _FEW_JUMPS, damping)
        else:
            yield from self._cool(self.between(0.05, 0.1), 0.025, sweeps, self._everywhere, 4 * _FEW_JUMPS)
        yield from self._quench(self._everywhere, 3 + sweeps // 25)

    def _reheat(self, until: float) -> Iterator[None]:
        """Heats and cools one patch of the board at a time, so that gains in different places add up."""
        held, held_score = self._leading, self._leading_score
        while self.spent < until:
            patch, hot_run = self._patch(int(self.between(*_PATCHES))), self.random.random() < self._hot_share
            hot = self.between(0.05, 0.4 if hot_run else 0.1)
            self._walk.order[:] = held
            yield from self._cool(hot, 0.022, 30, patch, _MANY_JUMPS // 4 if hot_run else _FEW_JUMPS, keep_best=False)
            score = yield from self._quench(patch)
            if score >= held_score * (1 - _DRIFT * self.random.exponential()):
                held, held_score = self._found.copy(), score

    def _patch(self, cells: int) -> Array:
        patch = np.zeros(self.board.size, np.bool_)
        reached = {int(self.random.integers(self.board.size))}
        waiting = deque(reached)
        while waiting and len(reached) < cells:
            fresh = [cell for cell in self.board.adjacency[waiting.popleft()] if cell not in reached][:cells]
            reached.update(fresh)
            waiting.extend(fresh)
        patch[list(reached)] = True
        return patch

    def _quench(self, focus: Array, sweeps: int = 4) -> Generator[None, None, float]:
        """Quenches the game, polishes it if it may be a new best, and returns its score."""
        score = yield from self._cool(5e-3, 5e-4, sweeps, focus, _FEW_JUMPS)
        if score > self._leading_score * _CLOSE and abs(score - self._leading_score) > 1e-15 * score:
            score = yield from self._cool(1e-4, 1e-17, 24, focus, _FEW_JUMPS)
        if score > self._leading_score:
            self._leading, self._leading_score = self._found.copy(), score
            self.consider(tuple(as_played(self.layout, self._leading)))
            self.spent += 1e-6 * self.board.size * self.cell_cost
        return score

    def _cool(
        self, hot: float, cold: float, sweeps: int, focus: Array, jumps: int, damping: float = 1, keep_best: bool = True
    ) -> Generator[None, None, float]:
        """Leaves the best game met in `_found`, and returns its damped score."""
        layout, score = self.layout._replace(damping=float(damping)), -1.0
        cooling = SumsCooling(hot, (cold / hot) ** (1 / sweeps), sweeps, jumps)
        arrays, budget = (self._walk, self._joints, self._choices), int(SLICE * _WORK / self.cell_cost)
        while cooling.sweeps > 0:
            score, made, work = cool(layout, *arrays, cooling, focus, self._found, score, self.state, budget)
            cooling = cooling._replace(heat=cooling.heat * cooling.factor**made, sweeps=cooling.sweeps - made)
            self.spent += work * self.cell_cost / _WORK + _CALL
            self.nodes += made * int(np.count_nonzero(focus))
            yield
        if keep_best:
            self._walk.order[:] = self._found
        return score

    def _polish_exactly(self) -> Iterator[None]:
        while self.best and self.best.score > 2**50 and self.consider(polished(self.best, len(self.prefix))):
            self.spent += 3e-5 * self.board.size * self.cell_cost
            yield
