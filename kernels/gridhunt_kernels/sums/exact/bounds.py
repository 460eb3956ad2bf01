"""Rule 0, the rank bound, with the inequality that rules 4 and 5 build on it, and rules 5 and 6."""

import numpy as np

from gridhunt_kernels import cells
from gridhunt_kernels.cells import Cells, has_cells, lowest
from gridhunt_kernels.jit import helper, inline
from gridhunt_kernels.sums.exact.lanes import Vector, greater, least, lesser, load, most, singles, store, where
from gridhunt_kernels.sums.exact.position import as_set, factor_after, least_hot_sum
from gridhunt_kernels.sums.exact.records import BANKS, NO_CELL, RANKS, ROUND_UP, WINDOWS, Record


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


@helper
def play_windows(layout: Record, scratch: Record, state: Record) -> None:
    """Rule 5, `windows`: the pending sums of the fresh games that start at the latest moves, one in each lane.

    The first move starts no window.
    """
    first = scratch.depth - (WINDOWS - 1)
    for i in range(WINDOWS - 1):
        passes = layout.windows and first + i > 0 and state.moves[first + i] < BANKS
        scratch.recent[i] = cell = state.moves[first + i] if passes else NO_CELL
        store(scratch.passed, i, _received(layout, scratch, cell, i) + load(scratch.starting, max(0, first + i)))
    for cell in as_set(scratch.near):
        store(scratch.lane_sums, cell, _received(layout, scratch, cell, WINDOWS - 1) * singles(layout.discount[cell]))


@inline
def _received(layout: Record, scratch: Record, cell: int, moves: int) -> Vector:
    """What so many of the recent moves pass to the cell."""
    sums = singles(0)
    for i in range(moves):
        sums += load(scratch.passed, i) * singles(layout.touch[scratch.recent[i], cell])
    return sums


@inline
def yields_after(layout: Record, scratch: Record, move: int, own: Vector, yields: Vector, newest: float) -> Vector:
    """By (2), a window that does not reach the move has one cell fewer to play with. The move starts the newest."""
    missed = singles(most(own * load(layout.falls, scratch.depth)))
    yields *= where(singles(0) < load(scratch.lane_sums, move), singles(1), missed)
    return where(singles(0) < load(scratch.starting, scratch.depth), singles(newest), yields)


@inline
def windows_bound(
    layout: Record, scratch: Record, move: int, weight: float, fed: Cells, still_hot: Cells, cold: Cells, child: Record
) -> float:
    """On the child's yield. The lane with no window gives rule 0, the plain rank bound."""
    through, count = load(scratch.starting, scratch.depth), 0
    if scratch.depth:
        through += _received(layout, scratch, move, WINDOWS - 1)
    for cell in fed:
        before = where(singles(0) < singles(cell in as_set(scratch.near)), load(scratch.lane_sums, cell), singles(0))
        scratch.hot_sums[count] = (scratch.pending[cell] + weight) * layout.discount[cell] * ROUND_UP
        store(scratch.hot_lanes, count, before + through * singles(layout.discount[cell]))
        count += 1
    return scaled_bound(scratch, child, list_hot(scratch, still_hot, count), cold, load(child.window_yields, 0))


@helper
def regions_bound(layout: Record, scratch: Record, move: int, passed: float, child: Record) -> float:
    """Rule 6, `regions`: the rank bound for each connected region of the empty cells, with its own size.

    It is for after a move that adds `passed` to its neighbours. Negative if a region to be filled has no hot cell.
    """
    unseen = as_set(scratch.empty) & ~cells.load(layout.alone, move)
    floor, bound, regions = least_hot_sum(layout, scratch.pending[move]), 0.0, 0
    while has_cells(unseen):
        reached = cells.load(layout.alone, lowest(unseen))
        size, bonus, lost = 0, singles(1), singles(1)
        hottest = first = second = third = total = 0.0
        while has_cells(reached):
            cell = lowest(reached)
            unseen &= ~cells.load(layout.alone, cell)
            reached = (reached | cells.load(layout.around, cell)) & unseen
            own = factor_after(layout, scratch, cell, move)
            amount = scratch.pending[cell] + passed * layout.touch[move, cell]
            hottest, amount = max(hottest, amount), amount * layout.discount[cell]
            size, bonus, lost, total = size + 1, bonus * own, greater(lost, own), total + amount
            first, second, third = max(first, amount), max(second, min(first, amount)), max(third, min(second, amount))
        if hottest < floor:
            if layout.fills_board:
                return -1.0
            continue
        unit = singles(1) / bonus if layout.fills_board else load(child.bonus, 0)
        for rank, amount in enumerate((first, second, third, max(0.0, total - first - second - third))):
            bound += amount * least(_region_yield(layout, scratch.depth + 1 + rank, max(size - rank, 0)) * unit)
            unit *= lost
        regions += 1 + (size < layout.moves - scratch.depth - 1)
    child.parted = regions > 1
    return bound


@inline
def _region_yield(layout: Record, depth: int, size: int) -> Vector:
    if layout.fills_board:
        return load(layout.yields, layout.cells - size)
    return singles(layout.region_yields[depth, size])
