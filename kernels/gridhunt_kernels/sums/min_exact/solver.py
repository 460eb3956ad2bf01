"""The tree of all games, for a job to walk. A game's key is the direction, 0 or 1, of each edge in `edge_order`."""

from graphlib import TopologicalSorter

import numpy as np

from gridhunt_families.sums.min_proof.tree import MAX_SUMS_AIM, clique_bound, edge_order
from gridhunt_families.sums.rules import SumsRules
from gridhunt_kernels.arrays import degrees
from gridhunt_kernels.bits import Array
from gridhunt_kernels.sums.min_exact.search import MinBoard, MinScratch, MinStack, search
from gridhunt_plans.tree_proof.intervals import Key
from gridhunt_plans.tree_proof.walk import TreeSolver, TreeTask
from gridhunt_puzzles.boards import Order
from gridhunt_puzzles.errors import InputError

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
