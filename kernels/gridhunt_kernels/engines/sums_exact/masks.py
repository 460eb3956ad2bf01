"""Sets of up to 128 cells, as a low word and a high one."""

import numpy as np

from gridhunt_kernels.bits import Array, lowest_bit
from gridhunt_kernels.jit import inline

Mask = tuple[np.uint64, np.uint64]

_ONE, _NONE = np.uint64(1), np.uint64(0)


@inline
def read(words: Array) -> Mask:
    return words[0], words[1]


@inline
def write(words: Array, mask: Mask) -> None:
    words[0], words[1] = mask


@inline
def placed(bits: int, first: int) -> Mask:
    """The cells from `first` on that these bits stand for. They may not straddle the words."""
    word = np.uint64(bits) << np.uint64(first & 63)
    return word if first < 64 else _NONE, _NONE if first < 64 else word


@inline
def has_any(mask: Mask) -> bool:
    return (mask[0] | mask[1]) != _NONE


@inline
def both(a: Mask, b: Mask) -> Mask:
    return a[0] & b[0], a[1] & b[1]


@inline
def either(a: Mask, b: Mask) -> Mask:
    return a[0] | b[0], a[1] | b[1]


@inline
def without(a: Mask, b: Mask) -> Mask:
    return a[0] & ~b[0], a[1] & ~b[1]


@inline
def take(mask: Mask) -> tuple[int, Mask]:
    """The lowest cell, and the others."""
    low, high = mask
    if low:
        return lowest_bit(low), (low & (low - _ONE), high)
    return 64 + lowest_bit(high), (low, high & (high - _ONE))
