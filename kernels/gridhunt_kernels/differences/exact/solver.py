"""The tree of all paths, in each order of choices, for a job to walk."""

from functools import partial
from typing import Any

import numpy as np

from gridhunt_families.differences.family import NAMED_EMPTY
from gridhunt_families.differences.paths import finished, rings
from gridhunt_kernels.cells import pack
from gridhunt_kernels.depth_first import CALL_WORK, EVERY, StackTree
from gridhunt_kernels.differences.exact.cases import Cases, need, touching, worths
from gridhunt_kernels.differences.exact.ends import FromEnds
from gridhunt_kernels.differences.exact.listing import FromStart
from gridhunt_kernels.differences.exact.middle import FromMiddle
from gridhunt_kernels.differences.exact.state import PathRules
from gridhunt_plans.tree_proof.intervals import Key
from gridhunt_plans.tree_proof.walk import TreeSolver, TreeTask
from gridhunt_puzzles.boards import Order

_CASE_WORK = 400_000


class ExactSearch(TreeSolver):
    def __init__(self, task: TreeTask) -> None:
        super().__init__(task, _EveryGame(task) if task.args.order == "start" else _ByCases(task))


class _EveryGame(StackTree):
    """A game's key is its cells in order."""

    def __init__(self, task: TreeTask) -> None:
        self._problem, board = task.problem, task.problem.board
        super().__init__(board.size, first_choices=board.size, node_work=10)
        filled, (credit, numbers) = np.zeros_like(self._stack.untried), np.zeros((2, board.size + 1), np.int64)
        self._state = FromStart(pack(touching(board)), worths(task.problem), filled, credit, numbers)

    def _aim(self, limit: int) -> int:
        return need(self._problem, limit)


class _ByCases(StackTree):
    """A path's key is its case, and then its cells in the order that they are chosen."""

    def __init__(self, task: TreeTask) -> None:
        self._problem, self._board, self._cases = task.problem, task.problem.board, Cases(task.problem, task.args)
        self._key: Key = ()  # of the case that the stack is for
        self._above: list[Key] = []  # what is left, if the prefix opened stopped short of a case
        size, touches, from_middle = self._board.size, touching(self._board), task.args.order == "middle"
        offsets = np.array(sorted({b - a for a, b in self._board.edges}), np.int64)
        super().__init__(size, first_choices=0, node_work=20 + 25 * len(offsets))
        around = rings(self._board) if from_middle and "sides" not in task.args.off else None
        turn = np.zeros((size if around else 0, size), np.int8)
        for cell, others in enumerate(around or ()):
            turn[cell, list(others)] = range(len(others))
        edges = np.array([np.pad(touches.diagonal(offset), (0, offset)) for offset in offsets]).reshape(-1, size)
        kind: Any = FromMiddle if from_middle else FromEnds
        self._paths_of = partial(
            kind,
            rules=PathRules(*(rule not in task.args.off for rule in PathRules._fields)),
            around=pack(touches),
            offsets=offsets,
            turn=turn,
            chosen=self._stack.chosen,
            usable=np.tile(pack(edges), (size + 1, 1)),
            caps=np.full((size + 1, 2), EVERY, np.uint64),
            open_edges=np.zeros((size + 1, 2, 2), np.int64),
            **{name: np.zeros((size + 1, 2), np.uint64) for name in ("free", "filled")},
            **{name: np.zeros(size + 1, np.int64) for name in ("numbers", "plies", "credit", "cut", "cuts", "doubled")},
        )

    def open(self, prefix: Key, limit: int) -> Order | None:
        depth = 1 + (prefix[0] if prefix and prefix[0] <= NAMED_EMPTY else 0)  # the items that name its case
        key = prefix[:depth]
        self.work += CALL_WORK
        self._above, self._stack.top[0] = [], -1
        if self._board.size == 1:
            return (0,)
        if not self._cases.may_beat(key, limit):
            return None
        if len(key) < depth:
            self._above = self._cases.children(key, limit)
            return None
        if key != self._key:
            (case, available), (prices, credit) = self._cases.case(key), self._cases.prices(key)
            self._key, self._state = key, self._paths_of(case, prices)
            self._state.free[0], self._firsts = pack(np.array([available, case.seconds.any(axis=1)]))
            self._state.credit[:] = credit
            self.work += _CASE_WORK
        return super().open(prefix[depth:], limit)

    def left(self) -> list[Key]:
        return self._above or [(*self._key, *cells) for cells in super().left()]

    def _aim(self, limit: int) -> int | None:
        return need(self._problem, limit) if self._cases.may_beat(self._key, limit) else None

    def _game(self, chosen: list[int]) -> Order:
        path = tuple(sorted(chosen, key=lambda cell: self._state.numbers[cell]))
        return path if finished(self._board, path) == path else finished(self._board, path[::-1])
