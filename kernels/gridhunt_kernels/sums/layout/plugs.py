"""How the loose ends of a partial layout are joined, so that the whole becomes one path.

A plug is a link from a placed piece to a place that the scan has not reached. Links never cross, so from left to right
the plugs pair up like brackets, but for those that lead back to an end of the path. A word holds two bits for each.
"""

import numpy as np

from gridhunt_kernels.jit import inline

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
