"""A job that estimates a search's size by following a random part of it. It proves nothing."""

from collections.abc import Iterator

import numpy as np

from gridhunt_families.sums.proof.terms import Sample
from gridhunt_kernels.bits import Array
from gridhunt_kernels.sums.exact.sweep import Sweep, capacity_within
from gridhunt_plans.protocol import Outcome, Part, Task


class SampleJob:
    """Its scope is a seed. A group that is kept by chance stands for those dropped, by the reciprocal of that chance.

    Promising groups are favoured: they have the most descendants, and do the most pruning as rivals.
    """

    def __init__(self, task: Task[Sample, int]) -> None:
        board, capacity = task.problem.board, capacity_within(task.memory, 16 * task.args.width)
        self._sweep = Sweep(board, task.args.sample, capacity)
        self._seed, self._width = task.scope, capacity // 16
        self._random = np.random.default_rng(task.scope % 2**128)
        self._estimate = 0.0

    def hear(self, score: int) -> None:
        """The threshold is the one asked about."""

    def run(self) -> Iterator[None]:
        sweep, weights = self._sweep, np.ones(1)
        while sweep.running:
            weights = weights[sweep.field("origin")]
            if sweep.width > self._width or sweep.overflowed:
                weights = self._thin(weights, min(self._width, sweep.width / 2) if sweep.overflowed else self._width)
            if not sweep.width:
                break
            sweep.set_origins(np.arange(sweep.width))
            before, share = sweep.nodes, weights.mean()
            yield from sweep.deepen()
            if not sweep.overflowed:
                self._estimate += share * (sweep.nodes - before)
            yield from sweep.end_step(0.5)

    def outcome(self) -> Outcome:
        if self._sweep.running:
            return Outcome(
                nodes=self._sweep.nodes, rest=[Part(self._seed)], progress=self._sweep.depth / self._sweep.lengths[-1]
            )
        return Outcome(nodes=self._sweep.nodes, data=float(self._estimate))

    def _thin(self, weights: Array, width: float) -> Array:
        """Keeps about this many states, and returns their new weights."""
        groups = self._sweep.groups()
        sizes = np.bincount(groups)
        merits = np.bincount(groups, weights * self._sweep.prospects()) / sizes
        chances = np.minimum(1, merits * (width / (merits @ sizes)))
        for _ in range(4):
            chances = np.minimum(1, chances * (width / (chances @ sizes)))
        kept = (self._random.random(len(sizes)) < chances)[groups]
        self._sweep.keep(kept)
        return (weights / chances[groups])[kept]
