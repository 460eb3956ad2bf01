"""What a maximising and a minimising job share: the problem as the arrays that their kernels read."""

from typing import NamedTuple

import numpy as np

from gridhunt_families.sums.rules import SumsRules
from gridhunt_kernels.arrays import degrees, neighbour_table
from gridhunt_kernels.bits import Array, random_below, random_state
from gridhunt_kernels.jit import inline, kernel
from gridhunt_kernels.sums.record_search import RecordSearch
from gridhunt_plans.protocol import Task
from gridhunt_plans.search_args import SearchArgs
from gridhunt_puzzles.boards import Board

BLOCK = 8  # neighbours summed without a loop


class SumsLayout(NamedTuple):
    """Cell number `size` is off the board. It holds 0 and touches every cell."""

    size: int
    fixed: int  # the length of the prefix, which no move may change
    second_seed: bool  # whether the second move is free, and may write a second 1
    damping: float  # a factor on every sum; 1 for the true game
    near: Array  # each cell's first BLOCK neighbours, padded, in one flat array
    around: Array  # each cell's neighbours in a row
    degree: Array
    touches: Array  # by pair of cells
    isolated: Array  # by position: what a cell gets there if its filled neighbours sum to 0


def lay_out(rules: SumsRules, board: Board, fixed: int) -> SumsLayout:
    around = neighbour_table(board, BLOCK).astype(np.uint16)
    touches = np.zeros((board.size + 1, board.size + 1), np.float32)
    touches[np.arange(board.size)[:, None], around] = 1
    touches[-1, :] = touches[:, -1] = 1
    isolated = np.full(board.size, float(rules.isolated or 0))
    isolated[: rules.seeds] = 1
    second_seed = bool(fixed < 2 < board.size and isolated[1])
    near = around[:, :BLOCK].flatten()
    return SumsLayout(board.size, fixed, second_seed, 1.0, near, around, degrees(board), touches, isolated)


@inline
def neighbour(layout: SumsLayout, cell: int, index: int) -> int:
    return layout.near[np.uint64(np.int64(cell) * BLOCK + index)]


@inline
def sum_around(layout: SumsLayout, values: Array, cell: int) -> float:
    total = (
        (values[neighbour(layout, cell, 0)] + values[neighbour(layout, cell, 1)])
        + (values[neighbour(layout, cell, 2)] + values[neighbour(layout, cell, 3)])
    ) + (
        (values[neighbour(layout, cell, 4)] + values[neighbour(layout, cell, 5)])
        + (values[neighbour(layout, cell, 6)] + values[neighbour(layout, cell, 7)])
    )
    for index in range(BLOCK, layout.degree[cell]):
        total += values[layout.around[cell, index]]
    return total


@kernel
def random_order(layout: SumsLayout, order: Array, filled: Array, rng: Array) -> None:
    """Completes the prefix in `order` by a random depth-first walk, which is legal in every Sums puzzle."""
    for cell in range(layout.size):
        filled[cell] = False
    if layout.fixed == 0:
        order[0] = random_below(rng, layout.size)
    begun = max(layout.fixed, 1)
    for position in range(begun):
        filled[order[position]] = True
    for position in range(begun, layout.size):
        back, choices = position, 0
        while choices == 0:
            back -= 1
            for index in range(layout.degree[order[back]]):
                cell = layout.around[order[back], index]
                if not filled[cell]:
                    choices += 1
                    if random_below(rng, choices) == 0:
                        order[position] = cell
        filled[order[position]] = True


SLICE = 0.05  # the most effort that one call of a kernel is given


class Job(RecordSearch):
    def __init__(self, task: Task[SearchArgs]) -> None:
        super().__init__(task)
        self.layout, self.state = lay_out(self.rules, self.board, len(self.prefix)), random_state(task.args.seed)
        # How much dearer a cell is to compute than on square paper, for a cell met along a random edge.
        self.cell_cost = max(1.0, float((self.layout.degree**2.0).sum() / max(1, self.layout.degree.sum()) / BLOCK))

    def between(self, low: float, high: float) -> float:
        """A random number whose logarithm is uniform."""
        return float(low * (high / low) ** self.random.random())
