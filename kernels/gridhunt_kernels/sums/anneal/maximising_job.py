"""A maximising job: many short runs from random games, then local reheats of the best, then the polish."""

from collections.abc import Generator, Iterator
from functools import cache

import numpy as np

from gridhunt_kernels.bits import Array
from gridhunt_kernels.sums.anneal.board import SLICE, lay_out
from gridhunt_kernels.sums.anneal.maximiser import CURSOR_WORK, SumsCooling, cool, new_choices
from gridhunt_kernels.sums.anneal.walk import as_played, new_walk
from gridhunt_kernels.sums.record_search import SumsSearch
from gridhunt_puzzles.boards import Order

_WORK = 75e6  # in a unit of effort
_CALL = 5e-5  # the effort of calling a kernel
_RESTART_CELLS = 64  # on larger boards, reheats do more than new runs
_CLOSE = 0.998  # a game this near the best may be better once it is polished
_DRIFT = 0.004  # the typical share of its score that a reheated game may lose and still be kept
_SHORTEST_ROUND = 0.04  # of effort, on 100 cells
_PATCHES = 20, 56  # cells that are reheated at once
_FEW_JUMPS, _MANY_JUMPS = 3, 128  # in 256 random moves, those that span any distance


class MaximisingJob(SumsSearch):
    def run(self) -> Iterator[None]:
        board, size = self.board, self.board.size
        self._layout, self._walk, self._choices = lay_out(self), new_walk(size), new_choices(self.rng)
        self._nearest = cache(lambda cell: list(board.distances(cell)))
        self._found = np.zeros(size, np.uint16)  # the best game of a cooling
        self._leading, self._leading_score, self._everywhere = self._found, -1.0, np.ones(size, np.bool_)
        # Good games on large boards with triangles are paths. Elsewhere they may have many isolated cells.
        self._path_like = board.kind.solid and board.lattice in ("king", "hex") and 30 < size < len(board.edges) / 2.2
        self._hot_share = 0.02 if self._path_like else 0.35
        if self.best:
            yield from self._improve(self.best.order)
        else:
            self.consider(self.random_game(hot_run=False))
            count = 1 if size <= _RESTART_CELLS else max(1, round(self.effort / (size / 100) ** 3))
            for _ in range(count):
                yield from self._round(self.effort / count)
        yield from self.polish()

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

    def random_game(self, hot_run: bool) -> list[int]:
        """A depth-first walk, which is always legal. For a hot run or a large board, it ends at its peak."""
        order, fixed = list(self.prefix) or [int(self.random.integers(self.board.size))], len(self.prefix)
        stack, empty = order.copy(), set(range(self.board.size)).difference(order)
        for chance in self.random.random(len(empty)).tolist():
            while not (steps := empty.intersection(self.board.adjacency[stack[-1]])):
                stack.pop()
            order.append(sorted(steps)[int(chance * len(steps))])
            stack.append(order[-1])
            empty.remove(order[-1])
        if hot_run and self.rules.scores_last:
            order[fixed:] = order[fixed:][::-1]
        elif hot_run or len(order) > _RESTART_CELLS:
            order.append(order.pop(self.peak(order)))
        return order

    def _restart(self, effort: float) -> Iterator[None]:
        """Short runs win: long ones all end in the widest basin, which is seldom the deepest.

        Damping the sums favours turns over straight strips, whose many equal orders would otherwise draw every run.
        """
        size, hot_run = self.board.size, self.random.random() < self._hot_share
        affordable = effort * _WORK / (1.5 * CURSOR_WORK * size * self._layout.cell_cost)
        length = self.between(50, 120 if self._path_like else 2000) * (size / 64) ** 3
        sweeps = int(min(max(20, length), affordable)) + 1
        self._walk.order[:] = self.random_game(hot_run)
        if hot_run:
            yield from self._cool(_heats(self.between(0.05, 0.6), 0.02, sweeps), self._everywhere, _MANY_JUMPS)
        elif self._path_like:
            damping = 1 - self.random.uniform(0.08, 0.14) * min(1, 64 / size) ** 2
            yield from self._cool(_heats(0.055, 0.027, sweeps), self._everywhere, _FEW_JUMPS, damping)
        else:
            yield from self._cool(_heats(self.between(0.05, 0.1), 0.025, sweeps), self._everywhere, 4 * _FEW_JUMPS)
        self._walk.order[:] = self._found
        yield from self._quench(self._everywhere, 3 + sweeps // 25)

    def _reheat(self, until: float) -> Iterator[None]:
        """Heats and cools one patch of the board at a time, so that gains in different places add up."""
        held, held_score = self._leading, self._leading_score
        while self.spent < until:
            patch, hot_run = ~self._everywhere, self.random.random() < self._hot_share
            patch[self._nearest(int(self.random.integers(len(patch))))[: int(self.between(*_PATCHES))]] = True
            hot = self.between(0.05, 0.4 if hot_run else 0.1)
            self._walk.order[:] = held
            yield from self._cool(_heats(hot, 0.022, 30), patch, _MANY_JUMPS // 4 if hot_run else _FEW_JUMPS)
            score = yield from self._quench(patch)
            if score >= held_score * (1 - _DRIFT * self.random.exponential()):
                held, held_score = self._found.copy(), score

    def _quench(self, focus: Array, sweeps: int = 4) -> Generator[None, None, float]:
        """Quenches the game, polishes it if it may be a new best, and returns its score."""
        score = yield from self._cool(_heats(5e-3, 5e-4, sweeps), focus, _FEW_JUMPS)
        if score > self._leading_score * _CLOSE and abs(score - self._leading_score) > 1e-15 * score:
            self._walk.order[:] = self._found
            score = yield from self._cool(_heats(1e-4, 1e-17, 24), focus, _FEW_JUMPS)
        if score > self._leading_score:
            self._leading, self._leading_score = self._found.copy(), score
            self.consider(as_played(self._layout, self._leading))
            self.spent += 1e-6 * self.board.size * self._layout.cell_cost
        return score

    def _cool(self, heats: Array, focus: Array, jumps: int, damping: float = 1) -> Generator[None, None, float]:
        """Makes a sweep at each heat. Leaves the best game met in `_found`, and returns its damped score."""
        layout, score, cells = self._layout._replace(damping=float(damping)), -1.0, int(np.count_nonzero(focus))
        most = 1 + int(SLICE * _WORK / (2 * CURSOR_WORK * layout.size * layout.cell_cost))
        for first in range(0, len(heats), most):
            cooling = SumsCooling(heats[first : first + most], jumps, focus, self._found, score)
            score, work = cool(layout, self._walk, self._choices, cooling)
            self.spent += work * layout.cell_cost / _WORK + _CALL
            self.nodes += len(cooling.heats) * cells
            yield
        return score


def _heats(hot: float, cold: float, sweeps: int) -> Array:
    return hot * (cold / hot) ** (np.arange(sweeps) / sweeps)
