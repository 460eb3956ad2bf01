"""A board as the arrays that the beam reads."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from gridhunt_kernels.arrays import degrees, neighbour_table
from gridhunt_kernels.bits import Array
from gridhunt_puzzles.boards import Board

Unsigned = int | np.unsignedinteger[Any]  # numba does not check an unsigned index for being negative

PATTERN_BITS = 8  # a cell's pattern has a bit for each of this many neighbours, set while it is empty
BITS = np.arange(2**PATTERN_BITS)[:, None] >> np.arange(PATTERN_BITS) & 1  # by pattern


class BeamGrid(NamedTuple):
    around: Array  # each cell's neighbours in a row, padded with the cell off the board
    degree: Array
    touches: Array  # by pair of cells
    bit: Array  # like `around`: the cell's bit in that neighbour's pattern, or 0
    kind: Array  # by cell: its row in the two tables below, which depends on how its neighbours touch
    forks: Array  # by kind and pattern: whether the empty neighbours fall into several groups
    links: Array  # by kind and pattern: the edges between empty neighbours
    key: Array  # a random word for each cell


@lru_cache(maxsize=4)
def beam_grid(board: Board) -> BeamGrid:
    around = neighbour_table(board).astype(np.uint16)
    touches = np.zeros((board.size, board.size + 1), np.uint8)
    touches[np.arange(board.size)[:, None], around] = 1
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
    return BeamGrid(around, degrees(board), touches, bit, kind, forks, links, key)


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
def two_steps(board: Board) -> Array:
    """For each cell, a row of those within two steps of it, padded with the cell off the board."""
    near = beam_grid(board).touches[:, :-1] + np.eye(board.size, dtype=np.float32)
    within = near @ near > 0
    cells = np.sort(np.where(within, np.arange(board.size), board.size), axis=1)
    return cells[:, : within.sum(1).max()].astype(np.uint16)


def anywhere(board: Board) -> Array:
    """For each cell, a row of all the cells."""
    return np.tile(np.arange(board.size, dtype=np.uint16), (board.size, 1))
