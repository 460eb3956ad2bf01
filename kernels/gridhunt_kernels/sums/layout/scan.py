"""The best layout from the pieces allowed at each place, by dynamic programming over the places in reading order.

The scan is exact while its states fit in its width, and is a beam search beyond that. The last row and column hold no
block, so a place's neighbours can be found by counting back, across the ends of rows.
"""

from typing import NamedTuple

import numpy as np

from gridhunt_kernels.bits import lowest_bit, popcount
from gridhunt_kernels.jit import Array, bare_kernel, copy, inline
from gridhunt_kernels.selection import MIXER, U, row_for, select
from gridhunt_kernels.sums.layout.frontier import INVALID, RING_BYTES, SLOT_BYTES, Frontiers, reconnected
from gridhunt_kernels.sums.layout.pieces import BACK, CORNERS, ENDS, FINISH, FITS, PIECES, START, as_set
from gridhunt_kernels.sums.layout.weights import EDGE, UNIT, Weights, context_after, depth_of

Slots = tuple[U, U, U, U, U, U]  # where in a ring the places round this one are kept
# The first four are also the directions of their links. The new piece takes over the slot to its north-west.
WEST, NORTH_WEST, NORTH, NORTH_EAST, BEYOND_WEST, BEYOND_NORTH_EAST = range(6)
BEFORE, TERM = U(1), U(2)  # the bytes of a slot after its piece: the first piece that it was linked to, and its term

_MARGIN = 0.6  # a state that is this far behind its group's best is dropped, even if there is room for it

# The scan meets a placed piece again as its neighbour to the west, north-east, north and north-west. Before each of
# those, what still matters of the piece: some directions, and some of the cells that it may cover.
_MATTERS = (((0, 1, 2, 3), 0b1110), ((1, 2, 3), 0b1100), ((1, 2), 0b1100), ((1,), 0b1000))

# By piece: in each direction, the set of pieces that may lie there; a bit for each of CORNERS that it covers, and for
# each direction that it links to; and how many of its links lead forwards in reading order, and how many back.
_FITTING = np.array([[as_set(others) for others in FITS[direction]] for direction in range(BACK)])
_COVERS = np.array([sum(1 << CORNERS.index(cell) for cell in piece.cells) for piece in PIECES], np.uint8)
_LINKS = np.array([sum(1 << link for link in piece.links) for piece in PIECES], np.uint8)
_MADE = np.array([sum(link < BACK for link in piece.links) for piece in PIECES])
_TAKEN = np.array([len(piece.links) for piece in PIECES]) - _MADE
_COVERING = as_set(_COVERS & 1)  # the pieces that cover their own place


def _kinds(directions: tuple[int, ...], cells: int) -> Array:
    """By piece: equal for those that the rest of the scan cannot tell apart."""
    itself = np.arange(len(PIECES)) * (_LINKS & sum(1 << direction for direction in directions) > 0)
    traits = np.array([*_FITTING[list(directions)], _COVERS & cells, itself], U)
    return np.unique(traits, axis=1, return_inverse=True)[1].ravel()


_KIND = np.array([_kinds(*matters) for matters in _MATTERS], U)
_KEY = np.random.default_rng(0).integers(0, 2**64, RING_BYTES, U)  # a random word for each byte of a ring


class Choices(NamedTuple):
    """By place."""

    allowed: Array  # a set of pieces. It goes on for a row and two places past the board, where only piece 0 is allowed
    weight: Array  # and by piece
    columns: int
    forecast: Array  # the table of its terms


@inline
def _slots(place: int, choices: Choices) -> Slots:
    def slot(back: int) -> U:
        return U(SLOT_BYTES * ((place - back + choices.columns + 1) % (choices.columns + 1)))

    return slot(1), slot(0), slot(-1), slot(-2), slot(2), slot(-3)


@inline
def _candidates(allowed: U, west: U, north_west: int, north: int, north_east: int) -> U:
    """The pieces that fit these neighbours, and cover the place's own cell if they do not."""
    allowed &= _FITTING[WEST, west] & _FITTING[NORTH_WEST, north_west]
    allowed &= _FITTING[NORTH, north] & _FITTING[NORTH_EAST, north_east]
    return allowed if _COVERS[west] & 2 | _COVERS[north] & 4 | _COVERS[north_west] & 8 else allowed & _COVERING


@inline
def _incoming(ring: Array, slots: Slots) -> U:
    """A bit for each direction in which a placed piece links to this place."""
    west, north_west = _LINKS[ring[slots[WEST]]], _LINKS[ring[slots[NORTH_WEST]]]
    return U(west & 1 | north_west & 2 | _LINKS[ring[slots[NORTH]]] & 4 | _LINKS[ring[slots[NORTH_EAST]]] & 8)


@inline
def _aged_key(ring: Array, slots: Slots, key: U) -> U:
    """Takes from a ring's hash what no longer matters once this place is passed."""
    west, north_west, north, north_east = slots[WEST], slots[NORTH_WEST], slots[NORTH], slots[NORTH_EAST]
    key += _KEY[west] * (_KIND[1, ring[west]] - _KIND[0, ring[west]])
    key += _KEY[north_east] * (_KIND[2, ring[north_east]] - _KIND[1, ring[north_east]])
    key += _KEY[north] * (_KIND[3, ring[north]] - _KIND[2, ring[north]])
    return U(key - _KEY[north_west] * _KIND[3, ring[north_west]])


@inline
def _source(ring: Array, slots: Slots, incoming: U) -> tuple[U, U, U, U]:
    """Of the first incoming link: its direction, its piece, the piece before that, and that one's part of the hash."""
    if incoming == 0:
        return U(0), U(0), U(0), U(0)
    direction = lowest_bit(incoming)
    slot = slots[direction]
    piece, before = U(ring[slot]), U(ring[slot + BEFORE])
    return U(direction), piece, before, _KEY[slot + BEFORE] * before * U(_TAKEN[piece])


@inline
def _expand(weights: Weights, choices: Choices, scan: Frontiers, place: int, live: int) -> int:
    """Tries each piece in each state, unless it leaves a later neighbour no piece. Returns the successors' number."""
    allowed, slots, below = choices.allowed, _slots(place, choices), place + choices.columns
    count, size, is_last, own = 0, 16, place + 1 == len(choices.weight), slots[NORTH_WEST]
    terms = choices.forecast[depth_of(place, len(choices.weight), choices.columns)]
    edge = U(EDGE * ((place + 1) % choices.columns == 0))  # to add to the piece, which is empty there
    while size < min(6 * live, len(scan.table)):
        size *= 2
    table, room = scan.table[:size], min(len(scan.successors), size * 7 // 8 - 1)
    table.fill(0)
    scan.top.fill(-np.inf)
    for parent in range(U(live)):
        state, ring = scan.states[parent], scan.rings[U(place & 1), parent]
        west, north, north_east = ring[slots[WEST]], ring[slots[NORTH]], ring[slots[NORTH_EAST]]
        beyond, ends, passed = ring[slots[BEYOND_NORTH_EAST]], U(state.group & 3), int(np.int64(state.passed))
        pieces = _candidates(allowed[place], west, ring[own], north, north_east)
        south_west = allowed[below - 1] & _FITTING[NORTH_WEST, ring[slots[BEYOND_WEST]]] & _FITTING[NORTH, west]
        south, incoming = allowed[below] & _FITTING[NORTH_WEST, west], _incoming(ring, slots)
        way, first, before_first, first_key = _source(ring, slots, incoming)
        other_way, second, before_second, second_key = _source(ring, slots, incoming & (incoming - U(1)))
        aged = _aged_key(ring, slots, state.key) - first_key - second_key
        while pieces and count < room:
            piece, pieces = U(lowest_bit(pieces)), pieces & (pieces - U(1))
            if ends & U(ENDS[piece]) or not (
                (is_last or _candidates(allowed[place + 1], piece, north, north_east, beyond))
                and south_west & _FITTING[NORTH_EAST, piece]
                and south & _FITTING[NORTH, piece]
                and allowed[below + 1] & _FITTING[NORTH_WEST, piece]
            ):
                continue
            made = _MADE[piece]
            plugs = reconnected(state.plugs, passed, _TAKEN[piece], made)
            if plugs == INVALID:
                continue
            score = state.score + choices.weight[place, piece] + weights.between[first, second, piece]
            score += weights.joining[way, before_first, first, piece]
            score += weights.joining[other_way, before_second, second, piece]
            key = aged + _KEY[own] * _KIND[0, piece] + _KEY[own + BEFORE] * first * U(made)
            group = U(4 * popcount((plugs | plugs >> U(1)) & U(0x5555555555555555))) | ends | U(ENDS[piece])
            row = U(row_for(table, scan.identities, count, key ^ (plugs * MIXER + group)))
            if row == U(count) or score > scan.successors[row].score:
                new, count = scan.successors[row], count + (row == U(count))
                new.key, new.plugs, new.score, new.group, new.move = key, plugs, score, group, parent * U(64) + piece
                new.passed = 0 if edge else passed + made - (_LINKS[piece] & 1)
                new.term = terms[state.context, piece | edge]  # it takes over from that of the place above
                new.forecast = state.forecast + new.term - ring[slots[NORTH] + TERM]
                new.context = context_after(int(np.int64(state.context)), int(np.int64(piece | edge)))
                scan.ranks[row] = score + UNIT * new.forecast
                scan.top[group] = max(scan.top[group], scan.ranks[row])
    return count


@inline
def _advance(scan: Frontiers, layer: U, state: U, slots: Slots) -> None:
    """Gives a new state its ring, in the other layer."""
    parent, piece = U(scan.states[state].move >> 6), U(scan.states[state].move & 63)
    copy(scan.words[U(1) - layer, state], scan.words[layer, parent])
    ring, own = scan.rings[U(1) - layer, state], slots[NORTH_WEST]
    incoming = _incoming(ring, slots)
    first = _source(ring, slots, incoming)[1]
    while incoming:
        before, incoming = slots[lowest_bit(incoming)] + BEFORE, incoming & (incoming - U(1))
        if ring[before] == 0:
            ring[before] = piece
    ring[own], ring[own + BEFORE], ring[own + TERM] = piece, first, scan.states[state].term


@bare_kernel
def fill(weights: Weights, choices: Choices, scan: Frontiers, width: int, layout: Array) -> int:
    """Writes the best layout that it finds, if any, and returns the number of states made. The first state is blank."""
    live, made = 1, 1
    for place in range(len(layout)):
        count = _expand(weights, choices, scan, place, live)
        kept, parents, slots = 0, made - live, _slots(place, choices)
        for row in range(U(count)):
            scan.ranks[row] -= scan.top[scan.successors[row].group]
            scan.chosen[U(kept)], kept = row, kept + (scan.ranks[row] > -_MARGIN)
        live = select(scan.ranks, scan.chosen[:kept], width)
        for state in range(live):
            scan.states[state] = scan.successors[scan.chosen[state]]
            scan.history[made + state] = 64 * parents + scan.states[state].move
            _advance(scan, U(place & 1), U(state), slots)
        made += live
    best, score = 0, -np.inf
    for state in range(live):
        if scan.states[state].group & 3 == START + FINISH and scan.states[state].score > score:
            best, score = made - live + state, scan.states[state].score
    for place in range(len(layout) if best else 0, 0, -1):
        layout[place - 1], best = scan.history[best] & 63, int(np.int64(scan.history[best] >> 6))
    return made
