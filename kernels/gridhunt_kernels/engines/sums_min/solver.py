"""The tree of all games in their standard order, for a job to walk. A game's key is that order."""

import numpy as np

from gridhunt_kernels.arrays import degrees, neighbour_table
from gridhunt_kernels.engines.sums_min.search import AWAKE, MinBoard, MinScratch, MinStack, search
from gridhunt_plans.protocol import Task
from gridhunt_plans.tree_proof.families import MAX_SUMS_AIM, least_images
from gridhunt_plans.tree_proof.intervals import Key
from gridhunt_plans.tree_proof.walk import TreeSolver
from gridhunt_puzzles.boards import Order
from gridhunt_puzzles.errors import InputError

RULES = ("floors", "peeling", "symmetry")

_CALL_WORK = 40_000


class ExactSearch(TreeSolver):
    def __init__(self, task: Task) -> None:
        super().__init__(task, MinTree(task))


class MinTree:
    def __init__(self, task: Task) -> None:
        board, off = task.problem.board, task.args.get("off", ())
        self._size = size = board.size
        self._board = MinBoard(
            neighbour_table(board),
            degrees(board),
            np.array(range(size) if "symmetry" in off else least_images(board)),
            connected=task.problem.rules.name == "sums-min-connected",
            floors="floors" not in off,
            peeling="peeling" not in off,
        )
        forced, cursor = np.zeros((2, size), np.int64)
        pending, status = np.zeros((2, size + 1, size), np.int64)
        self._stack = MinStack(np.zeros(1, np.int64), forced, cursor, pending, status)
        self._scratch = MinScratch(*np.zeros((3, size), np.int64))
        self._node_work = 3 * size + 2 * len(board.edges)
        self.nodes = self.work = 0

    def open(self, prefix: Key, limit: int) -> Order | None:
        stack = self._stack
        stack.forced[:] = -1
        stack.forced[: len(prefix)] = prefix
        stack.top[0] = stack.cursor[0] = 0
        return self._search(limit, len(prefix))

    def can_run(self) -> bool:
        return bool(self._untried().any())

    def run(self, limit: int, work: int) -> Order | None:
        return self._search(limit, 1 + work // self._node_work)

    def left(self) -> list[Key]:
        order = (self._stack.cursor - 1).tolist()
        return sorted((*order[:ply], cell) for ply, cell in np.argwhere(self._untried()).tolist())

    def _untried(self) -> np.ndarray:
        """By ply and cell."""
        stack, cells, plies = self._stack, np.arange(self._size), self._stack.top[0] + 1
        return (
            (stack.status[:plies] == AWAKE) & (cells >= stack.cursor[:plies, None]) & (stack.forced[:plies, None] < 0)
        )

    def _search(self, limit: int, budget: int) -> Order | None:
        if limit > MAX_SUMS_AIM:
            raise InputError("the exact search cannot aim above 2^55")
        if limit <= 1:  # every game has a 1
            self._stack.top[0] = -1
        nodes, found = search(self._board, self._stack, self._scratch, max(limit - 1, 0), budget)
        self.nodes += nodes
        self.work += nodes * self._node_work + _CALL_WORK
        return tuple((self._stack.cursor - 1).tolist()) if found else None
