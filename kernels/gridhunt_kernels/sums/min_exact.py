"""The depth-first search for the minimising forms: a game whose numbers are all at most `most`.

A game's numbers depend only on which cell of each edge comes first. So the search directs the edges one by one, never
closing a loop, and works out the numbers over the edges directed so far. Another edge can only raise them.
A game's key is the direction, 0 or 1, of each edge in `edge_order`. docs/proofs/minimising.md has the arguments.
"""

from typing import NamedTuple

import numpy as np

from gridhunt_families.sums.min_proof.tree import MAX_SUMS_AIM, clique_bound, edge_order
from gridhunt_families.sums.rules import SumsRules
from gridhunt_kernels.cells import Cells, count, has_cells, load, no_cells, store
from gridhunt_kernels.depth_first import StackTree, expand, only
from gridhunt_kernels.jit import Array, copy
from gridhunt_plans.tree_proof.intervals import Key
from gridhunt_plans.tree_proof.walk import TreeSolver, TreeTask
from gridhunt_puzzles.boards import Order
from gridhunt_puzzles.errors import InputError


class Directions(NamedTuple):
    edges: Array  # by ply: its two cells. Choice 0 leads from the first to the second, and choice 1 back
    last_plies: Array  # by cell: that of its last edge
    most_sources: int  # cells that may come before all their neighbours
    early: bool  # the rule that a number too high, or a source too many, ends the branch at once

    # By ply: the state before its choice.
    sources: Array
    order: Array  # the cells, each after all that lead to it
    earlier: Array  # sets, by cell: the neighbours that lead to it
    numbers: Array  # by cell. A number above `most` is held as most + 1


@expand.register
def _expand(state: Directions, ply: int, choice: int, most: int) -> tuple[Cells, bool]:
    first, second = state.edges[ply, choice], state.edges[ply, 1 - choice]
    earlier, numbers, downstream, highest = state.earlier[ply + 1], state.numbers[ply + 1], only(second), 0
    copy(earlier, state.earlier[ply])
    copy(numbers, state.numbers[ply])
    store(earlier, second, load(earlier, second) | only(first))
    for cell in state.order[ply]:
        if cell == second or has_cells(load(earlier, cell) & downstream):
            downstream, total = downstream | only(cell), 0
            for other in load(earlier, cell):
                total += numbers[other]
            numbers[cell] = min(total, most + 1)
        highest = max(highest, numbers[cell])
    is_source = state.last_plies[first] == ply and not has_cells(load(earlier, first))
    state.sources[ply + 1] = state.sources[ply] + is_source
    fits = highest <= most and state.sources[ply + 1] <= state.most_sources
    if first in downstream or (state.early and not fits):  # if `first` is downstream, the edge closes a loop
        return no_cells(), False
    front, back = 0, len(numbers) - count(downstream)
    for cell in state.order[ply]:  # the cells downstream go last, and so come after `first`
        is_last = cell in downstream
        state.order[ply + 1, back if is_last else front] = cell
        front, back = front + 1 - is_last, back + is_last
    return (no_cells(), fits) if ply + 1 == len(state.edges) else (only(0) | only(1), False)


class ExactSearch(TreeSolver):
    def __init__(self, task: TreeTask) -> None:
        super().__init__(task, _MinTree(task))


class _MinTree(StackTree):
    def __init__(self, task: TreeTask) -> None:
        board, self._least = task.problem.board, clique_bound(task.problem)
        size, plies, edges = board.size, len(board.edges), np.array(edge_order(board), np.int64).reshape(-1, 2)
        super().__init__(plies, first_choices=2, node_work=40 + size // 2 + plies // 4)
        self._state = Directions(
            edges,
            last_plies=np.array([np.nonzero(edges == cell)[0].max(initial=0) for cell in range(size)]),
            most_sources=1 if task.problem.rules_as(SumsRules).isolated is None else size,
            early="early" not in task.args.off,
            sources=np.zeros(plies + 1, np.int64),
            order=np.tile(np.arange(size, dtype=np.uint8), (plies + 1, 1)),
            earlier=np.zeros((plies + 1, 2 * size), np.uint64),
            numbers=np.ones((plies + 1, size), np.int64),
        )

    def open(self, prefix: Key, limit: int) -> Order | None:
        return super().open(prefix, limit) if len(self._state.edges) else (0,)

    def _aim(self, limit: int) -> int | None:
        if limit > MAX_SUMS_AIM:
            raise InputError("the exact search cannot aim above 2^55")
        return limit - 1 if limit > self._least else None

    def _game(self, chosen: list[int]) -> Order:
        return tuple(self._state.order[-1].tolist())
