"""What only a table search does. Its bonus is that of the filled cells, and its games may end at any move."""

from gridhunt_kernels import cells
from gridhunt_kernels.jit import inline
from gridhunt_kernels.sums.exact.bonuses import factor, factor_after
from gridhunt_kernels.sums.exact.lanes import Vector, least, load, singles, where
from gridhunt_kernels.sums.exact.position import as_set, weight_of
from gridhunt_kernels.sums.exact.rank_bound import rank_of_ones
from gridhunt_kernels.sums.exact.records import Record


@inline
def filled_after(layout: Record, scratch: Record, move: int, window_yields: Vector) -> tuple[Vector, Vector]:
    """A move lowers its filled neighbours' factors: the change in their product, and in the later windows' yields."""
    change, opened = singles(1), load(scratch.opened, scratch.depth)
    for cell in cells.load(layout.around, move) & ~as_set(scratch.empty):
        ratio = factor_after(layout, scratch, cell, move) / factor(layout, scratch, cell)
        change *= ratio
        window_yields = where(singles(scratch.turn[cell]) < opened, window_yields * ratio, window_yields)
    return change, window_yields


@inline
def note_game(layout: Record, scratch: Record, state: Record, move: int) -> None:
    """The game may end with this move."""
    change = filled_after(layout, scratch, move, singles(1))[0]
    bonus = least(load(state.bonus, 0) * change * factor(layout, scratch, move))
    value = (scratch.bank + weight_of(layout, scratch, move)) * bonus
    scratch.peaks[scratch.depth + 1] = max(scratch.peaks[scratch.depth + 1], value)


@inline
def omission_bound(layout: Record, scratch: Record, move: int, fed: int, onward: float, child: Record) -> float:
    """Rule 7, `omission`: the paths that miss the cell belong to a game with one move fewer, which the table bounds.

    Those through it go on to `fed` neighbours, and a game that starts at it yields at most `onward`.
    """
    through = weight_of(layout, scratch, move) * min(onward, rank_of_ones(child, fed))
    return through + least(load(layout.yields, 1) * factor(layout, scratch, move))
