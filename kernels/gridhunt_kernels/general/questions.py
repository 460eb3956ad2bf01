"""How the engines put questions to a plug-in's rules: by one C function, which may be compiled or may call Python.

A state is a row of 64-bit words, and is passed by its address. Larger answers are better in every puzzle.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types

from gridhunt_kernels.jit import Array, inline, instructions
from gridhunt_puzzles import moves
from gridhunt_puzzles.moves import VALUES

PLAY = 0  # writes the state after `move` to `other`, which may be the same row
MOVES = 1  # writes their number, and then the moves in ascending order, to `other` as 32-bit integers
BOUND, SCORE = 2, 3  # for a score, `move` is the number of moves
GUESS = 4  # the bits of a float
FITS, ADD, REMOVE = 5, 6, 7  # for a placement, whose state changes in place

EXACT = 2**61  # answers up to this size are the rules' own numbers
UNBOUNDED, UNFINISHED, FAULT = 2**63 - 1, -(2**63) + 1, -(2**63)


class Fault(Exception):
    """The rules gave no answer."""


class Calls(NamedTuple):
    function: int
    context: int
    key_words: int  # two states are equal if this many of their words are


@instructions(types.int64(*[types.int64] * 6))
def _call(builder: Any, function: Any, question: Any, context: Any, state: Any, other: Any, move: Any) -> Any:
    kind = ir.FunctionType(move.type, [move.type] * 5)
    return builder.call(builder.inttoptr(function, kind.as_pointer()), [question, context, state, other, move])


@inline
def ask(calls: Calls, question: int, state: int, other: int, move: int) -> int:
    answer: int = _call(calls.function, question, calls.context, state, other, move)
    if answer == FAULT:
        raise Fault
    return answer


@inline
def guess_of(calls: Calls, state: int) -> float:
    return np.int64(ask(calls, GUESS, state, 0, 0)).view(np.float64)


@inline
def row(rows: Array, index: int) -> int:
    """Its address."""
    return np.int64(rows.ctypes.data) + index * rows.strides[0]  # type: ignore[return-value]


@inline
def hashed(rows: Array, index: int, words: int, salt: int) -> int:
    total = 0
    for i in range(words):  # no word waits for the one before, so that they are mixed several at once
        mixed = (rows[index, i] ^ rows[index, i] >> 32 ^ salt + i * 0x61C8864680B583EB) * 0x5851F42D4C957F2D
        total += mixed ^ mixed >> 29
    return total * 0x2545F4914F6CDD1D


cell_of = inline(moves.cell_of)


@inline
def image_of(images: Array, symmetry: int, move: int) -> int:
    cell = cell_of(move)
    return move + (images[symmetry, cell] - cell) * (1 if move < VALUES else VALUES)
