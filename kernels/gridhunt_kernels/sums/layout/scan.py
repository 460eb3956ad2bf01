"""The best layout from the pieces allowed at each place, by dynamic programming over the places in reading order.

The scan is exact while its states fit in its width, and is a beam search beyond that. The last row and column hold no
block, so a place's neighbours can be found by counting back, across the ends of rows.
"""

from typing import NamedTuple

import numpy as np

from gridhunt_kernels.bits import Array, lowest_bit, popcount
from gridhunt_kernels.jit import helper, inline, kernel
from gridhunt_kernels.sums.layout.forecast import EDGE, ROW_START, UNIT, context_after, depth_of
from gridhunt_kernels.sums.layout.frontier import INVALID, SLOT_BYTES, Frontiers, PieceTables, Successors, reconnected
from gridhunt_kernels.sums.layout.pieces import FINISH, START
from gridhunt_kernels.sums.layout.weights import Weights

U = np.uint64  # numba does not check an unsigned index for being negative
Slots = tuple[U, U, U, U, U, U]  # where in a ring the places round this one are kept
# The first four are also the directions of their links. The new piece takes over the slot to its north-west.
WEST, NORTH_WEST, NORTH, NORTH_EAST, BEYOND_WEST, BEYOND_NORTH_EAST = range(6)
BEFORE, TERM = U(1), U(2)  # the bytes of a slot after its piece: the first piece that it was linked to, and its term

_MARGIN = 0.6  # a state that is this far behind its group's best is dropped, even if there is room for it
_MIXER = U(0x9E3779B97F4A7C15)


class Choices(NamedTuple):
    """By place."""

    allowed: Array  # a set of pieces. It goes on for a row and two places past the board, where only piece 0 is allowed
    weight: Array  # and by piece
    columns: int
    forecast: Array  # the table of its terms


@inline
def _slot(place: int, columns: int) -> U:
    return U(SLOT_BYTES * ((place + columns + 1) % (columns + 1)))


@inline
def _candidates(tables: PieceTables, allowed: U, west: U, north_west: int, north: int, north_east: int) -> U:
    """The pieces that fit these neighbours, and cover the place's own cell if they do not."""
    fitting, covers = tables.fitting, tables.covers
    allowed &= fitting[WEST, west] & fitting[NORTH_WEST, north_west]
    allowed &= fitting[NORTH, north] & fitting[NORTH_EAST, north_east]
    return allowed if covers[west] & 2 | covers[north] & 4 | covers[north_west] & 8 else allowed & tables.covering


@inline
def _incoming(tables: PieceTables, ring: Array, slots: Slots) -> U:
    """A bit for each direction in which a placed piece links to this place."""
    links = tables.links
    west, north_west = links[ring[slots[WEST]]], links[ring[slots[NORTH_WEST]]]
    return U(west & 1 | north_west & 2 | links[ring[slots[NORTH]]] & 4 | links[ring[slots[NORTH_EAST]]] & 8)


@inline
def _aged_key(tables: PieceTables, ring: Array, slots: Slots, key: U) -> U:
    """Takes from a ring's hash what no longer matters once this place is passed."""
    kind, word = tables.kind, tables.key
    west, north_west, north, north_east = slots[WEST], slots[NORTH_WEST], slots[NORTH], slots[NORTH_EAST]
    key += word[west] * (kind[1, ring[west]] - kind[0, ring[west]])
    key += word[north_east] * (kind[2, ring[north_east]] - kind[1, ring[north_east]])
    key += word[north] * (kind[3, ring[north]] - kind[2, ring[north]])
    return U(key - word[north_west] * kind[3, ring[north_west]])


@inline
def _source(tables: PieceTables, ring: Array, slots: Slots, incoming: U) -> tuple[U, U, U, U]:
    """Of the first incoming link: its direction, its piece, the piece before that, and that one's part of the hash."""
    if incoming == 0:
        return U(0), U(0), U(0), U(0)
    direction = lowest_bit(incoming)
    slot = slots[direction]
    piece, before = U(ring[slot]), U(ring[slot + BEFORE])
    return U(direction), piece, before, tables.key[slot + BEFORE] * before * U(tables.taken[piece])


@inline
def _terms(choices: Choices, place: int) -> tuple[Array, U]:
    """This place's part of the forecast's table, and what to add to its piece, which is empty at the edge."""
    is_edge = (place + 1) % choices.columns == 0
    return choices.forecast[depth_of(place, len(choices.weight), choices.columns)], U(EDGE * is_edge)


@inline
def _offer(
    successors: Successors, count: int, mask: U, worth: tuple[float, float], state: tuple[U, U, U], move: U
) -> int:
    """Adds a successor, or keeps the better of it and its equal. Returns the new count."""
    (score, rank), (key, plugs, ends) = worth, state
    identity = key ^ (plugs * _MIXER + ends)
    probe = identity * _MIXER >> U(32) & mask
    while successors.table[probe] and successors.identity[U(successors.table[probe] - 1)] != identity:
        probe = (probe + U(1)) & mask
    if successors.table[probe]:
        row = U(successors.table[probe] - 1)
        if successors.score[row] >= score:
            return count
    elif count == len(successors.score) or 8 * count >= 7 * np.int64(mask):
        return count
    else:
        row, count = U(count), count + 1
        successors.table[probe], successors.identity[row] = count, identity
    group = U(4 * popcount((plugs | plugs >> U(1)) & U(0x5555555555555555))) + ends
    successors.score[row], successors.key[row], successors.plugs[row] = score, key, plugs
    successors.move[row], successors.group[row], successors.rank[row] = move, group, rank
    successors.top[group] = max(successors.top[group], rank)
    return count


@inline
def _expand(
    tables: PieceTables,
    weights: Weights,
    choices: Choices,
    frontiers: Frontiers,
    successors: Successors,
    place: int,
    slots: Slots,
    live: int,
) -> int:
    """Tries each piece in each state, unless it leaves a later neighbour no piece. Returns the successors' number."""
    fitting, allowed, layer, below = tables.fitting, choices.allowed, U(place & 1), place + choices.columns
    count, size, is_last = 0, 16, place + 1 == len(choices.weight)
    terms, edge = _terms(choices, place)
    while size < min(6 * live, len(successors.table)):
        size *= 2
    for probe in range(size):
        successors.table[probe] = 0
    for group in range(len(successors.top)):
        successors.top[group] = -np.inf
    for state in range(U(live)):
        ring, ends = frontiers.ring[layer, state], U(frontiers.ends[layer, state])
        west, north, north_east = ring[slots[WEST]], ring[slots[NORTH]], ring[slots[NORTH_EAST]]
        beyond = ring[slots[BEYOND_NORTH_EAST]]
        pieces = _candidates(tables, allowed[place], west, ring[slots[NORTH_WEST]], north, north_east)
        south_west = allowed[below - 1] & fitting[NORTH_WEST, ring[slots[BEYOND_WEST]]] & fitting[NORTH, west]
        south, incoming = allowed[below] & fitting[NORTH_WEST, west], _incoming(tables, ring, slots)
        way, first, before_first, first_key = _source(tables, ring, slots, incoming)
        other_way, second, before_second, second_key = _source(tables, ring, slots, incoming & (incoming - U(1)))
        aged = _aged_key(tables, ring, slots, frontiers.key[layer, state]) - first_key - second_key
        forecast = frontiers.forecast[layer, state] - ring[slots[NORTH] + TERM]
        context, own = U(frontiers.context[layer, state]), slots[NORTH_WEST]
        while pieces:
            piece, pieces = U(lowest_bit(pieces)), pieces & (pieces - U(1))
            if ends & U(tables.end[piece]) or not (
                (is_last or _candidates(tables, allowed[place + 1], piece, north, north_east, beyond))
                and south_west & fitting[NORTH_EAST, piece]
                and south & fitting[NORTH, piece]
                and allowed[below + 1] & fitting[NORTH_WEST, piece]
            ):
                continue
            taken, made = tables.taken[piece], tables.made[piece]
            plugs = reconnected(frontiers.plugs[layer, state], int(frontiers.passed[layer, state]), taken, made)
            if plugs == INVALID:
                continue
            score = frontiers.score[layer, state] + choices.weight[place, piece] + weights.between[first, second, piece]
            score += weights.joining[way, before_first, first, piece]
            score += weights.joining[other_way, before_second, second, piece]
            key = aged + tables.key[own] * tables.kind[0, piece] + tables.key[own + BEFORE] * first * U(made)
            successor = key, plugs, ends | U(tables.end[piece])
            rank = score + UNIT * (forecast + terms[context, piece | edge])
            count = _offer(successors, count, U(size - 1), (score, rank), successor, state * U(64) + piece)
    return count


@inline
def _shortfall(successors: Successors, row: U) -> int:
    """As a bin of the histogram."""
    bins, gap = len(successors.histogram), successors.top[successors.group[row]] - successors.rank[row]
    return int(min(gap * (bins / _MARGIN), bins - 1))


@inline
def _cutoff(successors: Successors, count: int, width: int) -> int:
    """The first bin that does not fit in the width."""
    histogram, kept = successors.histogram, 0
    for index in range(len(histogram)):
        histogram[index] = 0
    for row in range(U(count)):
        histogram[U(_shortfall(successors, U(row)))] += 1
    for index in range(len(histogram) - 1):
        kept += histogram[index]
        if kept > width:
            return max(index, 1)
    return len(histogram) - 1


@inline
def _advance(
    tables: PieceTables, frontiers: Frontiers, successors: Successors, row: U, layer: U, state: U, slots: Slots
) -> None:
    """Makes a successor into a state of the other layer."""
    parent, piece, onward = U(successors.move[row] >> 6), U(successors.move[row] & 63), U(1) - layer
    for index in range(frontiers.words.shape[2]):
        frontiers.words[onward, state, index] = frontiers.words[layer, parent, index]
    ring = frontiers.ring[onward, state]
    incoming = _incoming(tables, ring, slots)
    first = _source(tables, ring, slots, incoming)[1]
    while incoming:
        before, incoming = slots[lowest_bit(incoming)] + BEFORE, incoming & (incoming - U(1))
        if ring[before] == 0:
            ring[before] = piece
    ring[slots[NORTH_WEST]], ring[slots[NORTH_WEST] + BEFORE] = piece, first
    frontiers.score[onward, state], frontiers.key[onward, state] = successors.score[row], successors.key[row]
    frontiers.plugs[onward, state], frontiers.ends[onward, state] = successors.plugs[row], successors.group[row] & 3
    frontiers.passed[onward, state] = frontiers.passed[layer, parent] + tables.made[piece] - (tables.links[piece] & 1)


@inline
def _note_term(frontiers: Frontiers, terms: tuple[Array, U], move: U, layer: U, state: U, slots: Slots) -> None:
    """The new place's term takes over from that of the place above it."""
    parent, piece, onward = move >> U(6), move & U(63) | terms[1], U(1) - layer
    ring, context = frontiers.ring[onward, state], U(frontiers.context[layer, parent])
    ring[slots[NORTH_WEST] + TERM] = term = terms[0][context, piece]
    frontiers.forecast[onward, state] = frontiers.forecast[layer, parent] + term - ring[slots[NORTH] + TERM]
    frontiers.context[onward, state] = context_after(int(np.int64(context)), int(np.int64(piece)))


@helper
def _scan(
    tables: PieceTables, weights: Weights, choices: Choices, frontiers: Frontiers, successors: Successors, width: int
) -> tuple[int, int]:
    columns, live, base = choices.columns, 1, 0
    for index in range(frontiers.words.shape[2]):
        frontiers.words[0, 0, index] = 0
    frontiers.score[0, 0] = frontiers.key[0, 0] = frontiers.plugs[0, 0] = frontiers.ends[0, 0] = 0
    frontiers.forecast[0, 0], frontiers.context[0, 0] = 0, ROW_START
    for place in range(len(choices.weight)):
        above, layer = place - columns, U(place & 1)
        slots = (
            _slot(place - 1, columns),
            _slot(above - 1, columns),
            _slot(above, columns),
            _slot(above + 1, columns),
            _slot(place - 2, columns),
            _slot(above + 2, columns),
        )
        for state in range(live if place % columns == 0 else 0):
            frontiers.passed[layer, state] = 0
        count = _expand(tables, weights, choices, frontiers, successors, place, slots, live)
        cutoff, parents, base, live = _cutoff(successors, count, width), base, base + live, 0
        terms = _terms(choices, place)
        for row in range(U(count)):
            if _shortfall(successors, U(row)) < cutoff and live < width:
                _advance(tables, frontiers, successors, U(row), layer, U(live), slots)
                _note_term(frontiers, terms, U(successors.move[row]), layer, U(live), slots)
                successors.history[U(base + live)] = 64 * parents + successors.move[row]
                live += 1
    best, last = -1, len(choices.weight) & 1
    for state in range(live):
        is_whole = frontiers.ends[last, state] == START + FINISH
        if is_whole and (best < 0 or frontiers.score[last, state] > frontiers.score[last, best]):
            best = state
    return base + best if best >= 0 else -1, base + live


@kernel
def scan(
    tables: PieceTables,
    weights: Weights,
    choices: Choices,
    frontiers: Frontiers,
    successors: Successors,
    width: int,
    layout: Array,
) -> tuple[bool, int]:
    """Writes the best layout that it finds. Returns whether there is one, and the number of states made."""
    state, made = _scan(tables, weights, choices, frontiers, successors, width)
    if state < 0:
        return False, made
    for place in range(len(layout) - 1, -1, -1):
        layout[place], state = successors.history[state] & 63, int(np.int64(successors.history[state] >> 6))
    return True, made
