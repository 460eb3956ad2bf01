"""A state of the scan is a frontier: the last row of pieces placed, and how their plugs are joined."""

from typing import NamedTuple

import numpy as np

from gridhunt_kernels.jit import Array, inline

MAX_COLUMNS = 32  # so that a frontier's plugs fit in a word
SLOT_BYTES = 3
RING_BYTES = 104

# A state's key is a hash of its ring, and `passed` of its plugs lie left of the next place. It has its own term, the
# sum of the last row's terms, and the next term's context. Its move is 64 times its parent, plus its piece. Its group
# is 4 times the number of its plugs, plus START and FINISH if they have been placed. Ranks are compared within a group.
_WORDS = [("key", "u8"), ("plugs", "u8"), ("score", "f4"), ("move", "u4"), ("forecast", "u2"), ("context", "u2")]
_STATE = np.dtype([*_WORDS, ("passed", "u2"), ("term", "u1"), ("group", "u1")])


class Frontiers(NamedTuple):
    rings: Array  # by layer, even or odd, state, and place modulo columns + 1: a slot
    words: Array  # the same memory, for copying
    states: Array
    successors: Array  # the states that one more piece makes
    ranks: Array  # by successor, as are the next two: the score and the forecast
    identities: Array  # a hash of all that the rest of the scan depends on
    chosen: Array
    table: Array
    top: Array  # by group: the best rank
    history: Array  # by state of every layer: 64 times its parent's index here, plus its piece


def new_frontiers(width: int, places: int) -> Frontiers:
    rings, table = np.zeros((2, width, RING_BYTES), np.uint8), np.zeros(1 << (6 * width).bit_length(), np.uint32)
    successors = tuple(np.zeros(4 * width, kind) for kind in (_STATE, np.float32, np.uint64, np.uint32))
    top, history = np.zeros(4 * (MAX_COLUMNS + 1), np.float32), np.zeros(places * width + 1, np.uint32)
    return Frontiers._make((rings, rings.view(np.uint64), np.zeros(width, _STATE), *successors, table, top, history))


# A plug is a link from a placed piece to a place that the scan has not reached. Links never cross, so from the left the
# plugs pair up like brackets, but for those that lead back to an end of the path. A word holds two bits for each.
OPENING, CLOSING, TO_AN_END = np.uint64(1), np.uint64(2), np.uint64(3)
INVALID = np.uint64(2**64 - 1)
_BITS = np.uint64(3)


@inline
def _plug(plugs: np.uint64, index: int) -> np.uint64:
    return plugs >> np.uint64(2 * index) & _BITS


@inline
def _with_partner(plugs: np.uint64, index: int, kind: np.uint64) -> np.uint64:
    """Changes the kind of the bracket that pairs with this one."""
    depth = way = 1 if _plug(plugs, index) == OPENING else -1
    while depth:
        index += way
        depth += int(_plug(plugs, index) == OPENING) - int(_plug(plugs, index) == CLOSING)
    return plugs & ~(_BITS << np.uint64(2 * index)) | kind << np.uint64(2 * index)


@inline
def reconnected(plugs: np.uint64, index: int, taken: int, made: int) -> np.uint64:
    """After a piece takes some plugs at this index and makes others. INVALID if it closes a loop, or the path early."""
    if taken == made:
        return plugs
    left = (np.uint64(1) << np.uint64(2 * index)) - np.uint64(1)
    if taken == 0:
        new = OPENING | CLOSING << np.uint64(2) if made == 2 else TO_AN_END
        return plugs & left | new << np.uint64(2 * index) | (plugs & ~left) << np.uint64(2 * made)
    first, second = _plug(plugs, index), _plug(plugs, index + 1) if taken == 2 else TO_AN_END
    if first == OPENING and second == CLOSING:
        return INVALID
    if first == TO_AN_END and second == TO_AN_END:
        return INVALID if plugs >> np.uint64(2 * taken) else np.uint64(0)
    if first == TO_AN_END or (first == OPENING and second == OPENING):
        plugs = _with_partner(plugs, index + 1, first)
    elif second == TO_AN_END or (first == CLOSING and second == CLOSING):
        plugs = _with_partner(plugs, index, second)
    return plugs & left | plugs >> np.uint64(2 * taken) & ~left
