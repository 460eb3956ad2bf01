"""Rule 5, `windows`: the fresh games that start at the latest moves, one in each lane."""

from gridhunt_kernels.cells import Cells
from gridhunt_kernels.jit import helper, inline
from gridhunt_kernels.sums.exact.lanes import Vector, load, most, singles, store, where
from gridhunt_kernels.sums.exact.position import as_set
from gridhunt_kernels.sums.exact.rank_bound import list_hot, scaled_bound
from gridhunt_kernels.sums.exact.records import BANKS, NO_CELL, ROUND_UP, WINDOWS, Record


@helper
def play_windows(layout: Record, scratch: Record, state: Record) -> None:
    """Finds their pending sums. The first move starts no window."""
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
