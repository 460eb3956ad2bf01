"""The tree of all paths, in each order of choices, for a job to walk."""

from abc import ABC, abstractmethod

import numpy as np

from gridhunt_families.differences.paths import finished, rings
from gridhunt_kernels.bits import Array
from gridhunt_kernels.cells import CAPACITY, pack, unpack
from gridhunt_kernels.differences.exact.cases import Cases, case_depth, need, touching, worths
from gridhunt_kernels.differences.exact.ends import search_from_ends
from gridhunt_kernels.differences.exact.listing import list_games
from gridhunt_kernels.differences.exact.middle import search_from_middle
from gridhunt_kernels.differences.exact.state import PathGraph, PathHalves, PathRules, PathStack
from gridhunt_plans.tree_proof.intervals import Key
from gridhunt_plans.tree_proof.walk import TreeSolver, TreeTask
from gridhunt_puzzles.boards import Order

RULES = (*PathRules._fields, "formula", "planar", "colours", "sides")

_CALL_WORK, _CASE_WORK = 100_000, 400_000
_ALL = np.iinfo(np.uint64).max


class _PathTree(ABC):
    """The stack of a depth-first search that chooses one cell at each ply."""

    _node_work: int

    def __init__(self, task: TreeTask) -> None:
        self._problem, self._board = task.problem, task.problem.board
        offsets = np.array(sorted({b - a for a, b in self._board.edges}), np.int64)
        singles = pack(np.eye(CAPACITY + 1, CAPACITY, dtype=np.bool_))
        self._graph = PathGraph(singles, pack(touching(self._board)), offsets)
        self._stack = self._new_stack()
        self._key: Key = ()  # what comes before the cells in the keys that the stack holds
        self._above: list[Key] | None = None  # what is left, if the prefix opened did not reach the stack
        self.nodes = self.work = 0

    @abstractmethod
    def open(self, prefix: Key, limit: int) -> Order | None: ...

    @abstractmethod
    def _visit(self, limit: int, budget: int) -> tuple[int, Order | None]:
        """Runs the kernel. Returns its nodes, and the game at which it stopped."""

    def can_run(self) -> bool:
        return self._above is None and bool(self._stack.untried[: self._stack.top[0] + 1].any())

    def run(self, limit: int, work: int) -> Order | None:
        return self._search(limit, 1 + work // self._node_work)

    def left(self) -> list[Key]:
        if self._above is not None:
            return self._above
        stack, chosen = self._stack, self._stack.chosen.tolist()
        plies = np.flatnonzero(stack.untried[: stack.top[0] + 1].any(axis=1))[::-1]
        return [(*self._key, *chosen[:ply], cell) for ply in plies for cell in unpack(stack.untried[ply])]

    def _descend(self, firsts: Array, cells: Key, limit: int) -> Order | None:
        self._above, stack = None, self._stack
        stack.allowed[:] = _ALL
        stack.allowed[: len(cells)] = self._graph.single[list(cells)]
        stack.top[0], stack.untried[0] = 0, firsts & stack.allowed[0]
        return self._search(limit, len(cells))

    def _search(self, limit: int, budget: int) -> Order | None:
        nodes, game = self._visit(limit, budget)
        self.nodes += nodes
        self.work += nodes * self._node_work + _CALL_WORK
        return game

    def _new_stack(self) -> PathStack:
        size, offsets = self._board.size, self._graph.offsets
        allowed, untried, free, filled, caps = np.zeros((5, size + 1, 2), np.uint64)
        chosen, cut, cuts, credit, numbers = np.zeros((5, size + 1), np.int64)
        edges = np.zeros((len(offsets), size), np.bool_)
        for row, offset in zip(edges, offsets, strict=True):
            row[: size - offset] = touching(self._board).diagonal(offset)
        caps[0] = _ALL
        usable = np.tile(pack(edges), (size + 1, 1))
        top = np.zeros(1, np.int64)
        return PathStack(top, allowed, untried, chosen, free, filled, usable, cut, cuts, credit, caps, numbers)


class _FromStart(_PathTree):
    """A game's key is its cells in order."""

    _node_work = 10

    def __init__(self, task: TreeTask) -> None:
        super().__init__(task)
        self._worths, self._every_cell = worths(task.problem), pack(np.ones((1, self._board.size), np.bool_))[0]

    def open(self, prefix: Key, limit: int) -> Order | None:
        return self._descend(self._every_cell, prefix, limit)

    def _visit(self, limit: int, budget: int) -> tuple[int, Order | None]:
        nodes, length = list_games(self._graph, self._worths, self._stack, need(self._problem, limit), budget)
        return nodes, tuple(self._stack.chosen[:length].tolist()) or None


class _ByCases(_PathTree):
    """A path's key is its case, and then its cells in the order that a subclass chooses them."""

    def __init__(self, task: TreeTask) -> None:
        super().__init__(task)
        self._cases = Cases(task.problem, task.args.off, from_middle=task.args.order == "middle")
        self._rules = PathRules(*(rule not in task.args.off for rule in PathRules._fields))
        self._node_work = 20 + 25 * len(self._graph.offsets)

    @abstractmethod
    def _run_kernel(self, least: int, budget: int) -> tuple[int, bool]: ...

    def open(self, prefix: Key, limit: int) -> Order | None:
        depth = case_depth(prefix)
        key = prefix[:depth]
        self.work += _CALL_WORK
        self._above = []
        if self._board.size == 1:
            return (0,)
        if not self._cases.may_beat(key, limit):
            return None
        if len(key) < depth:
            self._above = self._cases.children(key, limit)
            return None
        if key != self._key:
            self._key, (self._case, available) = key, self._cases.case(key)
            self._prices, self._stack.credit[:] = self._cases.prices(key)
            self._stack.free[0], self._firsts = pack(np.array([available, self._case.seconds.any(axis=1)]))
            self.work += _CASE_WORK
        return self._descend(self._firsts, prefix[depth:], limit)

    def _visit(self, limit: int, budget: int) -> tuple[int, Order | None]:
        nodes, found = self._run_kernel(need(self._problem, limit), budget)
        if not self._cases.may_beat(self._key, limit):
            self._stack.top[0] = -1
        if not found:
            return nodes, None
        cells = self._stack.chosen[: self._case.length]
        path = tuple(cells[self._stack.numbers[cells].argsort()].tolist())
        return nodes, path if finished(self._board, path) == path else finished(self._board, path[::-1])


class _FromEnds(_ByCases):
    def _run_kernel(self, least: int, budget: int) -> tuple[int, bool]:
        return search_from_ends(self._graph, self._case, self._prices, self._rules, self._stack, least, budget)


class _FromMiddle(_ByCases):
    def __init__(self, task: TreeTask) -> None:
        super().__init__(task)
        size, around = self._board.size, None if "sides" in task.args.off else rings(self._board)
        turn = np.zeros((size if around else 0, size), np.int8)
        for cell, others in enumerate(around or ()):
            turn[cell, list(others)] = range(len(others))
        plies, doubled = np.zeros((2, size + 1), np.int64)
        self._halves = PathHalves(turn, plies, doubled, np.zeros((size + 1, 2, 2), np.int64))

    def _run_kernel(self, least: int, budget: int) -> tuple[int, bool]:
        graph, stack, halves = self._graph, self._stack, self._halves
        return search_from_middle(graph, self._case, self._prices, self._rules, stack, halves, least, budget)


_TREES: dict[str | None, type[_PathTree]] = {None: _FromEnds, "middle": _FromMiddle, "start": _FromStart}


class ExactSearch(TreeSolver):
    def __init__(self, task: TreeTask) -> None:
        super().__init__(task, _TREES[task.args.order](task))
