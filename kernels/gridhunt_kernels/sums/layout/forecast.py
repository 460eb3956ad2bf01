"""A learned guess at what the rest of a layout gains or loses by a frontier, by which the scan ranks its states.

It is a sum over the last row of places. Each place's term depends on its piece, on the last piece to its left and the
gap since that, and on how near the bottom edge it lies.
"""

import json
from functools import cache
from pathlib import Path

import numpy as np

from gridhunt_kernels.bits import Array
from gridhunt_kernels.jit import inline
from gridhunt_kernels.sums.layout.pieces import PIECES

FILE = Path(__file__).with_name("forecast.json")  # written by `scripts.fit_layout_forecast`
UNIT = 0.002  # of the logarithm of a score
NEUTRAL = 128  # units, for a term that says nothing
EDGE = len(PIECES)  # in place of a piece, at either end of a row
GAPS, DEPTHS = 6, 4  # the longest gap and the most rows to go are each one fewer, and stand for any more
ROW_START = EDGE * GAPS
SHAPE = DEPTHS, (EDGE + 1) * GAPS, EDGE + 1  # by the rows to go, the context and the piece


@inline
def depth_of(place: int, places: int, columns: int) -> int:
    """The rows of blocks that follow this place's."""
    return max(0, min((places - 1 - place) // columns - 1, DEPTHS - 1))


@inline
def context_after(context: int, piece: int) -> int:
    """A context is GAPS times the last piece that is not empty, plus the gap since."""
    return piece * GAPS if piece else context + (context % GAPS < GAPS - 1)


def tabulate(terms: Array) -> Array:
    table: Array = np.clip(np.rint(terms / UNIT) + NEUTRAL, 0, 255).astype(np.uint8)
    return table


@cache
def shipped_forecast() -> Array:
    """The file lists the indices of the terms that are not neutral, and their units."""
    table, (indices, units) = np.full(SHAPE, NEUTRAL, np.uint8), json.loads(FILE.read_text())
    table.flat[indices] = units
    return table
