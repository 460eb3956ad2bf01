"""The kernel: turns a layer of states into the next, less those that a rival outdoes."""

from typing import NamedTuple

import numpy as np

from gridhunt_kernels import cells
from gridhunt_kernels.jit import Array, helper, inline, kernel
from gridhunt_kernels.sums.exact.bounds import list_hot, play_windows, scaled_bound
from gridhunt_kernels.sums.exact.lanes import LANES, doubles, load, load_words, prefetch, singles, store, true_lanes
from gridhunt_kernels.sums.exact.moves import is_promising, note_game
from gridhunt_kernels.sums.exact.position import as_set, find_factors, replay
from gridhunt_kernels.sums.exact.records import BANKS, MARGIN, RIVAL_BLOCKS, SLOTS, TOLERANCE, Record
from gridhunt_kernels.sums.exact.symmetry import SumsSymmetries, find_images, set_key, waits_for_twin

# Rules 3 and 4 compare a state with its rivals, which have the same key. Eight rivals are compared at once.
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


INDEX_BITS = 24
MOST_CHILDREN = 2 * SLOTS  # of one state
_READ_AHEAD = 6


class SumsLayer(NamedTuple):
    states: Array
    order: Array  # a hash of each live state's key, above its index. Sorting them brings each group together


@kernel
def advance(layouts: Array, scratches: Array, symmetries: SumsSymmetries, layer: SumsLayer, new: SumsLayer) -> bool:
    """Expands groups until the layer ends or `scratch.work` reaches 0. Returns False if `new` is too small.

    It then stands at the start of a group, and can go on from there into a larger copy of `new`.
    """
    return _advance(layouts[0], scratches[0], symmetries, layer, new)


@inline
def _advance(layout: Record, scratch: Record, symmetries: SumsSymmetries, layer: SumsLayer, new: SumsLayer) -> bool:
    while scratch.cursor < len(layer.order) and scratch.work < 0:
        end = _gather_group(layer, scratch.cursor)
        scratch.rival_count, made, kept = 0, scratch.made, scratch.kept
        for place in range(scratch.cursor, end):
            if scratch.made + MOST_CHILDREN > len(new.states):
                scratch.made, scratch.kept = made, kept
                return False
            state = _state_at(layer, place)
            image = symmetries.images[state.symmetry]
            replay(layout, scratch, state)
            scratch.work += 1
            if scratch.rival_count and is_outdone(layout, scratch, state, image):
                continue
            if place + 1 < end:
                add_rival(layout, scratch, state, image)
            _expand(layout, scratch, symmetries, state, new)
        scratch.cursor = end
    return True


@inline
def _state_at(layer: SumsLayer, place: int) -> Record:
    return layer.states[layer.order[place] & np.uint64(2**INDEX_BITS - 1)]


@inline
def _gather_group(layer: SumsLayer, start: int) -> int:
    """Sorts the run of states with one key, greatest outflow first, and returns its end."""
    order, key, end = layer.order, _state_at(layer, start).key, start
    while end < len(order):
        prefetch(_state_at(layer, min(end + _READ_AHEAD, len(order) - 1)))
        state, entry, place = _state_at(layer, end), order[end], end
        if state.key[0] != key[0] or state.key[1] != key[1]:
            break
        while place > start and _comes_before(state, _state_at(layer, place - 1)):
            order[place] = order[place - 1]
            place -= 1
        order[place] = entry
        end += 1
    return end


@inline
def _comes_before(a: Record, b: Record) -> bool:
    return a.outflow > b.outflow or (a.outflow == b.outflow and a.origin < b.origin)


@inline
def _expand(layout: Record, scratch: Record, symmetries: SumsSymmetries, state: Record, new: SumsLayer) -> None:
    scratch.kept += 1
    _prepare(layout, scratch, symmetries, state)
    for cell in as_set(scratch.hot if scratch.depth else layout.starts):
        if waits_for_twin(layout, scratch, cell):
            continue
        scratch.work += 1
        enclosed = not cells.has_cells(as_set(scratch.empty) & cells.load(layout.around, cell))
        if not layout.fills_board and scratch.depth + 1 >= layout.fewest_moves:
            note_game(layout, scratch, state, cell)
            if scratch.depth + 1 == layout.moves:
                continue
        # In a table search any cell may be a sink, unless a single sink counts: then a champion has no other.
        may_bank = enclosed if layout.fills_board else layout.seeds == 0
        for banks in range(enclosed, 1 + may_bank):
            child = new.states[scratch.made]
            if is_promising(layout, scratch, state, cell, banks == 1, child):
                _set_moves(scratch, state, cell + banks * BANKS, child)
                _add_to_layer(scratch, symmetries, child, new)


@kernel
def follow(
    layouts: Array, scratches: Array, symmetries: SumsSymmetries, coded: Array, depth: int, path: Array, new: SumsLayer
) -> bool:
    """Rebuilds a layer from its states' moves, until they end or `scratch.work` reaches 0. False if one is illegal.

    Each state is coded as the number of moves that it shares with the one before, and then its other moves.
    `path` holds a state for each depth, from the empty board on.
    """
    return _follow(layouts[0], scratches[0], symmetries, coded, depth, path, new)


@inline
def _follow(
    layout: Record, scratch: Record, symmetries: SumsSymmetries, coded: Array, depth: int, path: Array, new: SumsLayer
) -> bool:
    while scratch.cursor < len(coded) and scratch.work < 0:
        shared = np.int64(coded[scratch.cursor])
        scratch.cursor += 1 + depth - shared
        if shared >= depth or scratch.cursor > len(coded) or scratch.made == len(new.states):
            return False
        scratch.followed = min(scratch.followed, shared)  # less than `shared` if a rule dropped one of those moves
        for turn in range(shared, depth if scratch.followed == shared else 0):
            move: int = np.int64(coded[scratch.cursor - depth + turn])  # type: ignore[assignment]
            state = path[turn]
            child = new.states[scratch.made] if turn + 1 == depth else path[turn + 1]
            if scratch.depth != turn:
                scratch.depth, scratch.work = turn, scratch.work + 3
                replay(layout, scratch, state)
                _prepare(layout, scratch, symmetries, state)
            if move % BANKS not in as_set(scratch.hot if turn else layout.starts):
                return False
            if not is_promising(layout, scratch, state, move % BANKS, move >= BANKS, child):
                break
            _set_moves(scratch, state, move, child)
            scratch.followed += 1
            if turn + 1 == depth:
                _add_to_layer(scratch, symmetries, child, new)
    return True


@inline
def _prepare(layout: Record, scratch: Record, symmetries: SumsSymmetries, state: Record) -> None:
    """Finds what only a state that is to be expanded needs."""
    find_factors(layout, scratch, state)
    play_windows(layout, scratch, state)
    find_images(layout, scratch, symmetries, state)


@inline
def _set_moves(scratch: Record, state: Record, move: int, child: Record) -> None:
    store(child.moves, 0, load_words(state.moves, 0))
    for turn in range(64, scratch.depth):
        child.moves[turn] = state.moves[turn]
    child.moves[scratch.depth], child.origin = move, state.origin


@inline
def _add_to_layer(scratch: Record, symmetries: SumsSymmetries, child: Record, new: SumsLayer) -> None:
    set_key(symmetries, child.moves[scratch.depth] & (BANKS - 1), child)
    low, high = child.key[0], child.key[1]
    mixed = (low ^ (low >> np.uint64(31)) ^ high * np.uint64(0x9E3779B97F4A7C15)) * np.uint64(0xD6E8FEB86659FD93)
    new.order[scratch.made] = mixed >> np.uint64(INDEX_BITS) << np.uint64(INDEX_BITS) | np.uint64(scratch.made)
    scratch.made += 1
