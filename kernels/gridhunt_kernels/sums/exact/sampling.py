"""Estimates the size of a search by following a random part of it. Nothing here bears on a bound.

A group that is kept by chance stands for those dropped, by the reciprocal of that chance.
Promising groups are favoured: they have the most descendants, and do the most pruning as rivals.
"""

from collections.abc import Iterator

import numpy as np

from gridhunt_families.sums.proof.tuning import sampled_nodes
from gridhunt_kernels.jit import Array
from gridhunt_kernels.sums.exact.sweep import Sweep

ROOM = 16  # of a sample's layer before it is thinned, over its width after


class Sampler:
    def __init__(self, sweep: Sweep, random: np.random.Generator) -> None:
        self._sweep, self._width, self._random = sweep, sweep.capacity // ROOM, random
        self.estimate = 0.0  # of the states that the whole search keeps

    def follow(self, weights: Array) -> Iterator[None]:
        """`weights` says how many states each of the present layer stands for."""
        sweep = self._sweep
        while sweep.running:
            if sweep.width > self._width or sweep.overflowed:
                weights = self._thin(weights, min(self._width, sweep.width / 2) if sweep.overflowed else self._width)
            if not sweep.width:
                break
            sweep.set_origins(np.arange(sweep.width))
            before, share = sweep.nodes, weights.mean()
            yield from sweep.deepen()
            if not sweep.overflowed:
                self.estimate += share * (sweep.nodes - before)
            weights = weights[sweep.field("origin")]
            yield from sweep.end_step(0.5)

    def _thin(self, weights: Array, width: float) -> Array:
        """Keeps about this many states, and returns their new weights."""
        kept, chances = _draw(self._sweep.groups(), weights * self._sweep.prospects(), width, self._random)
        self._sweep.keep(kept)
        return weights[kept] / chances


def _draw(groups: Array, merits: Array, width: float, random: np.random.Generator) -> tuple[Array, Array]:
    """Which states are kept, and the chance that each of those had."""
    sizes = np.bincount(groups)
    chances = np.bincount(groups, merits) / np.maximum(sizes, 1)
    for _ in range(5):
        chances = np.minimum(1, chances * (width / (chances @ sizes)))
    kept = (random.random(len(sizes)) < chances)[groups]
    return kept, chances[groups[kept]]


def descendants(sweep: Sweep, parts: list[Array], width: int) -> Array:
    """For each part of the layer, the states that its search would keep. The sweep is left as it is."""
    groups, prospects, random, counts = sweep.groups(), sweep.prospects(), np.random.default_rng(sweep.depth), []
    for places in parts:
        kept, chances = _draw(groups[places], prospects[places], width, random)
        sampler = Sampler(branch := sweep.branch(places[kept], max(ROOM * width, len(chances))), random)
        list(sampler.follow(1 / chances))
        counts.append(1 + sampled_nodes(sampler.estimate, branch.nodes))
    return np.array(counts)
