"""Bit counting and random numbers for compiled code."""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils

from gridhunt_kernels.jit import Array, inline, instructions


@instructions(types.int64(types.uint64))
def popcount(builder: Any, word: Any) -> Any:
    return builder.ctpop(word)


@instructions(types.int64(types.uint64))
def lowest_bit(builder: Any, word: Any) -> Any:
    """The position of the lowest bit that is set, or 64."""
    return builder.cttz(word, cgutils.false_bit)


def random_state(seed: int) -> Array:
    """A generator's state, for the functions below."""
    return np.random.SeedSequence(seed % 2**128).generate_state(1, np.uint64) | np.uint64(1)


@inline
def random_word(state: Array) -> np.uint64:
    """Marsaglia's xorshift."""
    word = state[0]
    word ^= word << np.uint64(13)
    word ^= word >> np.uint64(7)
    word ^= word << np.uint64(17)
    state[0] = word
    return word


@inline
def random_below(state: Array, limit: int) -> int:
    return np.int64(random_word(state) >> np.uint64(32)) * limit >> 32  # type: ignore[return-value]


@inline
def random_unit(state: Array) -> float:
    """Uniform in (0, 1]."""
    return (np.int64(random_word(state) >> np.uint64(11)) + 1) * 2.0**-53
