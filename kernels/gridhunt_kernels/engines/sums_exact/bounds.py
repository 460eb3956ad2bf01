"""Upper bounds on what a state's pending sums can yield."""

import numpy as np

from gridhunt_kernels.engines.sums_exact.lanes import Vector, greater, least, lesser, load, singles, where
from gridhunt_kernels.engines.sums_exact.masks import Mask, both, either, has_any, placed, read, take, without
from gridhunt_kernels.engines.sums_exact.position import factor, least_next
from gridhunt_kernels.engines.sums_exact.records import RANKS, Record
from gridhunt_kernels.jit import helper, inline

_OPTIMISM = 0.92  # a larger scale also covers more of the cold sums, which the choice of a scale does not look at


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


@inline
def _excess(amount: float, scale: Vector, cover: Vector) -> Vector:
    return greater(singles(amount) - scale * cover, singles(0))


@helper
def cover(desk: Record, state: Record, hot: int, cold: Mask, worth: Vector) -> float:
    """A bound on the yield of some sums, given that each lane of other sums yields at most its `worth`.

    A continuation's yield is linear in the sums. So for any scale, it is at most the scale times the lane's worth,
    plus the rank bound of the excess. The hot cells are in `desk.amounts` and `desk.rows`, and the cold ones in
    `desk.rough` and `desk.fresh`, all discounted.
    """
    steps, zero = state.steps, singles(0)
    scale = _best_scale(desk, state, hot, worth * singles(_OPTIMISM))
    top = (zero, zero, zero, zero, zero, zero, zero)
    for row in range(hot):
        top = _ranked(_excess(desk.amounts[row], scale, load(desk.rows, row)), top)
    bound = scale * worth + singles(steps[0]) * top[1]  # only a hot cell can be filled first
    top = _ranked(singles(desk.tail), top)
    while has_any(cold):
        cell, cold = take(cold)
        top = _ranked(_excess(desk.rough[cell], scale, load(desk.fresh, cell)), top)
    leading = top[1]
    for rank, value in enumerate(top[2:]):
        leading += value
        bound += singles(steps[rank + 1]) * leading
    return least(lesser(bound + singles(steps[RANKS]) * top[0], singles(np.inf)))


@inline
def _best_scale(desk: Record, state: Record, hot: int, worth: Vector) -> Vector:
    """For each lane, the scale that looks best among those that make it meet a hot sum. Any scale is sound."""
    lower_ranks = np.float32(0)
    for rank in range(1, RANKS + 1):
        lower_ranks += state.steps[rank]
    best, best_guess = singles(0), singles(np.inf)
    for pivot in range(hot):
        scale = singles(desk.amounts[pivot]) / greater(load(desk.rows, pivot), singles(0.5))
        largest = together = singles(0)
        for row in range(hot):
            excess = _excess(desk.amounts[row], scale, load(desk.rows, row))
            largest, together = greater(largest, excess), together + excess
        guess = scale * worth + singles(state.steps[0]) * largest + singles(lower_ranks) * together
        best, best_guess = where(guess < best_guess, scale, best), lesser(guess, best_guess)
    return best


@inline
def weigh_ranks(
    ground: Record, depth: int, unit: Vector, first: Vector, richest: tuple[Vector, ...], child: Record
) -> None:
    """Each pending cell that is filled leaves the later ones a cell fewer, and takes its factor with it.

    `first` bounds the factor of the first of them, and `richest` the largest three.
    """
    weight, lost = least(load(ground.ahead, depth) * unit), unit
    for rank in range(RANKS):
        next_richest = richest[0] if rank == 0 else richest[1] if rank == 1 else richest[2]
        following = least(load(ground.ahead, depth + rank + 1) * lost * lesser(first, next_richest))
        child.steps[rank] = max(weight - following, np.float32(0))
        weight, lost = following, lost * next_richest
    child.steps[RANKS] = weight


@helper
def regions_bound(ground: Record, desk: Record, cell: int, passed: float, child: Record) -> float:
    """The rank bound, region by region, after a move that adds `passed` to the cell's neighbours.

    It is negative if the board must be filled, and a region has no cell that sorted order lets it start with.
    """
    unseen = without(read(desk.empty), placed(1, cell))
    floor, bound, regions = least_next(ground, desk.pending[cell]), 0.0, 0
    while has_any(unseen):
        reached = placed(1, take(unseen)[0])
        size, bonus, lost = 0, singles(1), singles(1)
        hottest = first = second = third = total = 0.0
        while has_any(reached):
            other = take(reached)[0]
            unseen = without(unseen, placed(1, other))
            reached = both(either(reached, read(ground.around[other])), unseen)
            own = factor(ground, other, desk.pattern[other] | ground.mark[cell, other])
            amount = desk.pending[other] + passed * ground.touch[cell, other]
            hottest, amount = max(hottest, amount), amount * ground.discount[other]
            size, bonus, lost, total = size + 1, bonus * own, greater(lost, own), total + amount
            first, second, third = max(first, amount), max(second, min(first, amount)), max(third, min(second, amount))
        if hottest < floor:
            if ground.whole:
                return -1.0
            continue
        unit = singles(1) / bonus if ground.whole else load(child.bonus, 0)
        for rank, amount in enumerate((first, second, third, max(0.0, total - first - second - third))):
            bound += amount * least(_room(ground, desk.depth + 1 + rank, max(size - rank, 0)) * unit)
            unit *= lost
        regions += 1 + (size < ground.moves - desk.depth - 1)
    child.parted = regions > 1
    return bound


@inline
def _room(ground: Record, depth: int, size: int) -> Vector:
    return load(ground.ahead, ground.cells - size) if ground.whole else singles(ground.room[depth, size])
