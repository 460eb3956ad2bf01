"""The weights of the beam's ranking. A job varies them at random, and leans towards those that do well."""

from dataclasses import dataclass

import numpy as np

from gridhunt_kernels.bits import Array
from gridhunt_kernels.engines.sums_beam.terrain import BITS, WATCHED, BeamTerrain
from gridhunt_puzzles.boards import Board

_MOST_LINKS = 12
_EMPTY, _LINKS, _FORKS = np.indices((WATCHED + 1, _MOST_LINKS + 1, 2))

# A cell multiplies the score most when it is filled among others that touch each other. That takes only a strip two
# cells wide, so the losses fade quickly as a cell gets more room.
GENERAL = 0.008 * _EMPTY - 0.5 / (1 + _LINKS) ** 2 - 0.3 / np.maximum(_EMPTY, 0.7) ** 2

# Corrections for king's neighbours, fitted by `python -m benchmarks.fit_taste`. They favour wavy and diagonal strips.
_KING = {
    (2, 0, 1): 0.116, (2, 1, 0): 0.045, (3, 0, 1): 0.066, (3, 1, 1): -0.077, (3, 2, 0): 0.033, (3, 3, 0): -0.037,
    (4, 0, 1): -0.049, (4, 1, 1): -0.078, (4, 2, 1): -0.09, (4, 3, 1): -0.013, (4, 4, 0): 0.031, (5, 2, 1): 0.073,
    (5, 3, 1): -0.058, (5, 4, 0): -0.032, (5, 4, 1): 0.089, (5, 5, 0): 0.018, (5, 6, 0): -0.017, (6, 4, 1): -0.083,
    (6, 5, 1): -0.091, (6, 6, 0): -0.023, (6, 7, 0): 0.022, (6, 8, 0): -0.027, (7, 8, 0): -0.043, (7, 10, 0): 0.037,
    (8, 12, 0): 0.022,
}  # fmt: skip

_SPREAD = np.where((_FORKS > 0) | (_EMPTY < 3), 0.04, 0.015)


@dataclass(frozen=True)
class Taste:
    """Its unit is the logarithm of the score."""

    room: Array  # what an empty cell adds to a rank: by its empty neighbours, their links, and whether they fork
    second: float = 0.3  # the worth of the second largest sum on offer, as a share of the largest's
    fork: float = 0.5  # the loss on taking a cell that may cut the empty cells in two
    caution: float = 0.5  # when minimising: the share by which each empty neighbour is expected to raise a sum

    @classmethod
    def for_board(cls, board: Board) -> "Taste":
        room = GENERAL.copy()
        if board.neighbours == "king":
            for pattern, correction in _KING.items():
                room[pattern] += correction
        if board.neighbours == "edge":
            return cls(room, fork=0.01)
        return cls(room)

    def varied(self, rng: np.random.Generator, boldness: float) -> "Taste":
        second, fork, caution = np.exp(0.3 * boldness * rng.normal(size=3)).tolist()
        room = self.room + boldness * _SPREAD * rng.normal(size=_SPREAD.shape)
        return Taste(room, self.second * second, self.fork * fork, self.caution * caution)

    def towards(self, other: "Taste") -> "Taste":
        return Taste(*((mine + vars(other)[name]) / 2 for name, mine in vars(self).items()))

    def promise(self, terrain: BeamTerrain) -> Array:
        """`room` by a cell's kind and pattern."""
        return self.room[BITS.sum(1), np.minimum(terrain.links, _MOST_LINKS), terrain.forks]
