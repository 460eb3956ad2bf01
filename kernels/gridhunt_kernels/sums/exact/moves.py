"""Judges one move from the state in hand, by each rule in turn.

In a table search the bonus is that of the filled cells, and a game may end at any move.
"""

from gridhunt_kernels import cells
from gridhunt_kernels.cells import Cells, count, has_cells, no_cells
from gridhunt_kernels.jit import helper, inline
from gridhunt_kernels.sums.exact.bounds import rank_of_ones, regions_bound, weigh_ranks, windows_bound, yields_after
from gridhunt_kernels.sums.exact.lanes import Vector, least, load, singles, store, where
from gridhunt_kernels.sums.exact.position import (
    as_set,
    banked,
    factor,
    factor_after,
    frontier_after,
    least_hot_sum,
    sums_from,
    weight_of,
)
from gridhunt_kernels.sums.exact.records import MARGIN, Record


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


@helper
def is_promising(layout: Record, scratch: Record, state: Record, move: int, banks: bool, child: Record) -> bool:
    """Whether a champion may go on by this move, which either banks its weight or passes it to an empty neighbour."""
    weight, around = weight_of(layout, scratch, move), cells.load(layout.around, move)
    if scratch.depth + 1 == layout.moves:
        child.outflow = scratch.bank + weight
        return True
    # A champion fills no neighbour of a sink later, so a sink's neighbours yield nothing.
    fed = no_cells() if banks else around & as_set(scratch.empty)
    others = as_set(scratch.near) & ~(around | cells.load(layout.alone, move))
    still_hot = others & sums_from(layout, scratch, least_hot_sum(layout, weight))
    if not has_cells(fed | still_hot):
        return False
    onward = _weigh_child(layout, scratch, state, move, fed, still_hot, child)
    saved = (banked(layout, scratch.bank, weight) if banks else scratch.bank) * child.bank_unit
    needed = scratch.wanted * (1 - MARGIN) - saved
    if layout.omission and scratch.depth and omission_bound(layout, scratch, move, count(fed), onward, child) < needed:
        return False
    bound = windows_bound(layout, scratch, move, weight, fed, still_hot, others & ~still_hot, child)
    if bound < needed:
        return False
    child.bound, child.parted = saved + bound, False
    child.outflow = scratch.total + scratch.sink_weight + weight * max(count(fed) - 1, 0)
    if layout.regions and (state.parted or layout.may_part[move, scratch.pattern[move]]):
        by_regions = regions_bound(layout, scratch, move, 0.0 if banks else weight, child)
        child.bound = saved + min(bound, by_regions)
        return not by_regions < max(needed, 0.0)
    return True


@inline
def _weigh_child(
    layout: Record, scratch: Record, state: Record, move: int, fed: Cells, still_hot: Cells, child: Record
) -> float:
    """Sets its bonus, windows' yields and rank weights. Returns the bound (2) on a game that starts with the move."""
    depth, own = scratch.depth, factor(layout, scratch, move)
    bonus, window_yields = load(state.bonus, 0), load(state.window_yields, 0)
    change, hottest, top = frontier_after(layout, scratch, move, fed, still_hot)
    if layout.fills_board:  # a board search divides by the bonus of the empty cells
        opening, bonus = load(layout.yields, depth) / bonus, bonus * change / own
        unit, child.bank_unit = singles(1) / bonus, layout.bank_unit[depth + 1]
    else:  # a table search multiplies by that of the filled ones
        change, window_yields = filled_after(layout, scratch, move, window_yields)
        opening, bonus = load(layout.yields, depth) * bonus * change, bonus * change * own
        unit, child.bank_unit = bonus, layout.bank_unit[depth + 1] * least(bonus)
    onward = least(opening) * layout.discount[move]
    store(child.bonus, 0, bonus)
    store(child.window_yields, 0, yields_after(layout, scratch, move, own, window_yields, onward))
    weigh_ranks(layout, depth + 1, unit, hottest, top, child)
    return onward
