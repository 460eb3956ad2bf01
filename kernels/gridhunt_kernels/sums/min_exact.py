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
from gridhunt_kernels.jit import helper, inline, kernel
from gridhunt_plans.tree_proof.intervals import Key
from gridhunt_plans.tree_proof.walk import TreeSolver, TreeTask
from gridhunt_puzzles.boards import Order
from gridhunt_puzzles.errors import InputError


class MinBoard(NamedTuple):
    edges: Array  # by ply: its two cells. Choice 0 leads from the first to the second, and choice 1 back
    degrees: Array
    most_sources: int  # cells that may come before all their neighbours
    early: bool  # the rule that a number too high, or a source too many, ends the branch at once


class MinStack(NamedTuple):
    """By ply: the state before its choice."""

    top: Array  # one number: the ply being chosen, or -1 when the search is over
    cursor: Array  # the next choice to try
    allowed: Array  # and by choice: how the prefix limits it
    sums: Array  # and by cell: the total of its earlier neighbours
    fans: Array  # and by cell: how many later neighbours it has
    sources: Array
    later: Array  # not by ply but by cell: those neighbours


class MinScratch(NamedTuple):
    reached: Array  # the cells downstream of a new edge, each after all that it leads to
    trail: Array  # the cells being explored
    explored: Array  # by cell: how many of its later neighbours
    seen: Array  # by cell: the last node that reached it
    node: Array  # one number


@kernel
def search(board: MinBoard, stack: MinStack, scratch: MinScratch, most: int, budget: int) -> tuple[int, bool]:
    """Visits up to `budget` nodes. Returns how many, and whether it stopped at a game."""
    return _search(board, stack, scratch, most, budget)


@helper
def _search(board: MinBoard, stack: MinStack, scratch: MinScratch, most: int, budget: int) -> tuple[int, bool]:
    ply, nodes, found = stack.top[0], 0, False
    while ply >= 0 and nodes < budget and not found:
        choice = stack.cursor[ply]
        if choice == 2:
            ply -= 1
            continue
        stack.cursor[ply] = choice + 1
        if not stack.allowed[ply, choice]:
            continue
        nodes += 1
        first, second = board.edges[ply, choice], board.edges[ply, 1 - choice]
        downstream = _list_downstream(stack, scratch, ply, second)
        if scratch.seen[first] == scratch.node[0]:  # a loop
            continue
        highest = _direct(board, stack, scratch, ply, first, second, downstream, most)
        fits = highest <= most and stack.sources[ply + 1] <= board.most_sources
        if ply + 1 == len(board.edges):
            found = fits
        elif fits or not board.early:
            ply += 1
            stack.cursor[ply] = 0
    stack.top[0] = ply
    return nodes, found


@inline
def _list_downstream(stack: MinStack, scratch: MinScratch, ply: int, start: int) -> int:
    """Fills `scratch.reached` from this cell, and returns how many there are."""
    scratch.node[0] += 1
    node, depth, count = scratch.node[0], 0, 0
    scratch.trail[0], scratch.seen[start], scratch.explored[start] = start, node, 0
    while depth >= 0:
        cell = scratch.trail[depth]
        if scratch.explored[cell] == stack.fans[ply, cell]:
            scratch.reached[count] = cell
            count, depth = count + 1, depth - 1
            continue
        other = stack.later[cell, scratch.explored[cell]]
        scratch.explored[cell] += 1
        if scratch.seen[other] != node:
            depth += 1
            scratch.trail[depth], scratch.seen[other], scratch.explored[other] = other, node, 0
    return count


@inline
def _direct(
    board: MinBoard, stack: MinStack, scratch: MinScratch, ply: int, first: int, second: int, downstream: int, most: int
) -> int:
    """Makes the next ply's state. Returns its highest sum. A number above `most` is passed on as most + 1."""
    before, sums, fans = stack.sums[ply], stack.sums[ply + 1], stack.fans[ply + 1]
    for cell in range(len(sums)):
        sums[cell] = before[cell]
    for cell in range(len(fans)):
        fans[cell] = stack.fans[ply, cell]
    stack.later[first, fans[first]] = second
    fans[first] += 1
    stack.sources[ply + 1] = stack.sources[ply] + (fans[first] == board.degrees[first])
    sums[second] += _number(sums[first], most)
    for index in range(downstream - 1, -1, -1):
        cell = scratch.reached[index]
        rise = _number(sums[cell], most) - _number(before[cell], most)
        for fan in range(fans[cell]):
            sums[stack.later[cell, fan]] += rise
    highest = 0
    for cell in range(len(sums)):
        highest = max(highest, sums[cell])
    return highest


@inline
def _number(total: int, most: int) -> int:
    return min(max(total, 1), most + 1)


_CALL_WORK = 40_000


class ExactSearch(TreeSolver):
    def __init__(self, task: TreeTask) -> None:
        super().__init__(task, MinTree(task))


class MinTree:
    def __init__(self, task: TreeTask) -> None:
        board = task.problem.board
        size, plies = board.size, len(board.edges)
        self._board = MinBoard(
            np.array(edge_order(board), np.int64).reshape(plies, 2),
            degrees(board),
            most_sources=1 if task.problem.rules_as(SumsRules).isolated is None else size,
            early="early" not in task.args.off,
        )
        self._stack = MinStack(
            top=np.zeros(1, np.int64),
            cursor=np.zeros(plies + 1, np.int64),
            allowed=np.ones((plies + 1, 2), np.bool_),
            sums=np.zeros((plies + 1, size), np.int64),
            fans=np.zeros((plies + 1, size), np.uint8),
            sources=np.zeros(plies + 1, np.int64),
            later=np.zeros((size, size), np.uint8),
        )
        self._scratch = MinScratch(*np.zeros((5, size), np.int64))
        self._least = clique_bound(task.problem)
        self._node_work = 40 + size // 2 + plies // 4
        self.nodes = self.work = 0

    def open(self, prefix: Key, limit: int) -> Order | None:
        stack = self._stack
        stack.allowed[:] = True
        stack.allowed[: len(prefix)] = np.array(prefix)[:, None] == (0, 1)
        stack.top[0] = stack.cursor[0] = 0
        if not len(self._board.edges):
            stack.top[0] = -1
            return (0,)
        return self._search(limit, len(prefix))

    def can_run(self) -> bool:
        return bool(self._untried().any())

    def run(self, limit: int, work: int) -> Order | None:
        return self._search(limit, 1 + work // self._node_work)

    def left(self) -> list[Key]:
        key = (self._stack.cursor - 1).tolist()
        return sorted((*key[:ply], choice) for ply, choice in np.argwhere(self._untried()).tolist())

    def _untried(self) -> Array:
        """By ply and choice."""
        plies = self._stack.top[0] + 1
        return self._stack.allowed[:plies] & (self._stack.cursor[:plies, None] <= (0, 1))

    def _search(self, limit: int, budget: int) -> Order | None:
        if limit > MAX_SUMS_AIM:
            raise InputError("the exact search cannot aim above 2^55")
        if limit <= self._least:
            self._stack.top[0] = -1
        nodes, found = search(self._board, self._stack, self._scratch, max(limit - 1, 0), budget)
        self.nodes += nodes
        self.work += nodes * self._node_work + _CALL_WORK
        return self._game() if found else None

    def _game(self) -> Order:
        sorter: TopologicalSorter[int] = TopologicalSorter()
        for edge, cursor in zip(self._board.edges.tolist(), self._stack.cursor.tolist(), strict=False):
            sorter.add(edge[2 - cursor], edge[cursor - 1])
        return tuple(sorter.static_order())
