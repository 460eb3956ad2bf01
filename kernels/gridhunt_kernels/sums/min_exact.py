"""The depth-first search for the minimising forms: a game whose numbers are all at most `most`.

A game's numbers depend only on which cell of each edge comes first. So the search directs the edges one by one, never
closing a loop, and works out the numbers over the edges directed so far. Another edge can only raise them.
A game's key is the direction, 0 or 1, of each edge in `edge_order`. docs/proofs/minimising.md has the arguments.
"""

from graphlib import TopologicalSorter
from typing import NamedTuple

import numpy as np

from gridhunt_families.sums.min_proof.tree import MAX_SUMS_AIM, clique_bound, edge_order
from gridhunt_families.sums.rules import SumsRules
from gridhunt_kernels.arrays import degrees
from gridhunt_kernels.bits import Array
from gridhunt_kernels.cells import Cells, no_cells
from gridhunt_kernels.depth_first import Stack, StackTree, descend, expand, only
from gridhunt_kernels.jit import bare_kernel, inline
from gridhunt_plans.tree_proof.intervals import Key
from gridhunt_plans.tree_proof.walk import TreeSolver, TreeTask
from gridhunt_puzzles.boards import Order
from gridhunt_puzzles.errors import InputError


class Directions(NamedTuple):
    edges: Array  # by ply: its two cells. Choice 0 leads from the first to the second, and choice 1 back
    degrees: Array
    most_sources: int  # cells that may come before all their neighbours
    early: bool  # the rule that a number too high, or a source too many, ends the branch at once
    sums: Array  # by ply, before its choice, and by cell: the total of its earlier neighbours
    fans: Array  # likewise: how many later neighbours it has
    sources: Array  # by ply
    later: Array  # by cell: those neighbours
    reached: Array  # the cells downstream of a new edge, each after all that it leads to
    trail: Array  # the cells being explored
    explored: Array  # by cell: how many of its later neighbours
    seen: Array  # by cell: the last node that reached it
    node: Array  # one number


@bare_kernel
def search(state: Directions, stack: Stack, most: int, budget: int) -> tuple[int, bool]:
    return descend(state, stack, most, budget)


@expand.register
def _expand(state: Directions, ply: int, choice: int, most: int) -> tuple[Cells, bool]:
    first, second = state.edges[ply, choice], state.edges[ply, 1 - choice]
    downstream = _list_downstream(state, ply, second)
    if state.seen[first] == state.node[0]:  # a loop
        return no_cells(), False
    fits = _direct(state, ply, first, second, downstream, most) <= most and state.sources[ply + 1] <= state.most_sources
    if ply + 1 == len(state.edges):
        return no_cells(), fits
    return only(0) | only(1) if fits or not state.early else no_cells(), False


@inline
def _list_downstream(state: Directions, ply: int, start: int) -> int:
    """Fills `state.reached` from this cell, and returns how many there are."""
    state.node[0] += 1
    node, depth, count = state.node[0], 0, 0
    state.trail[0], state.seen[start], state.explored[start] = start, node, 0
    while depth >= 0:
        cell = state.trail[depth]
        if state.explored[cell] == state.fans[ply, cell]:
            state.reached[count] = cell
            count, depth = count + 1, depth - 1
            continue
        other = state.later[cell, state.explored[cell]]
        state.explored[cell] += 1
        if state.seen[other] != node:
            depth += 1
            state.trail[depth], state.seen[other], state.explored[other] = other, node, 0
    return count


@inline
def _direct(state: Directions, ply: int, first: int, second: int, downstream: int, most: int) -> int:
    """Makes the next ply's state. Returns its highest sum. A number above `most` is passed on as most + 1."""
    before, sums, fans = state.sums[ply], state.sums[ply + 1], state.fans[ply + 1]
    for cell in range(len(sums)):
        sums[cell] = before[cell]
    for cell in range(len(fans)):
        fans[cell] = state.fans[ply, cell]
    state.later[first, fans[first]] = second
    fans[first] += 1
    state.sources[ply + 1] = state.sources[ply] + (fans[first] == state.degrees[first])
    sums[second] += _number(sums[first], most)
    for index in range(downstream - 1, -1, -1):
        cell = state.reached[index]
        rise = _number(sums[cell], most) - _number(before[cell], most)
        for fan in range(fans[cell]):
            sums[state.later[cell, fan]] += rise
    highest = 0
    for cell in range(len(sums)):
        highest = max(highest, sums[cell])
    return highest


@inline
def _number(total: int, most: int) -> int:
    return min(max(total, 1), most + 1)


class ExactSearch(TreeSolver):
    def __init__(self, task: TreeTask) -> None:
        super().__init__(task, _MinTree(task))


class _MinTree(StackTree):
    def __init__(self, task: TreeTask) -> None:
        board, self._least = task.problem.board, clique_bound(task.problem)
        size, plies, self._edges = board.size, len(board.edges), edge_order(board)
        super().__init__(plies, first_choices=2, node_work=40 + size // 2 + plies // 4)
        self._state = Directions(
            np.array(self._edges, np.int64).reshape(plies, 2),
            degrees(board),
            most_sources=1 if task.problem.rules_as(SumsRules).isolated is None else size,
            early="early" not in task.args.off,
            sums=np.zeros((plies + 1, size), np.int64),
            fans=np.zeros((plies + 1, size), np.uint8),
            sources=np.zeros(plies + 1, np.int64),
            later=np.zeros((size, size), np.uint8),
            **{name: np.zeros(size, np.int64) for name in ("reached", "trail", "explored", "seen", "node")},
        )

    def open(self, prefix: Key, limit: int) -> Order | None:
        return super().open(prefix, limit) if self._edges else (0,)

    def _visit(self, limit: int, budget: int) -> tuple[int, bool]:
        if limit > MAX_SUMS_AIM:
            raise InputError("the exact search cannot aim above 2^55")
        if limit <= self._least:
            self._stack.top[0] = -1
        return search(self._state, self._stack, max(limit - 1, 0), budget)

    def _game(self, chosen: list[int]) -> Order:
        sorter: TopologicalSorter[int] = TopologicalSorter()
        for edge, choice in zip(self._edges, chosen, strict=True):
            sorter.add(edge[1 - choice], edge[choice])
        return tuple(sorter.static_order())
