"""Upper bounds on what a state's pending sums can yield."""

import numpy as np

from gridhunt_kernels.bits import lowest_bit
from gridhunt_kernels.engines.sums_exact.lanes import (
    Vector,
    greater,
    least,
    lesser,
    load,
    most,
    singles,
    store,
    true_lanes,
    where,
)
from gridhunt_kernels.engines.sums_exact.position import least_next
from gridhunt_kernels.engines.sums_exact.records import EMPTY, RANKS, Record
from gridhunt_kernels.jit import helper, inline

_ONE, _NONE = np.uint64(1), np.uint64(0)


@inline
def _ranked(excess: Vector, top: tuple[Vector, ...]) -> tuple[Vector, ...]:
    """Adds a value to a total and the four largest values so far."""
    total, first, second, third, fourth = top
    return (
        total + excess,
        greater(first, excess),
        greater(second, lesser(first, excess)),
        greater(third, lesser(second, excess)),
        greater(fourth, lesser(third, excess)),
    )


@helper
def cover(desk: Record, state: Record, hot: int, count: int, worth: Vector, goal: float) -> float:
    """A bound on the yield of `desk.amounts`, given that each lane of `desk.rows` yields at most its `worth`.

    A continuation's yield is linear in the sums. So for any scale, it is at most the scale times the lane's worth,
    plus the rank bound of the excess. The scales tried make the lane meet one of the `hot` amounts, which come first.
    """
    amounts, rows, steps, zero = desk.amounts, desk.rows, state.steps, singles(0)
    bounds, limit = singles(np.inf), singles(goal)
    for pivot in range(hot):
        if pivot and amounts[pivot] == amounts[pivot - 1]:
            continue
        scale = singles(amounts[pivot]) / greater(load(rows, pivot), singles(1))
        top = (zero, zero, zero, zero, zero)
        for row in range(hot):
            top = _ranked(greater(singles(amounts[row]) - scale * load(rows, row), zero), top)
        bound = scale * worth + singles(steps[0]) * top[1]  # only a hot cell can be filled first
        for row in range(hot, count):
            top = _ranked(greater(singles(amounts[np.uint32(row)]) - scale * load(rows, row), zero), top)
        total, first, second, third, fourth = top
        two = first + second
        bound += singles(steps[1]) * two + singles(steps[2]) * (two + third)
        bound += singles(steps[3]) * (two + third + fourth) + singles(steps[4]) * total
        bounds = lesser(bound, bounds)
        if true_lanes(bounds < limit):
            break
    return least(bounds)


@inline
def factor(ground: Record, cell: int, pattern: int) -> Vector:
    return load(ground.factors, ground.kinds[cell, pattern])


@helper
def price_move(ground: Record, desk: Record, state: Record, cell: int, child: Record) -> None:
    """Gives the child its bonus, the worth of its windows, and its rank weights."""
    depth, one = desk.depth, singles(1)
    own = factor(ground, cell, desk.pattern[cell])
    bonus, worth = load(state.bonus, 0), load(state.worth, 0)
    change, first_lost, opened = one, one, load(desk.opened, 0)
    for octet in range(ground.octets[cell]):
        for i in range(8):
            other = ground.neighbours[cell, 8 * octet + i]
            pattern, turn = desk.pattern[other], singles(desk.turn[other])
            now = factor(ground, other, pattern | ground.mark[cell, other])
            ratio, empty = now / factor(ground, other, pattern), singles(EMPTY) <= turn
            first_lost = greater(first_lost, where(empty, now, one))
            if ground.whole:
                change *= where(empty, ratio, one)
            else:
                change *= where(empty, one, ratio)
                worth *= where(turn < opened, ratio, one)
    floor = least_next(ground, desk.pending[cell])
    for i in range(desk.hot_count):
        other = desk.near[i]
        hot = (desk.pending[other] >= floor) & (ground.touch[cell, other] == 0)
        first_lost = greater(first_lost, load(ground.factors, ground.kinds[other, desk.pattern[other]] * hot))
    if ground.whole:
        opening, bonus = load(ground.ahead, depth) / bonus, bonus * change / own
        unit, child.bank_worth = one / bonus, ground.bank_worth[depth + 1]
    else:
        opening, bonus = load(ground.ahead, depth) * bonus * change, bonus * change * own
        unit, child.bank_worth = bonus, ground.bank_worth[depth + 1] * least(bonus)
    store(child.bonus, 0, bonus)
    # A window that does not reach this cell has one cell fewer to play with.
    worth *= where(singles(0) < load(desk.fresh, cell), one, singles(most(own * load(ground.skip, depth))))
    newest = singles(0) < load(desk.starting, depth)
    desk.newest_worth = least(opening)
    store(child.worth, 0, where(newest, singles(desk.newest_worth), worth))
    _weigh_ranks(ground, depth + 1, unit, first_lost, greater(first_lost, load(desk.richest, 0)), child)


@inline
def _weigh_ranks(ground: Record, depth: int, unit: Vector, first_lost: Vector, lost: Vector, child: Record) -> None:
    """Each pending cell that is filled leaves the later ones a cell fewer, and takes its factor with it."""
    weight = least(load(ground.ahead, depth) * unit)
    unit *= first_lost
    for rank in range(RANKS):
        following = least(load(ground.ahead, depth + rank + 1) * unit)
        child.steps[rank] = max(weight - following, np.float32(0))
        weight, unit = following, unit * lost
    child.steps[RANKS] = weight


@helper
def regions_bound(ground: Record, desk: Record, cell: int, passed: float, child: Record) -> float:
    """The rank bound, region by region, after a move that adds `passed` to the cell's neighbours.

    It is negative if a region has no cell that sorted order lets it start with. `child.key` holds the filled cells.
    """
    low, high = ground.board[0] ^ child.key[0], ground.board[1] ^ child.key[1]
    floor, bound, regions = least_next(ground, desk.pending[cell]), 0.0, 0
    while low | high:
        next_low = low & (_NONE - low)
        next_high = _NONE if low else high & (_NONE - high)
        size, bonus, lost, first, second, total = 0, singles(1), singles(1), 0.0, 0.0, 0.0
        while next_low | next_high:
            other = lowest_bit(next_low) if next_low else 64 + lowest_bit(next_high)
            if next_low:
                low ^= _ONE << np.uint64(other)
            else:
                high ^= _ONE << np.uint64(other - 64)
            next_low = (next_low | ground.around[other, 0]) & low
            next_high = (next_high | ground.around[other, 1]) & high
            own = factor(ground, other, desk.pattern[other] | ground.mark[cell, other])
            amount = desk.pending[other] + passed * ground.touch[cell, other]
            size, bonus, lost = size + 1, bonus * own, greater(lost, own)
            first, second, total = max(first, amount), max(second, min(first, amount)), total + amount
        if first < floor:
            if ground.whole:
                return -1.0
            continue
        unit = singles(1) / bonus if ground.whole else load(child.bonus, 0)
        for rank, amount in enumerate((first, second, total - first - second)):
            bound += amount * least(_room(ground, desk.depth + 1 + rank, max(size - rank, 0)) * unit)
            unit *= lost
        regions += 1 + (size < ground.moves - desk.depth - 1)
    child.parted = regions > 1
    return bound


@inline
def _room(ground: Record, depth: int, size: int) -> Vector:
    return load(ground.ahead, ground.cells - size) if ground.whole else singles(ground.room[depth, size])
