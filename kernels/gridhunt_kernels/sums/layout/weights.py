"""What a layout is worth: the logarithm of its score is nearly a sum over runs of one, two and three linked pieces."""

import json
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gridhunt_kernels.bits import Array
from gridhunt_kernels.sums.layout.pieces import BACK, FITS, IMAGES, PIECES, SYMMETRIES

FILE = Path(__file__).with_name("weights.json")  # written by `scripts.fit_layout_weights`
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
    return tabulate(json.loads(FILE.read_text()))
