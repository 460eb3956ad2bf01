"""Guesses a move's worth from its joints alone, so that few moves need replaying.

Cut k lies just before position k and has two ends: 2k looks back along the order, and 2k + 1 looks ahead. A move pairs
ends anew. Values grow geometrically, so nearly all paths cross a joint between the few cells nearest to it, and the
number of paths along a stretch is the same in both directions. A move therefore multiplies the score by about the
product of its new joints' strengths, when every present joint has strength 1.
"""

import math
from typing import NamedTuple

import numpy as np

from gridhunt_kernels.bits import Array
from gridhunt_kernels.jit import inline
from gridhunt_kernels.sums.anneal.layout import SumsLayout, sum_around
from gridhunt_kernels.sums.anneal.walk import MARGIN, SumsWalk

DEPTH = 4  # cells looked at on each side of a joint
_TINY = 1e-9


class SumsJoints(NamedTuple):
    weight: Array  # DEPTH for each end: the paths through its nearest cells
    fall: Array  # for each end: the paths through its second cell, as a share of those through its first
    ahead: Array  # by cell: scratch for the paths to the last cell; all 0 between calls


def new_joints(size: int) -> SumsJoints:
    ends = 2 * (size + 1)
    return SumsJoints(np.zeros(ends * DEPTH, np.float32), np.zeros(ends + 4 * DEPTH, np.float32), np.zeros(size + 1))


@inline
def cell_at(walk: SumsWalk, end: int, depth: int) -> int:
    ahead = end & 1
    return walk.framed[np.uint64(MARGIN + (end >> 1) + ahead - 1 + (2 * ahead - 1) * depth)]


@inline
def strength(layout: SumsLayout, walk: SumsWalk, joints: SumsJoints, one: int, other: int) -> np.float32:
    total = np.float32(0)
    for i in range(DEPTH):
        cell, reached = cell_at(walk, one, i), np.float32(0)
        for j in range(DEPTH - i):
            reached += layout.touches[cell, cell_at(walk, other, j)] * joints.weight[np.uint64(other * DEPTH + j)]
        total += reached * joints.weight[np.uint64(one * DEPTH + i)]
    return total


@inline
def _share(part: float, whole: float) -> float:
    return min((part + _TINY) / (whole + _TINY), 1.0)


@inline
def weigh(layout: SumsLayout, walk: SumsWalk, joints: SumsJoints, low: int, top: int) -> None:
    """Brings the ends in a window, which ends at the cursor, up to date."""
    weight, fall, later = joints.weight, joints.fall[2 * DEPTH :], 0.0
    for k in range(top - 1, low - 1, -1):
        cell = walk.order[np.uint64(k)]
        paths = walk.onward[cell] + layout.damping * sum_around(layout, joints.ahead, cell)
        if k + 1 == layout.size:
            paths = 1.0
        joints.ahead[cell] = paths
        if k + 1 < top:
            fall[np.uint64(2 * k + 1)] = _share(later, paths)
        if k > 0:
            fall[np.uint64(2 * k + 2)] = _share(walk.value[walk.order[np.uint64(k - 1)]], walk.value[cell])
        later = paths
    for cut in range(low, top + 1):
        joints.ahead[cell_at(walk, 2 * cut + 1, 0)] = 0
        back = forth = np.float32(1)
        for depth in range(DEPTH):
            weight[np.uint64(2 * cut * DEPTH + depth)] = back
            weight[np.uint64((2 * cut + 1) * DEPTH + depth)] = forth
            back *= joints.fall[np.uint64(2 * (DEPTH + cut - depth))]
            forth *= joints.fall[np.uint64(2 * (DEPTH + cut + depth) + 1)]
        scale = np.float32(1) / math.sqrt(np.float32(0.1) + strength(layout, walk, joints, 2 * cut, 2 * cut + 1))
        for index in range(2 * DEPTH):
            weight[np.uint64(2 * cut * DEPTH + index)] *= scale
