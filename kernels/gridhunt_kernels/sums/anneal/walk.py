"""The game that is being annealed, and what rearranging a window of it is worth: exactly, and by a guess.

A cell's value counts the paths that reach it from the isolated cells. A cursor sweeps the order from its end to its
start, and every window ends at the cursor. Rearranging a window changes only the paths that pass through it, and each
of those leaves it once. So the score changes as the sum over the window of `value * onward` does, where `onward`
counts the paths from a cell, straight past the cursor, to the last cell. Nothing outside the window is replayed.
"""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from gridhunt_kernels.jit import Array, inline
from gridhunt_kernels.sums.anneal.board import BLOCK, SumsLayout, neighbour, sum_around

MARGIN = 4  # off-board cells on each side of the order
DEPTH = 4  # cells looked at on each side of a joint
_TINY = 1e-9


class Move(IntEnum):
    """A window is two stretches, X then Y. A move is a sum of the first three."""

    FLIP_X, FLIP_Y, EXCHANGE, REVERSE = 1, 2, 4, 7


class SumsWalk(NamedTuple):
    framed: Array  # the order between its margins
    order: Array  # a view of `framed`
    position: Array  # by cell
    trial: Array  # by position: the window as rearranged
    value: Array  # by cell; 0 past the cursor
    onward: Array  # by cell
    saved: Array  # by position: the values that the trial overwrote
    ahead: Array  # by cell: scratch for the paths to the last cell; all 0 between calls
    weight: Array  # DEPTH for each end of a joint: the paths through its nearest cells
    fall: Array  # for each end: the paths through its second cell, as a share of those through its first

    @classmethod
    def blank(cls, size: int) -> "SumsWalk":
        framed = np.full(size + 2 * MARGIN, size, np.uint16)
        position, trial = np.full((2, size + 1), size, np.uint16)
        by_cell, joints = np.zeros((4, size + 1)), np.zeros((2, 2 * (size + 3) * DEPTH), np.float32)
        return cls._make((framed, framed[MARGIN:-MARGIN], position, trial, *by_cell, *joints))


@inline
def _splits_opening(layout: SumsLayout, order: Array) -> bool:
    """Whether the opening a, b, c is played as a, c, b.

    If a touches b and not c, then c may be a second seed, and no value is the lower for it. Holding such a game as a
    path through b lets its start move like any other part of the path.
    """
    return layout.second_seed and layout.touches[order[0], order[1]] > layout.touches[order[0], order[2]]


@inline
def _fill(layout: SumsLayout, walk: SumsWalk, low: int, top: int) -> float:
    """Writes the trial's values, and returns the paths that leave the window for the last cell."""
    trial = walk.trial
    split = low == 0 and _splits_opening(layout, trial)
    if split:
        trial[1], trial[2] = trial[2], trial[1]
    leaving = value = 0.0
    for k in range(np.uint64(low), np.uint64(top)):
        cell = trial[k]
        value = layout.damping * sum_around(layout, walk.value, cell)
        if value == 0:
            value = layout.isolated[k]
        walk.value[cell] = value
        leaving += value * walk.onward[cell]
    if split:
        trial[1], trial[2] = trial[2], trial[1]
    return value if top == layout.size else leaving


@inline
def rewind(layout: SumsLayout, walk: SumsWalk) -> float:
    """Puts the cursor at the end, and returns the score."""
    for k in range(np.uint64(layout.size)):
        walk.value[k] = walk.onward[k] = 0
        walk.trial[k] = walk.order[k]
        walk.position[walk.order[k]] = k
    return _fill(layout, walk, 0, layout.size)


@inline
def pass_cell(layout: SumsLayout, walk: SumsWalk, position: int) -> None:
    """Moves the cursor back over this position."""
    cell = walk.order[np.uint64(position)]
    paths = layout.damping * (walk.onward[cell] if position + 1 < layout.size else 1.0)
    walk.value[cell] = 0
    for index in range(BLOCK):
        walk.onward[neighbour(layout, cell, index)] += paths
    for index in range(BLOCK, layout.degree[cell]):
        walk.onward[layout.around[cell, index]] += paths


@inline
def _lay(walk: SumsWalk, to: int, low: int, top: int, flip: int) -> None:
    source, way = (top - 1, -1) if flip else (low, 1)
    while low < top:
        walk.trial[np.uint64(to)] = walk.order[np.uint64(source)]
        to, source, low = to + 1, source + way, low + 1


@inline
def attempt(layout: SumsLayout, walk: SumsWalk, move: tuple[int, int, int, int], score: float, least: float) -> float:
    """Makes the move if that scores at least `least`, and returns the new score; otherwise returns -1."""
    kind, low, middle, top = move
    _lay(walk, low + top - middle if kind & Move.EXCHANGE.value else low, low, middle, kind & Move.FLIP_X.value)
    _lay(walk, low if kind & Move.EXCHANGE.value else middle, middle, top, kind & Move.FLIP_Y.value)
    if low < 3 and layout.second_seed:
        _lay(walk, 0, 0, low, 0)
        low = 0
    leaving = 0.0
    for k in range(np.uint64(low), np.uint64(top)):
        cell = walk.order[k]
        walk.saved[k] = walk.value[cell]
        leaving += walk.value[cell] * walk.onward[cell]
        walk.value[cell] = 0
    score = _fill(layout, walk, low, top) + (0.0 if top == layout.size else max(score - leaving, 0.0))
    if score < least:
        for k in range(np.uint64(low), np.uint64(top)):
            walk.value[walk.order[k]] = walk.saved[k]
        return -1.0
    for k in range(np.uint64(low), np.uint64(top)):
        walk.order[k] = walk.trial[k]
        walk.position[walk.trial[k]] = k
    return score


# A move's worth is guessed from its joints alone, so that few moves need replaying. Cut k lies just before position k
# and has two ends: 2k looks back along the order, and 2k + 1 looks ahead. A move pairs ends anew. Values grow
# geometrically, so nearly all paths cross a joint between the few cells nearest to it, and the number of paths along a
# stretch is the same in both directions. A move therefore multiplies the score by about the product of its new joints'
# strengths, when every present joint has strength 1.


@inline
def cell_at(walk: SumsWalk, end: int, depth: int) -> int:
    ahead = end & 1
    return walk.framed[np.uint64(MARGIN + (end >> 1) + ahead - 1 + (2 * ahead - 1) * depth)]


@inline
def strength(layout: SumsLayout, walk: SumsWalk, one: int, other: int) -> np.float32:
    total = np.float32(0)
    for i in range(DEPTH):
        cell, reached = cell_at(walk, one, i), np.float32(0)
        for j in range(DEPTH - i):
            reached += layout.touches[cell, cell_at(walk, other, j)] * walk.weight[np.uint64(other * DEPTH + j)]
        total += reached * walk.weight[np.uint64(one * DEPTH + i)]
    return total


@inline
def _share(part: float, whole: float) -> float:
    return min((part + _TINY) / (whole + _TINY), 1.0)


@inline
def weigh(layout: SumsLayout, walk: SumsWalk, low: int, top: int) -> None:
    """Brings the ends in a window, which ends at the cursor, up to date."""
    weight, fall, later = walk.weight, walk.fall[2 * DEPTH :], 0.0
    for k in range(top - 1, low - 1, -1):
        cell = walk.order[np.uint64(k)]
        paths = walk.onward[cell] + layout.damping * sum_around(layout, walk.ahead, cell)
        if k + 1 == layout.size:
            paths = 1.0
        walk.ahead[cell] = paths
        if k + 1 < top:
            fall[np.uint64(2 * k + 1)] = _share(later, paths)
        if k > 0:
            fall[np.uint64(2 * k + 2)] = _share(walk.value[walk.order[np.uint64(k - 1)]], walk.value[cell])
        later = paths
    for cut in range(low, top + 1):
        walk.ahead[cell_at(walk, 2 * cut + 1, 0)] = 0
        back = forth = np.float32(1)
        for depth in range(DEPTH):
            weight[np.uint64(2 * cut * DEPTH + depth)] = back
            weight[np.uint64((2 * cut + 1) * DEPTH + depth)] = forth
            back *= walk.fall[np.uint64(2 * (DEPTH + cut - depth))]
            forth *= walk.fall[np.uint64(2 * (DEPTH + cut + depth) + 1)]
        scale = np.float32(1) / math.sqrt(np.float32(0.1) + strength(layout, walk, 2 * cut, 2 * cut + 1))
        for index in range(2 * DEPTH):
            weight[np.uint64(2 * cut * DEPTH + index)] *= scale
