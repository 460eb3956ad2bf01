"""The kernel: turns a layer of states into the next."""

from typing import NamedTuple

import numpy as np

from gridhunt_kernels.bits import Array
from gridhunt_kernels.engines.sums_exact.bounds import cover, factor, price_move, regions_bound
from gridhunt_kernels.engines.sums_exact.lanes import LANES, least, load, load_words, prefetch, singles, store
from gridhunt_kernels.engines.sums_exact.position import banked, least_next, replay, survey
from gridhunt_kernels.engines.sums_exact.records import BANKS, EMPTY, MARGIN, MOVES, RANKS, ROUND_UP, SLOTS, Record
from gridhunt_kernels.engines.sums_exact.rivals import enrol, is_outdone
from gridhunt_kernels.jit import helper, inline, kernel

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
    depth = desk.depth
    desk.kept += 1
    survey(ground, desk, state)
    _find_images(ground, desk, symmetries, state)
    for choice in range(desk.hot_count if depth else ground.start_count):
        cell = desk.near[choice] if depth else ground.starts[choice]
        if desk.turn[ground.twin[cell]] == EMPTY:
            continue
        # In a table search any cell may be a sink. Where one sink counts, a champion has no other.
        for banks in range(2 if ground.whole or ground.seeds == 0 else 1):
            child = new.states[desk.made]
            desk.work += 1
            if _is_promising(ground, desk, state, cell, banks, child) and _is_whole_enough(
                ground, desk, symmetries, state, cell, banks, child
            ):
                _record(desk, symmetries, state, cell + banks * BANKS, child, new)
            if ground.whole and desk.open_count:
                break


@helper
def _is_promising(ground: Record, desk: Record, state: Record, cell: int, banks: int, child: Record) -> bool:
    """Bounds the move by the rank bound and the windows. In a table search it also notes the game that ends here."""
    depth, weight = desk.depth + 1, max(desk.pending[cell], 1.0)
    hot, count = _list_rows(ground, desk, cell, weight, banks)
    legal = hot > 0 and (banks or desk.open_count > 0)
    if legal or not (ground.whole or banks):
        price_move(ground, desk, state, cell, child)
    if not (ground.whole or banks):
        desk.peaks[depth] = max(desk.peaks[depth], (desk.bank + weight) * least(load(child.bonus, 0)))
    if depth == ground.moves:
        child.strength = desk.bank + weight
        return ground.whole and banks != 0
    if not legal:
        return False
    bank = banked(ground, desk.bank, weight) if banks else desk.bank
    child.strength = desk.total + desk.spilt + weight * (0 if banks else desk.open_count - 1)
    desk.goal = desk.wanted * (1 - MARGIN) - bank * child.bank_worth
    if ground.omission and desk.depth and _without(ground, desk, cell) + _through(desk, child, weight) < desk.goal:
        return False
    bound = cover(desk, child, hot, count, load(child.worth, 0), desk.goal)
    child.bound = bound + bank * child.bank_worth
    return not bound < desk.goal


@inline
def _without(ground: Record, desk: Record, cell: int) -> float:
    """The paths that miss a cell belong to a game with one move fewer, which the table bounds."""
    return least(load(ground.ahead, 1) * factor(ground, cell, desk.pattern[cell]))


@inline
def _through(desk: Record, child: Record, weight: float) -> float:
    """The most that the paths which go on from the cell just filled can yield."""
    ranked = child.steps[RANKS] * desk.open_count
    for rank in range(RANKS):
        ranked += child.steps[rank] * min(rank + 1, desk.open_count)
    return weight * min(ranked, desk.newest_worth)


@inline
def _list_rows(ground: Record, desk: Record, cell: int, weight: float, banks: int) -> tuple[int, int]:
    """Lists the sums after a move, with the windows' own. Returns how many are hot, and how many there are.

    A champion fills no neighbour of a sink later, so those are left out.
    """
    amounts, rows, fresh, pending = desk.amounts, desk.rows, desk.fresh, desk.pending
    through, count = load(fresh, cell) + load(desk.starting, desk.depth), np.uint32(0)
    for octet in range(0 if banks else ground.octets[cell]):
        for i in range(8):
            other = ground.neighbours[cell, 8 * octet + i]
            amounts[count] = (pending[other] + weight) * ROUND_UP
            store(rows, count, load(fresh, other) + through)
            count = np.uint32(count + (desk.turn[other] == EMPTY))
    desk.open_count = count
    floor, touch = least_next(ground, weight), ground.touch[cell]
    for i in range(desk.hot_count):
        other = desk.near[i]
        amounts[count] = pending[other] * ROUND_UP
        store(rows, count, load(fresh, other))
        count = np.uint32(count + ((touch[other] == 0) & (pending[other] >= floor)))
    hot = count
    for i in range(desk.near_count if hot else 0):
        other = desk.near[i]
        amounts[count] = pending[other] * ROUND_UP
        store(rows, count, load(fresh, other))
        count = np.uint32(count + ((touch[other] == 0) & (pending[other] < floor)))
    amounts[count] = desk.tail * ROUND_UP
    store(rows, count, singles(0))
    return np.int64(hot), count + 1  # type: ignore[return-value]


@inline
def _is_whole_enough(
    ground: Record, desk: Record, symmetries: SumsSymmetries, state: Record, cell: int, banks: int, child: Record
) -> bool:
    """Bounds a move that may leave the empty cells in several regions."""
    child.parted = False
    if not (ground.regions and (state.parted or ground.may_part[cell, desk.pattern[cell]])):
        return True
    for word in range(2):
        child.key[word] = symmetries.filled[0, word, 0] | symmetries.bits[0, cell, word, 0]
    bound = regions_bound(ground, desk, cell, 0.0 if banks else max(desk.pending[cell], 1.0), child)
    return desk.depth + 1 == ground.moves or not (bound < 0 or bound < desk.goal)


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
    for turn in range(64, min(desk.depth, MOVES)):
        child.moves[turn] = state.moves[turn]
    child.moves[desk.depth] = move
    mixed = (low ^ (low >> np.uint64(31)) ^ high * np.uint64(0x9E3779B97F4A7C15)) * np.uint64(0xD6E8FEB86659FD93)
    new.tickets[desk.made] = mixed >> np.uint64(INDEX_BITS) << np.uint64(INDEX_BITS) | np.uint64(desk.made)
    desk.made += 1
