"""What a partial layout is worth, by two fitted tables: its weight so far, and a forecast of what the rest will add.

The logarithm of a layout's score is nearly a sum of weights, over its runs of one, two and three linked pieces.
"""

import json
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gridhunt_kernels.jit import Array, inline
from gridhunt_kernels.sums.layout.pieces import BACK, FITS, IMAGES, PIECES, SYMMETRIES

WEIGHTS_FILE = Path(__file__).with_name("weights.json")  # written by `scripts.fit_layout_weights`
FORECAST_FILE = Path(__file__).with_name("forecast.json")  # written by `scripts.fit_layout_forecast`
GROWTH = 0.555  # for each cell, taken out of the weights so that partial layouts can be compared

Run = tuple[int, ...]  # a piece, then the direction and the number of each next piece

_UNSEEN = {1: -0.6, 3: -0.05, 5: -0.02}  # the weights of runs that the fit never met, by length
_IMAGES = IMAGES.tolist()
_TURNED = [[((-way if flipped else way) + 2 * turns) % 8 for way in range(8)] for turns, flipped in SYMMETRIES]


class Weights(NamedTuple):
    piece: Array
    joining: Array  # by direction and pieces a, b, c: c joins b, whose other link is to a, or to 0 if that is unknown
    between: Array  # by pieces a, c, b: b joins both a and c, and the direction from a is the lower


@cache
def name(run: Run) -> str:
    """The same for a run's images, and for the run backwards."""
    backwards = tuple(item ^ BACK if index % 2 else item for index, item in enumerate(reversed(run)))
    images = (
        [tables[index % 2][item] for index, item in enumerate(either)]
        for tables in zip(_IMAGES, _TURNED, strict=True)
        for either in (run, backwards)
    )
    return " ".join(map(str, min(images)))


def _linked(piece: int) -> Iterator[tuple[int, int]]:
    for direction in PIECES[piece].links:
        yield from ((direction, other) for other in np.flatnonzero(FITS[direction, piece]).tolist())


def tabulate(fitted: Mapping[str, float]) -> Weights:
    def weight(*run: int) -> float:
        return fitted.get(name(run), _UNSEEN[len(run)])

    count = len(PIECES)
    piece, joining, between = (np.zeros(shape, np.float32) for shape in (count, (BACK, *[count] * 3), [count] * 3))
    for middle in range(1, count):
        piece[middle] = weight(middle)
        for onward, last in _linked(middle):
            if onward < BACK:
                joining[onward, :, middle, last] += weight(middle, onward, last)
            for back, first in _linked(middle):
                if back != onward < BACK:
                    joining[onward, first, middle, last] += weight(first, back ^ BACK, middle, onward, last)
                elif BACK <= back < onward:
                    between[first, last, middle] = weight(first, back ^ BACK, middle, onward, last)
    return Weights(piece, joining, between)


@cache
def shipped_weights() -> Weights:
    return tabulate(json.loads(WEIGHTS_FILE.read_text()))


# The forecast is a sum over a frontier's last row of places. Each place's term depends on its piece, on the last piece
# to its left and the gap since that, and on how near the bottom edge it lies.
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


@cache
def shipped_forecast() -> Array:
    """The file lists the indices of the terms that are not neutral, and their units."""
    table, (indices, units) = np.full(SHAPE, NEUTRAL, np.uint8), json.loads(FORECAST_FILE.read_text())
    table.flat[indices] = units
    return table
