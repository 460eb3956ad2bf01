"""The transposition table. It holds proved bounds on positions' values, which are true whatever was asked."""

from functools import lru_cache

import numpy as np

from gridhunt_kernels.games.model import Key, integer
from gridhunt_kernels.jit import Array, inline
from gridhunt_puzzles.referee import Problem

ENTRY = np.dtype(
    [
        ("key", np.uint64),
        ("check", np.uint32),  # odd, so that no position matches an unused entry
        ("best", np.int16),  # the move to try first, or -1
        ("work", np.uint16),  # what it cost to find, on a log scale
        ("low", np.float64),
        ("high", np.float64),
    ]
)
_BUCKET = 4  # entries that a key may be in
_MOST_BYTES = 2**28

_ODD_A, _ODD_B = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xD6E8FEB86659FD93)
_HALF = np.uint64(32)


def new_table(moves: int, memory: int) -> Array:
    most = max(min(min(memory // 4, _MOST_BYTES) // ENTRY.itemsize, 3**moves), _BUCKET)
    return np.zeros(1 << most.bit_length() - 1, ENTRY)  # a power of two of entries


@lru_cache(maxsize=1)
def shared_table(problem: Problem, moves: int, memory: int) -> Array:
    """A worker keeps the table of its last problem, so that each job starts from what the earlier ones proved."""
    return new_table(moves, memory)


@inline
def mix(key: Key, word: int) -> Key:
    """A key with one more word hashed into each half."""
    a, b = (key[0] + np.uint64(word) + _ODD_B) * _ODD_A, (key[1] ^ np.uint64(word) ^ _ODD_A) * _ODD_B
    return a ^ a >> _HALF, b ^ b >> np.uint64(29)


@inline
def slot_for(table: Array, key: Key) -> int:
    """The key's entry. A new one, which says nothing yet, takes the place of the cheapest in its bucket."""
    check = np.uint32(key[1] >> _HALF | np.uint64(1))
    cheapest = first = integer((key[0] ^ key[1]) * _ODD_A >> _HALF) & (len(table) - _BUCKET)
    for slot in range(first, first + _BUCKET):
        if table[slot].key == key[0] and table[slot].check == check:
            return slot
        cheapest = slot if table[slot].work < table[cheapest].work else cheapest
    entry = table[cheapest]
    entry.key, entry.check, entry.best, entry.work, entry.low, entry.high = key[0], check, -1, 0, -np.inf, np.inf
    return cheapest
