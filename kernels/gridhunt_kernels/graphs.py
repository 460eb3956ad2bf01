"""A board as kernels read it. Many of their named tuples begin with the fields of a Graph."""

from functools import lru_cache
from typing import Any, NamedTuple

import numba
import numpy as np

from gridhunt_kernels.bits import random_below
from gridhunt_kernels.jit import Array, inline
from gridhunt_puzzles.boards import Board


class Graph(NamedTuple):
    around: Array  # each cell's neighbours in a row, padded with `board.size`, which is a cell off the board
    degree: Array
    touches: Array  # by pair of cells, with the one off the board last


@lru_cache(maxsize=4)
def graph_of(board: Board, least_width: int = 1) -> Graph:
    degree = np.array([len(near) for near in board.adjacency], np.int32)
    around = np.full((board.size, max(least_width, degree.max())), board.size, np.uint16)
    for cell, near in enumerate(board.adjacency):
        around[cell, : len(near)] = near
    touches = np.zeros((board.size + 1, board.size + 1), np.uint8)
    touches[np.arange(board.size)[:, None], around] = 1
    return Graph(around, degree, touches)


@numba.njit(inline="always")  # a helper that counts no references cannot return an array
def neighbours(graph: Any, cell: int) -> Array:
    return graph.around[cell, : graph.degree[cell]]


@inline
def random_neighbour(graph: Any, cell: int, rng: Array) -> int:
    return graph.around[cell, random_below(rng, graph.degree[cell])]


@inline
def flood(graph: Any, cells: Array, empty: float, cell: Any, scratch: Array) -> tuple[bool, int]:
    """Whether filling this cell parts its empty neighbours, and how many cells it reached from one of them.

    A cell is empty if its entry is at least `empty`. Of the scratch's two rows, the first is all 0 between calls.
    """
    seen, queue, apart, done, reached = scratch[0], scratch[1], -1, 0, 1
    for other in neighbours(graph, cell):
        if cells[other] >= empty:
            queue[0], apart = other, apart + 1
    seen[cell] = seen[queue[0]] = 1
    while apart > 0 and done < reached:
        for other in neighbours(graph, queue[done]):
            if cells[other] >= empty and not seen[other]:
                seen[other], queue[reached] = 1, other
                reached, apart = reached + 1, apart - graph.touches[cell, other]
        done += 1
    for other in queue[:reached]:
        seen[other] = 0
    seen[cell] = 0
    return apart > 0, reached
