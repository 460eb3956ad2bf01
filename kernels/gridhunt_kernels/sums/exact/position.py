"""Rebuilds a state's sums from its moves."""

from gridhunt_kernels import cells
from gridhunt_kernels.bits import Array
from gridhunt_kernels.cells import Cells, placed
from gridhunt_kernels.jit import helper, inline
from gridhunt_kernels.sums.exact import lanes
from gridhunt_kernels.sums.exact.lanes import LANES, doubles, load, singles, store, true_lanes, where
from gridhunt_kernels.sums.exact.records import BANKS, ROUND_UP, SLOTS, TOLERANCE, Record

TINY = 1 / 32  # of the last weight. Smaller sums are bounded together
_ROWS = SLOTS // LANES


@inline
def as_set(words: Array) -> Cells:
    return cells.load(words, 0)


@inline
def banked(layout: Record, bank: float, weight: float) -> float:
    """The bank after a sink that is not the last move. The last move is a seed, so one fewer are left."""
    if layout.seeds == 0:
        return bank + weight
    return max(bank, weight) if layout.seeds == 2 else 0.0


@inline
def least_hot_sum(layout: Record, last: float) -> float:
    """Rule 2, `sorted`: weights never fall along an edge, so a champion may be played in order of weight."""
    return max(0.5, last * (1 - TOLERANCE)) if layout.sorted else 0.5


@inline
def weight_of(layout: Record, scratch: Record, cell: int) -> float:
    return scratch.pending[cell] if scratch.depth else layout.first_weight[cell]


@helper
def replay(layout: Record, scratch: Record, state: Record) -> None:
    pending = scratch.pending
    for row in range(_ROWS):
        store(pending, row, doubles(0.0))
    bank = sink_weight = weight = 0.0
    for turn in range(scratch.depth):
        cell = state.moves[turn] & (BANKS - 1)
        weight = pending[cell] if turn else layout.first_weight[cell]
        if state.moves[turn] & BANKS:
            bank, sink_weight = banked(layout, bank, weight), sink_weight + weight
            pending[cell] = layout.spread[cell, cell]
        else:
            for row in range(layout.first_row[cell], layout.first_row[cell] + layout.band):
                passed = doubles(weight) * doubles(load(layout.spread, cell * _ROWS + row))
                store(pending, row, load(pending, row) + passed)
    scratch.bank, scratch.sink_weight, scratch.last = bank, sink_weight, weight
    _classify(layout, scratch)


@inline
def sums_from(layout: Record, scratch: Record, least: float) -> Cells:
    """The cells whose pending sum is at least this. A filled cell's is minus infinity."""
    found = placed(_word_from(scratch, least, 0), 0)
    return found | placed(_word_from(scratch, least, LANES), 64) if layout.cells > 64 else found


@inline
def _word_from(scratch: Record, least: float, first_row: int) -> int:
    word = 0
    for row in range(LANES):
        word |= true_lanes(doubles(least) <= load(scratch.pending, first_row + row)) << row * LANES
    return word


@inline
def _classify(layout: Record, scratch: Record) -> None:
    """Sorts the cells by the size of their sums, which it also rounds up to single precision."""
    floor, zero = least_hot_sum(layout, scratch.last), doubles(0.0)
    tiny = max(0.5, min(floor, scratch.last * TINY))
    all_sums = tail = zero
    for row in range((layout.cells + LANES - 1) // LANES):
        sums = lanes.greater(load(scratch.pending, row), zero)
        discounted = sums * doubles(load(layout.discount, row))
        store(scratch.discounted, row, singles(discounted * doubles(ROUND_UP)))
        all_sums, tail = all_sums + sums, tail + where(sums < doubles(tiny), discounted, zero)
    cells.store(scratch.empty, 0, as_set(layout.board) & sums_from(layout, scratch, 0.0))
    cells.store(scratch.frontier, 0, sums_from(layout, scratch, 0.5))
    cells.store(scratch.near, 0, sums_from(layout, scratch, tiny))
    cells.store(scratch.hot, 0, sums_from(layout, scratch, floor))
    scratch.total, scratch.tail = lanes.total(all_sums), lanes.total(tail) * ROUND_UP
