"""Rules 3 and 4 compare a state with its rivals, which have the same key. Eight rivals are compared at once."""

import numpy as np

from gridhunt_kernels.bits import Array
from gridhunt_kernels.jit import helper, inline
from gridhunt_kernels.sums.exact.lanes import LANES, doubles, load, singles, store, true_lanes
from gridhunt_kernels.sums.exact.position import as_set
from gridhunt_kernels.sums.exact.rank_bound import list_hot, scaled_bound
from gridhunt_kernels.sums.exact.records import MARGIN, RIVAL_BLOCKS, SLOTS, TOLERANCE, Record

# Past the board's cells, a block of rivals holds the rest of each one's state.
RIVAL_BANK, RIVAL_SINKS, RIVAL_LAST, RIVAL_ORIGIN, RIVAL_YIELD = range(SLOTS - 5, SLOTS)


@inline
def _raised(layout: Record, amount: float) -> float:
    """A computed sum that reaches this is truly no less than the amount."""
    return amount if amount < layout.exact else amount * (1 + TOLERANCE)


@inline
def add_rival(layout: Record, scratch: Record, state: Record, image: Array) -> None:
    """Makes the state in hand a rival of the rest of its group. In a very large group it replaces an earlier one."""
    place = scratch.rival_count % (RIVAL_BLOCKS * LANES)
    first, lane, rivals = np.uint32(place // LANES * SLOTS), np.uint32(place % LANES), scratch.rivals
    if lane == 0 and place == scratch.rival_count:
        store(rivals, first + RIVAL_BANK, doubles(-1.0))
        store(rivals, first + RIVAL_YIELD, doubles(np.inf))
    for cell in range(layout.cells):
        rivals[first + image[cell], lane] = scratch.pending[cell]
    rivals[first + RIVAL_BANK, lane], rivals[first + RIVAL_SINKS, lane] = scratch.bank, scratch.sink_weight
    rivals[first + RIVAL_LAST, lane], rivals[first + RIVAL_ORIGIN, lane] = _raised(layout, scratch.last), state.origin
    rivals[first + RIVAL_YIELD, lane] = scratch.wanted
    scratch.rival_count += 1


@helper
def is_outdone(layout: Record, scratch: Record, state: Record, image: Array) -> bool:
    for block in range(min(RIVAL_BLOCKS, (scratch.rival_count + LANES - 1) // LANES)):
        scratch.work += 1
        if layout.dominance and _is_dominated(layout, scratch, state, image, block * SLOTS):
            return True
        if layout.scaled and _falls_short_when_scaled(layout, scratch, state, image, block * SLOTS):
            return True
    return False


@inline
def _is_dominated(layout: Record, scratch: Record, state: Record, image: Array, first: int) -> bool:
    """Rule 3, `dominance`: a rival that is nowhere less and somewhere more does better by every continuation.

    An equal rival stands in for this state if it allows every sorted continuation, and is no less inside the scope.
    """
    rivals = scratch.rivals
    sink_weight, own = load(rivals, first + RIVAL_SINKS), doubles(_raised(layout, scratch.sink_weight))
    no_less = (doubles(_raised(layout, scratch.bank)) <= load(rivals, first + RIVAL_BANK)) & (own <= sink_weight)
    better = own < sink_weight
    for cell in as_set(scratch.frontier):
        theirs, own = load(rivals, first + image[cell]), doubles(_raised(layout, scratch.pending[cell]))
        no_less &= own <= theirs
        better |= own < theirs
    allows = load(rivals, first + RIVAL_LAST) <= doubles(scratch.last)
    stays = load(rivals, first + RIVAL_ORIGIN) <= doubles(state.origin)
    return true_lanes(no_less & (better | (allows & stays))) != 0


@inline
def _falls_short_when_scaled(layout: Record, scratch: Record, state: Record, image: Array, first: int) -> bool:
    """Rule 4, `scaled`: a rival yields at most the optimum, which may be taken to be just the value wanted.

    If the state then falls short, the scale is below 1, and so it falls short of any higher optimum too.
    """
    near, hot = as_set(scratch.near), as_set(scratch.hot)
    for cell in near:
        theirs = singles(load(scratch.rivals, first + image[cell]))
        store(scratch.lane_sums, cell, theirs * singles(layout.discount[cell]))
    yields = singles(load(scratch.rivals, first + RIVAL_YIELD))
    bound = scaled_bound(scratch, state, list_hot(scratch, hot, 0), near & ~hot, yields)
    return bound + scratch.bank * state.bank_unit < scratch.wanted * (1 - MARGIN)
