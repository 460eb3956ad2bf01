"""A board as the arrays that the beam reads, and the weights of its ranking."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gridhunt_kernels.graphs import graph_of
from gridhunt_kernels.jit import Array
from gridhunt_puzzles.boards import Board

PATTERN_BITS = 8  # a cell's pattern has a bit for each of this many neighbours, set while it is empty
BITS = np.arange(2**PATTERN_BITS)[:, None] >> np.arange(PATTERN_BITS) & 1  # by pattern


class BeamGrid(NamedTuple):
    around: Array
    degree: Array
    touches: Array
    bit: Array  # like `around`: the cell's bit in that neighbour's pattern, or 0
    kind: Array  # by cell: its row in the two tables below, which depends on how its neighbours touch
    forks: Array  # by kind and pattern: whether the empty neighbours fall into several groups
    links: Array  # by kind and pattern: the edges between empty neighbours
    key: Array  # a random word for each cell


@lru_cache(maxsize=4)
def beam_grid(board: Board) -> BeamGrid:
    around, degree, touches = graph_of(board)
    bit, shapes = np.zeros(around.shape, np.uint8), []
    for cell, near in enumerate(board.adjacency):
        watched = near[:PATTERN_BITS]
        for index, other in enumerate(watched):
            bit[other, board.adjacency[other].index(cell)] = 1 << index
        shapes.append(tuple((i, j) for i, a in enumerate(watched) for j in range(i) if touches[a, watched[j]]))
    kinds = {shape: kind for kind, shape in enumerate(dict.fromkeys(shapes))}
    forks, links = map(np.array, zip(*map(_patterns, kinds), strict=True))
    kind = np.array([kinds[shape] for shape in shapes], np.uint16)
    key = np.random.default_rng(0).integers(0, 2**64, board.size, np.uint64)
    return BeamGrid(around, degree, touches, bit, kind, forks, links, key)


def _patterns(edges: tuple[tuple[int, int], ...]) -> tuple[Array, Array]:
    """For each set of a cell's neighbours, given the edges among them: whether it is in pieces, and its edges."""
    joined = np.zeros((PATTERN_BITS, PATTERN_BITS), np.int64)
    for a, b in edges:
        joined[a, b] = joined[b, a] = 1
    reached = BITS * (BITS.cumsum(1) == 1)
    for _ in range(PATTERN_BITS - 1):
        reached = reached | BITS * (reached @ joined > 0)
    return (reached != BITS).any(1).astype(np.uint8), ((BITS @ joined) * BITS).sum(1) // 2


@lru_cache(maxsize=4)
def _two_steps(board: Board) -> Array:
    """For each cell, a row of those within two steps of it, padded with the cell off the board."""
    near = graph_of(board).touches[:-1, :-1] + np.eye(board.size, dtype=np.float32)
    within = near @ near > 0
    cells = np.sort(np.where(within, np.arange(board.size), board.size), axis=1)
    return cells[:, : within.sum(1).max()].astype(np.uint16)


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


class Ranking(NamedTuple):
    bonus: Array  # by a cell's kind and pattern
    second: float
    fork: float  # 0 if the empty cells may fall apart freely
    remembered: int  # children merge if they share their filled cells and this many last moves, from 1 to 4
    moves: Array  # by latest cell: a row of cells to try
    second_moves: Array  # the same, for the second move of a game
    lookahead: Array  # by cell: a row of cells whose pending sums count in its rank


class Weights(NamedTuple):
    """A job varies them at random, and leans towards those that do well. Their unit is the logarithm of the score."""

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
        has_hole = not board.kind.solid or any(board.kind.wraps)  # which a fork may go round
        return cls(cells, fork=0.4 if has_hole else 1.5)

    def varied(self, rng: np.random.Generator, spread: float) -> "Weights":
        second, fork = np.exp(0.3 * spread * rng.normal(size=2)).tolist()
        cells = self.cells + spread * _SPREAD * rng.normal(size=_SPREAD.shape)
        return Weights(cells, self.fork * fork, self.second * second)

    def towards(self, other: "Weights") -> "Weights":
        return Weights((self.cells + other.cells) / 2, (self.fork + other.fork) / 2, (self.second + other.second) / 2)

    def ranking(self, board: Board, remembered: int, any_cell: bool) -> Ranking:
        """Unless it tries `any_cell`, a game follows a path from its second move, while it can."""
        grid, further = beam_grid(board), _two_steps(board)
        bonus = self.cells[BITS.sum(1), np.minimum(grid.links, _MOST_LINKS), grid.forks]
        if any_cell:
            anywhere = np.tile(np.arange(board.size, dtype=np.uint16), (board.size, 1))
            return Ranking(bonus * 0.1, self.second, 0.0, remembered, anywhere, anywhere, anywhere)
        # Without triangles, what a cell gains from earlier ones shows only two moves ahead.
        lookahead = further if board.lattice in ("edge", "tri", "knight") else grid.around
        return Ranking(bonus, self.second, self.fork, remembered, grid.around, further, lookahead)
