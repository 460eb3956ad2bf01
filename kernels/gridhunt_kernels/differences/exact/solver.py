"""The tree of all paths, in each order of choices, for a job to walk."""

import numpy as np

from gridhunt_families.differences.paths import finished, rings
from gridhunt_kernels.cells import pack
from gridhunt_kernels.depth_first import CALL_WORK, EVERY, Stack, StackTree, descend
from gridhunt_kernels.differences.exact.cases import Cases, case_depth, need, touching, worths
from gridhunt_kernels.differences.exact.ends import FromEnds
from gridhunt_kernels.differences.exact.listing import FromStart
from gridhunt_kernels.differences.exact.middle import FromMiddle
from gridhunt_kernels.differences.exact.state import PathCase, PathPrices, PathRules, Paths
from gridhunt_kernels.jit import bare_kernel
from gridhunt_plans.tree_proof.intervals import Key
from gridhunt_plans.tree_proof.walk import TreeSolver, TreeTask
from gridhunt_puzzles.boards import Order

RULES = (*PathRules._fields, "formula", "planar", "colours", "sides")

_CASE_WORK = 400_000


@bare_kernel
def search(paths: Paths | FromStart, stack: Stack, need: int, budget: int) -> tuple[int, bool]:
    return descend(paths, stack, need, budget)


class ExactSearch(TreeSolver):
    def __init__(self, task: TreeTask) -> None:
        super().__init__(task, _EveryGame(task) if task.args.order == "start" else _ByCases(task))


class _EveryGame(StackTree):
    """A game's key is its cells in order."""

    def __init__(self, task: TreeTask) -> None:
        self._problem, board = task.problem, task.problem.board
        super().__init__(board.size, first_choices=board.size, node_work=10)
        filled, (credit, numbers) = np.zeros_like(self._stack.untried), np.zeros((2, board.size + 1), np.int64)
        self._paths = FromStart(pack(touching(board)), worths(task.problem), filled, credit, numbers)

    def _visit(self, limit: int, budget: int) -> tuple[int, bool]:
        return search(self._paths, self._stack, need(self._problem, limit), budget)

    def _game(self, chosen: list[int]) -> Order:
        return tuple(chosen)


class _ByCases(StackTree):
    """A path's key is its case, and then its cells in the order that they are chosen."""

    def __init__(self, task: TreeTask) -> None:
        self._problem, self._args, self._board = task.problem, task.args, task.problem.board
        self._offsets = np.array(sorted({b - a for a, b in self._board.edges}), np.int64)
        super().__init__(self._board.size, first_choices=0, node_work=20 + 25 * len(self._offsets))
        self._cases = Cases(task.problem, task.args.off, from_middle=task.args.order == "middle")
        self._key: Key = ()  # of the case that the stack is for
        self._above: list[Key] = []  # what is left, if the prefix opened stopped short of a case

    def open(self, prefix: Key, limit: int) -> Order | None:
        depth = case_depth(prefix)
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
            self._begin_case(key)
        return super().open(prefix[depth:], limit)

    def left(self) -> list[Key]:
        return self._above or [(*self._key, *cells) for cells in super().left()]

    def _begin_case(self, key: Key) -> None:
        (case, available), (prices, credit) = self._cases.case(key), self._cases.prices(key)
        self._paths: Paths = (
            self._paths._replace(case=case, prices=prices) if self._key else self._new_paths(case, prices)
        )
        self._paths.free[0], self._firsts = pack(np.array([available, case.seconds.any(axis=1)]))
        self._key, self._paths.credit[:] = key, credit
        self.work += _CASE_WORK

    def _new_paths(self, case: PathCase, prices: PathPrices) -> Paths:
        size, off, from_middle = self._board.size, self._args.off, self._args.order == "middle"
        around = rings(self._board) if from_middle and "sides" not in off else None
        turn = np.zeros((size if around else 0, size), np.int8)
        for cell, others in enumerate(around or ()):
            turn[cell, list(others)] = range(len(others))
        edges = np.zeros((len(self._offsets), size), np.bool_)
        for row, offset in zip(edges, self._offsets, strict=True):
            row[: size - offset] = touching(self._board).diagonal(offset)
        return (FromMiddle if from_middle else FromEnds)(
            case,
            prices,
            PathRules(*(rule not in off for rule in PathRules._fields)),
            pack(touching(self._board)),
            self._offsets,
            turn,
            chosen=self._stack.chosen,
            usable=np.tile(pack(edges), (size + 1, 1)),
            caps=np.full((size + 1, 2), EVERY, np.uint64),
            open_edges=np.zeros((size + 1, 2, 2), np.int64),
            **{name: np.zeros((size + 1, 2), np.uint64) for name in ("free", "filled")},
            **{name: np.zeros(size + 1, np.int64) for name in ("numbers", "plies", "credit", "cut", "cuts", "doubled")},
        )

    def _visit(self, limit: int, budget: int) -> tuple[int, bool]:
        if not self._cases.may_beat(self._key, limit):
            self._stack.top[0] = -1
        return search(self._paths, self._stack, need(self._problem, limit), budget)

    def _game(self, chosen: list[int]) -> Order:
        path = tuple(sorted(chosen, key=lambda cell: self._paths.numbers[cell]))
        return path if finished(self._board, path) == path else finished(self._board, path[::-1])
