"""Boards as the arrays that kernels take, and copying in compiled code."""

import numpy as np

from gridhunt_kernels.bits import Array
from gridhunt_kernels.jit import inline
from gridhunt_puzzles.boards import Board


def neighbour_table(board: Board, least_width: int = 1) -> Array:
    """Each cell's neighbours in a row, padded with `board.size`, the index of a cell that is off the board."""
    table = np.full((board.size, max(least_width, *map(len, board.adjacency))), board.size, np.int32)
    for cell, around in enumerate(board.adjacency):
        table[cell, : len(around)] = around
    return table


def degrees(board: Board) -> Array:
    return np.array([len(around) for around in board.adjacency], np.int32)


@inline
def copy(target: Array, source: Array) -> None:
    """Into the start of the target. An assignment to a slice takes seconds to compile."""
    for i in range(len(source)):
        target[i] = source[i]
