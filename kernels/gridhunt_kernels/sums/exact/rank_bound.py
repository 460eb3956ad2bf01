"""Rule 0, the rank bound, and the inequality that rules 4 and 5 build on it."""

import numpy as np

from gridhunt_kernels.cells import Cells
from gridhunt_kernels.jit import helper, inline
from gridhunt_kernels.sums.exact.lanes import Vector, greater, least, lesser, load, singles, store, where
from gridhunt_kernels.sums.exact.records import RANKS, Record


@inline
def weigh_ranks(
    layout: Record, depth: int, unit: Vector, hottest: Vector, top: tuple[Vector, ...], child: Record
) -> None:
    """Rule 0: each pending cell that is filled leaves the later ones a cell fewer, and takes its factor with it.

    `hottest` bounds the factor of the first of them, and `top` the largest three.
    """
    weight, lost = least(load(layout.yields, depth) * unit), unit
    for rank in range(RANKS):
        largest = top[0] if rank == 0 else top[1] if rank == 1 else top[2]
        following = least(load(layout.yields, depth + rank + 1) * lost * lesser(hottest, largest))
        child.rank_steps[rank] = max(weight - following, np.float32(0))
        weight, lost = following, lost * largest
    child.rank_steps[RANKS] = weight


@inline
def rank_of_ones(state: Record, count: int) -> float:
    """The rank bound of so many sums of 1."""
    bound = state.rank_steps[RANKS] * count
    for rank in range(RANKS):
        bound += state.rank_steps[rank] * min(rank + 1, count)
    return bound


@inline
def list_hot(scratch: Record, hot: Cells, listed: int) -> int:
    """Adds cells to the list that `scaled_bound` reads, and returns its new length."""
    for cell in hot:
        scratch.hot_sums[listed] = scratch.discounted[cell]
        store(scratch.hot_lanes, listed, load(scratch.lane_sums, cell))
        listed += 1
    return listed


@helper
def scaled_bound(scratch: Record, state: Record, hot: int, cold: Cells, yields: Vector) -> float:
    """The least, over the lanes a, of s·yield(a) + rank(max(0, b - s·a)), where b is the state and s any scale."""
    steps, zero = state.rank_steps, singles(0)
    scale = _best_scale(scratch, state, hot, yields)
    top: tuple[Vector, ...] = (zero, zero, zero, zero, zero, zero, zero)
    for row in range(hot):
        top = _ranked(_excess(scratch.hot_sums[row], scale, load(scratch.hot_lanes, row)), top)
    bound = scale * yields + singles(steps[0]) * top[1]  # by rule 2, only a hot cell can be filled first
    top = _ranked(singles(scratch.tail), top)
    for cell in cold:
        top = _ranked(_excess(scratch.discounted[cell], scale, load(scratch.lane_sums, cell)), top)
    leading = top[1]
    for rank, value in enumerate(top[2:]):
        leading += value
        bound += singles(steps[rank + 1]) * leading
    return least(lesser(bound + singles(steps[RANKS]) * top[0], singles(np.inf)))


@inline
def _best_scale(scratch: Record, state: Record, hot: int, yields: Vector) -> Vector:
    """For each lane, the scale that looks best among those that make it meet a hot sum. Any scale is sound."""
    lower_ranks = np.float32(0)
    for rank in range(1, RANKS + 1):
        lower_ranks += state.rank_steps[rank]
    best, best_guess = singles(0), singles(np.inf)
    for pivot in range(hot):
        scale = singles(scratch.hot_sums[pivot]) / greater(load(scratch.hot_lanes, pivot), singles(0.5))
        largest = together = singles(0)
        for row in range(hot):
            excess = _excess(scratch.hot_sums[row], scale, load(scratch.hot_lanes, row))
            largest, together = greater(largest, excess), together + excess
        guess = scale * yields + singles(state.rank_steps[0]) * largest + singles(lower_ranks) * together
        best, best_guess = where(guess < best_guess, scale, best), lesser(guess, best_guess)
    return best


@inline
def _excess(amount: float, scale: Vector, other: Vector) -> Vector:
    return greater(singles(amount) - scale * other, singles(0))


@inline
def _ranked(excess: Vector, top: tuple[Vector, ...]) -> tuple[Vector, ...]:
    """Adds a value to a total and to the largest values so far, which follow it in falling order."""
    return (
        top[0] + excess,
        greater(top[1], excess),
        greater(top[2], lesser(top[1], excess)),
        greater(top[3], lesser(top[2], excess)),
        greater(top[4], lesser(top[3], excess)),
        greater(top[5], lesser(top[4], excess)),
        greater(top[6], lesser(top[5], excess)),
    )
