"""Annealing by moving one cell or reversing a stretch, replaying the game after each move."""

import math

from gridhunt_kernels.bits import Array, random_below, random_unit
from gridhunt_kernels.engines.sums_anneal.layout import SumsLayout, sum_around
from gridhunt_kernels.jit import helper, kernel


@helper
def _play(layout: SumsLayout, order: Array, values: Array, maximise: bool) -> float:
    for cell in range(layout.size):
        values[cell] = 0
    largest = 0.0
    for position in range(layout.size):
        value = sum_around(layout, values, order[position]) or layout.isolated[position]
        if value == 0 and not maximise:
            return -math.inf
        values[order[position]] = value
        largest = max(largest, value)
    return math.log(values[order[layout.size - 1]] + 1e-9) if maximise else -math.log(largest)


@kernel
def cool(layout: SumsLayout, orders: Array, values: Array, rng: Array, steps: int, heat: float, maximise: bool) -> None:
    """The rows of `orders` are the present game, the one tried and the best."""
    score, best = _play(layout, orders[0], values, maximise), _play(layout, orders[2], values, maximise)
    for _ in range(steps):
        a = layout.fixed + random_below(rng, layout.size - layout.fixed)
        b = layout.fixed + random_below(rng, layout.size - layout.fixed)
        for k in range(layout.size):
            orders[1, k] = orders[0, k]
        if a < b and random_below(rng, 2):
            for k in range(a, b + 1):
                orders[1, k] = orders[0, a + b - k]
        else:
            way = 1 if a < b else -1
            for k in range(a, b, way):
                orders[1, k] = orders[0, k + way]
            orders[1, b] = orders[0, a]
        tried = _play(layout, orders[1], values, maximise)
        if tried >= score + heat * math.log(random_unit(rng)):
            for k in range(layout.size):
                orders[0, k] = orders[1, k]
                if tried > best:
                    orders[2, k] = orders[1, k]
            score, best = tried, max(best, tried)
