"""The problem as the arrays that both annealers read."""

from typing import NamedTuple

import numpy as np

from gridhunt_kernels.graphs import graph_of
from gridhunt_kernels.jit import Array, inline
from gridhunt_kernels.sums.record_search import SumsSearch

BLOCK = 8  # neighbours summed without a loop
CALL, SLICE = 5e-5, 0.05  # the effort of calling a kernel, and the most that one call is given


class SumsLayout(NamedTuple):
    """Cell number `size` is off the board. It holds 0 and touches every cell."""

    around: Array
    degree: Array
    touches: Array
    near: Array  # each cell's first BLOCK neighbours, padded, in one flat array
    isolated: Array
    size: int
    fixed: int  # the length of the prefix, which no move may change
    second_seed: bool  # whether the second move is free, and may write a second 1
    cell_cost: float  # how much dearer a cell is to compute than on square paper, if it is met along a random edge
    damping: float = 1.0  # a factor on every sum; 1 for the true game


def lay_out(job: SumsSearch) -> SumsLayout:
    (around, degree, touches), size, fixed = graph_of(job.board, BLOCK), job.board.size, len(job.prefix)
    touches, near = touches.astype(np.float32), around[:, :BLOCK].flatten()
    touches[-1, :] = touches[:, -1] = 1
    second_seed, cost = bool(fixed < 2 < size and job.isolated[1]), (degree**2.0).sum() / max(1, degree.sum()) / BLOCK
    return SumsLayout(around, degree, touches, near, job.isolated, size, fixed, second_seed, max(1.0, float(cost)))


@inline
def neighbour(layout: SumsLayout, cell: int, index: int) -> int:
    return layout.near[np.uint64(np.int64(cell) * BLOCK + index)]


@inline
def _sum_of_two(layout: SumsLayout, values: Array, cell: int, index: int) -> float:
    return values[neighbour(layout, cell, index)] + values[neighbour(layout, cell, index + 1)]


@inline
def sum_around(layout: SumsLayout, values: Array, cell: int) -> float:
    """In pairs, so that the additions overlap."""
    total = _sum_of_two(layout, values, cell, 0) + _sum_of_two(layout, values, cell, 2)
    total += _sum_of_two(layout, values, cell, 4) + _sum_of_two(layout, values, cell, 6)
    for index in range(BLOCK, layout.degree[cell]):
        total += values[layout.around[cell, index]]
    return total
