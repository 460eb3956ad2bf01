"""How a compiled beam merges equal candidates, and keeps the best."""

import numpy as np

from gridhunt_kernels.jit import Array, helper, inline

U = np.uint64  # numba does not check an unsigned index for being negative
MIXER = U(0x9E3779B97F4A7C15)


@inline
def row_for(table: Array, keys: Array, count: int, key: U) -> int:
    """The candidate that has this key, or else `count`, which takes it. The table's length is a power of 2."""
    probe, last = key * MIXER >> U(32), U(len(table) - 1)
    while table[probe & last] and keys[U(table[probe & last] - 1)] != key:
        probe += U(1)
    if not table[probe & last]:
        table[probe & last], keys[U(count)] = count + 1, key
    return table[probe & last] - 1


@helper
def select(rank: Array, chosen: Array, width: int) -> int:
    """Brings the `width` of these candidates that rank highest to the front, by quickselect. Returns their number."""
    low, top = 0, len(chosen)
    while low < width < top:
        pivot = chosen[(low + top) // 2]
        border, chosen[(low + top) // 2] = low, chosen[top - 1]
        for index in range(U(low), U(top - 1)):
            other = chosen[index]
            chosen[index] = chosen[U(border)]
            chosen[U(border)] = other
            border += (rank[other] > rank[pivot]) | ((rank[other] == rank[pivot]) & (other < pivot))
        chosen[top - 1] = chosen[border]
        chosen[border] = pivot
        low, top = (border + 1, top) if border < width else (low, border)
    return min(len(chosen), width)
