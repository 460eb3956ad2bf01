"""Bit counting and random numbers for compiled code."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from gridhunt_kernels.jit import inline

Array = NDArray[Any]


@intrinsic
def popcount(_: Any, word: Any) -> Any:
    """The number of bits set in a 64-bit word."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ctpop(args[0])

    return types.int64(types.uint64), emit


@intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    """The position of the lowest bit set in a 64-bit word, or 64."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], context.get_constant(types.boolean, False))

    return types.int64(types.uint64), emit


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
