"""The weights of the beam's ranking. A job varies them at random, and leans towards those that do well."""

from dataclasses import dataclass

import numpy as np

from gridhunt_kernels.bits import Array
from gridhunt_kernels.sums.beam.grid import BITS, PATTERN_BITS, BeamGrid
from gridhunt_puzzles.boards import Board

_MOST_LINKS = 12
_EMPTY, _LINKS, _FORKS = np.indices((PATTERN_BITS + 1, _MOST_LINKS + 1, 2))

# A cell multiplies the score most when it is filled among others that touch each other. That takes only a strip two
# cells wide, so the losses fade quickly as a cell gets more room.
GENERAL = 0.008 * _EMPTY - 0.5 / (1 + _LINKS) ** 2 - 0.3 / np.maximum(_EMPTY, 0.7) ** 2

# Corrections for king's neighbours, fitted by `scripts.fit_beam_weights`. They favour wavy and diagonal strips.
_KING = {
    (0, 0, 0): -0.069, (1, 0, 0): -0.022, (2, 0, 1): 0.099, (2, 1, 0): -0.001, (3, 0, 1): 0.022, (3, 1, 1): -0.096,
    (3, 2, 0): 0.011, (3, 3, 0): -0.03, (4, 0, 1): 0.067, (4, 1, 1): -0.105, (4, 2, 1): -0.111, (4, 3, 0): -0.005,
    (4, 3, 1): -0.034, (4, 4, 0): 0.059, (5, 2, 1): 0.087, (5, 3, 1): 0.016, (5, 4, 0): -0.04, (5, 4, 1): 0.084,
    (5, 5, 0): 0.044, (5, 6, 0): -0.022, (6, 4, 1): -0.102, (6, 5, 1): 0.005, (6, 6, 0): -0.033, (6, 7, 0): 0.033,
    (6, 8, 0): -0.013, (7, 8, 0): -0.055, (7, 10, 0): 0.041, (8, 12, 0): 0.048,
}  # fmt: skip

_SPREAD = np.where((_FORKS > 0) | (_EMPTY < 3), 0.04, 0.015)


@dataclass(frozen=True)
class Weights:
    """Its unit is the logarithm of the score."""

    cells: Array  # what an empty cell adds to a rank: by its empty neighbours, their links, and whether they fork
    fork: float  # the loss on taking a cell that may cut the empty cells in two
    second: float = 0.4  # the worth of the second largest sum on offer, as a share of the largest's

    @classmethod
    def for_board(cls, board: Board) -> "Weights":
        cells = GENERAL.copy()
        if board.lattice == "king":
            for pattern, correction in _KING.items():
                cells[pattern] += correction
        if board.lattice in (None, "tri", "knight"):
            return cls(cells, fork=0.0)  # it may have no path through all its cells, and looking for cuts is dear
        if board.lattice == "edge":  # with no triangles, every move looks like a fork
            return cls(cells, fork=0.01)
        return cls(cells, fork=1.5 if board.solid and not any(board.wraps) else 0.4)  # a fork may go round a hole

    def varied(self, rng: np.random.Generator, spread: float) -> "Weights":
        second, fork = np.exp(0.3 * spread * rng.normal(size=2)).tolist()
        cells = self.cells + spread * _SPREAD * rng.normal(size=_SPREAD.shape)
        return Weights(cells, self.fork * fork, self.second * second)

    def towards(self, other: "Weights") -> "Weights":
        return Weights(*((mine + vars(other)[name]) / 2 for name, mine in vars(self).items()))

    def bonus(self, grid: BeamGrid) -> Array:
        """`cells` by a cell's kind and pattern."""
        return self.cells[BITS.sum(1), np.minimum(grid.links, _MOST_LINKS), grid.forks]
