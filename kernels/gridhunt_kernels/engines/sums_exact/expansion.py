"""The kernel: turns a layer of states into the next."""

from typing import NamedTuple

import numpy as np

from gridhunt_kernels.bits import Array
from gridhunt_kernels.engines.sums_exact.lanes import LANES, load, load_words, prefetch, store
from gridhunt_kernels.engines.sums_exact.masks import both, has_any, placed, read, take
from gridhunt_kernels.engines.sums_exact.moves import is_promising, note_game
from gridhunt_kernels.engines.sums_exact.position import replay, survey
from gridhunt_kernels.engines.sums_exact.records import BANKS, SLOTS, Record
from gridhunt_kernels.engines.sums_exact.rivals import enrol, is_outdone
from gridhunt_kernels.jit import inline, kernel

INDEX_BITS = 24
MOST_CHILDREN = 2 * SLOTS  # of one state
_READ_AHEAD = 6


class SumsSymmetries(NamedTuple):
    images: Array  # by symmetry and cell. The identity is first, and pads their number to a multiple of eight
    bits: Array  # by block of eight symmetries, cell, word of a mask, and symmetry: the bit of the cell's image
    filled: Array  # by block, word and symmetry: the images of the filled cells of the state in hand


class SumsLayer(NamedTuple):
    states: Array
    tickets: Array  # a hash of each live state's key, above its index. Sorting them brings each group together


@kernel
def advance(grounds: Array, desks: Array, symmetries: SumsSymmetries, layer: SumsLayer, new: SumsLayer) -> bool:
    """Sifts and expands groups until the layer ends or `desk.work` reaches 0. Returns False if `new` is too small."""
    return _advance(grounds[0], desks[0], symmetries, layer, new)


@inline
def _advance(ground: Record, desk: Record, symmetries: SumsSymmetries, layer: SumsLayer, new: SumsLayer) -> bool:
    while desk.cursor < len(layer.tickets) and desk.work < 0:
        end = _gather_group(layer, desk.cursor)
        desk.rival_count = 0
        for place in range(desk.cursor, end):
            if desk.made + MOST_CHILDREN > len(new.states):
                return False
            state = _state_at(layer, place)
            image = symmetries.images[state.symmetry]
            replay(ground, desk, state)
            desk.work += 1
            if desk.rival_count and is_outdone(ground, desk, state, image):
                continue
            if place + 1 < end:
                enrol(ground, desk, state, image)
            _expand(ground, desk, symmetries, state, new)
        desk.cursor = end
    return True


@inline
def _state_at(layer: SumsLayer, place: int) -> Record:
    return layer.states[layer.tickets[place] & np.uint64(2**INDEX_BITS - 1)]


@inline
def _gather_group(layer: SumsLayer, start: int) -> int:
    """Sorts the run of states with one key, strongest first, and returns its end."""
    tickets, key, end = layer.tickets, _state_at(layer, start).key, start
    while end < len(tickets):
        prefetch(_state_at(layer, min(end + _READ_AHEAD, len(tickets) - 1)))
        state, ticket, place = _state_at(layer, end), tickets[end], end
        if state.key[0] != key[0] or state.key[1] != key[1]:
            break
        while place > start and _comes_before(state, _state_at(layer, place - 1)):
            tickets[place] = tickets[place - 1]
            place -= 1
        tickets[place] = ticket
        end += 1
    return end


@inline
def _comes_before(a: Record, b: Record) -> bool:
    return a.strength > b.strength or (a.strength == b.strength and a.origin < b.origin)


@inline
def _expand(ground: Record, desk: Record, symmetries: SumsSymmetries, state: Record, new: SumsLayer) -> None:
    desk.kept += 1
    survey(ground, desk, state)
    _find_images(ground, desk, symmetries, state)
    choices, empty = read(desk.hot if desk.depth else ground.starts), read(desk.empty)
    while has_any(choices):
        cell, choices = take(choices)
        if has_any(both(empty, placed(1, ground.twin[cell]))):
            continue
        desk.work += 1
        enclosed = not has_any(both(empty, read(ground.around[cell])))
        if not ground.whole and desk.depth + 1 >= ground.fewest_moves:
            note_game(ground, desk, state, cell)
            if desk.depth + 1 == ground.moves:
                continue
        # In a table search any cell may be a sink, unless a single sink counts: then a champion has no other.
        may_bank = enclosed if ground.whole else ground.seeds == 0
        for banks in range(enclosed, 1 + may_bank):
            child = new.states[desk.made]
            if is_promising(ground, desk, state, cell, banks == 1, child):
                _record(desk, symmetries, state, cell + banks * BANKS, child, new)


@inline
def _find_images(ground: Record, desk: Record, symmetries: SumsSymmetries, state: Record) -> None:
    for block in range(len(symmetries.bits)):
        for word in range((ground.cells + 63) // 64):
            masks = load(symmetries.bits, 2 * (SLOTS - 1))
            for turn in range(desk.depth):
                masks |= load(symmetries.bits, 2 * (block * SLOTS + (state.moves[turn] & (BANKS - 1))) + word)
            store(symmetries.filled, 2 * block + word, masks)


@inline
def _record(desk: Record, symmetries: SumsSymmetries, state: Record, move: int, child: Record, new: SumsLayer) -> None:
    cell, low, high, symmetry = move & (BANKS - 1), np.uint64(0), np.uint64(0), 0
    for block in range(len(symmetries.bits)):
        filled, bits = symmetries.filled[block], symmetries.bits[block, cell]
        for lane in range(LANES):
            image_low, image_high = filled[0, lane] | bits[0, lane], filled[1, lane] | bits[1, lane]
            above = (image_high > high) | ((image_high == high) & (image_low > low))
            low, high = image_low if above else low, image_high if above else high
            symmetry = block * LANES + lane if above else symmetry
    child.key[0], child.key[1], child.symmetry, child.origin = low, high, symmetry, state.origin
    store(child.moves, 0, load_words(state.moves, 0))
    for turn in range(64, desk.depth):
        child.moves[turn] = state.moves[turn]
    child.moves[desk.depth] = move
    mixed = (low ^ (low >> np.uint64(31)) ^ high * np.uint64(0x9E3779B97F4A7C15)) * np.uint64(0xD6E8FEB86659FD93)
    new.tickets[desk.made] = mixed >> np.uint64(INDEX_BITS) << np.uint64(INDEX_BITS) | np.uint64(desk.made)
    desk.made += 1
