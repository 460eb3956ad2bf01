"""Dominance among states that have the same empty cells, up to symmetry. Eight rivals are compared at once."""

import numpy as np

from gridhunt_kernels.bits import Array
from gridhunt_kernels.engines.sums_exact.bounds import cover
from gridhunt_kernels.engines.sums_exact.lanes import LANES, doubles, load, singles, store, true_lanes
from gridhunt_kernels.engines.sums_exact.masks import has_any, read, take, without
from gridhunt_kernels.engines.sums_exact.records import (
    MARGIN,
    RIVAL_BANK,
    RIVAL_BLOCKS,
    RIVAL_LAST,
    RIVAL_ORIGIN,
    RIVAL_SPILT,
    RIVAL_WORTH,
    SLOTS,
    TOLERANCE,
    Record,
)
from gridhunt_kernels.jit import helper, inline


@inline
def _raised(ground: Record, amount: float) -> float:
    """A computed sum that reaches this is truly no less than the amount."""
    return amount if amount < ground.exact else amount * (1 + TOLERANCE)


@inline
def enrol(ground: Record, desk: Record, state: Record, image: Array) -> None:
    """Makes the state in hand a rival of the rest of its group. In a very large group it replaces an earlier one."""
    place = desk.rival_count % (RIVAL_BLOCKS * LANES)
    first, lane, rivals = np.uint32(place // LANES * SLOTS), np.uint32(place % LANES), desk.rivals
    if lane == 0 and place == desk.rival_count:
        store(rivals, first + RIVAL_BANK, doubles(-1.0))
        store(rivals, first + RIVAL_WORTH, doubles(np.inf))
    for cell in range(ground.cells):
        rivals[first + image[cell], lane] = desk.pending[cell]
    rivals[first + RIVAL_BANK, lane], rivals[first + RIVAL_SPILT, lane] = desk.bank, desk.spilt
    rivals[first + RIVAL_LAST, lane], rivals[first + RIVAL_ORIGIN, lane] = _raised(ground, desk.last), state.origin
    rivals[first + RIVAL_WORTH, lane] = desk.wanted
    desk.rival_count += 1


@helper
def is_outdone(ground: Record, desk: Record, state: Record, image: Array) -> bool:
    for block in range(min(RIVAL_BLOCKS, (desk.rival_count + LANES - 1) // LANES)):
        desk.work += 1
        if ground.dominance and _is_dominated(ground, desk, state, image, block * SLOTS):
            return True
        if ground.scaled and _is_covered(ground, desk, state, image, block * SLOTS):
            return True
    return False


@inline
def _is_dominated(ground: Record, desk: Record, state: Record, image: Array, first: int) -> bool:
    """A rival that is nowhere less and somewhere more does better by every continuation, sorted or not.

    An equal rival stands in for this state if it allows every sorted continuation, and is not handed back sooner.
    """
    rivals = desk.rivals
    spilt, own = load(rivals, first + RIVAL_SPILT), doubles(_raised(ground, desk.spilt))
    no_less = (doubles(_raised(ground, desk.bank)) <= load(rivals, first + RIVAL_BANK)) & (own <= spilt)
    better = own < spilt
    cells = read(desk.frontier)
    while has_any(cells):
        cell, cells = take(cells)
        theirs, own = load(rivals, first + image[cell]), doubles(_raised(ground, desk.pending[cell]))
        no_less &= own <= theirs
        better |= own < theirs
    allows = load(rivals, first + RIVAL_LAST) <= doubles(desk.last)
    stays = load(rivals, first + RIVAL_ORIGIN) <= doubles(state.origin)
    return true_lanes(no_less & (better | (allows & stays))) != 0


@inline
def _is_covered(ground: Record, desk: Record, state: Record, image: Array, first: int) -> bool:
    """Scaled dominance. A rival yields at most the optimum, which may be taken to be just the value wanted.

    If the state then falls short, the scale is below 1, and so it falls short of any higher optimum too.
    """
    hot, cells = 0, read(desk.near)
    while has_any(cells):
        cell, cells = take(cells)
        store(desk.fresh, cell, singles(load(desk.rivals, first + image[cell])) * singles(ground.discount[cell]))
    cells = read(desk.hot)
    while has_any(cells):
        cell, cells = take(cells)
        desk.amounts[hot] = desk.rough[cell]
        store(desk.rows, hot, load(desk.fresh, cell))
        hot += 1
    worth = singles(load(desk.rivals, first + RIVAL_WORTH))
    bound = cover(desk, state, hot, without(read(desk.near), read(desk.hot)), worth)
    return bound + desk.bank * state.bank_worth < desk.wanted * (1 - MARGIN)
