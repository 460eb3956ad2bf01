"""A depth-first search with up to 128 choices at each ply, which can stop after any node and say what is left.

It is a package so that its compiled code has a cache folder of its own, which edits to other engines leave alone.
"""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np

from gridhunt_kernels.cells import CAPACITY, Cells, has_cells, load, lowest, pack, store, unpack
from gridhunt_kernels.jit import Array, bare_kernel, inline, operation
from gridhunt_plans.tree_proof.intervals import Key
from gridhunt_puzzles.boards import Order

EVERY = np.iinfo(np.uint64).max  # in both words of a set
CALL_WORK = 100_000
_SINGLES = pack(np.eye(CAPACITY + 1, CAPACITY, dtype=np.bool_))


class Stack(NamedTuple):
    top: Array  # one number: the ply being chosen, or -1 when the search is over
    allowed: Array  # sets, by ply: how the prefix limits the choice
    untried: Array  # sets, by ply
    chosen: Array  # by ply


@inline
def only(choice: int) -> Cells:
    return load(_SINGLES, choice)


@operation
def expand(state: Any, ply: int, choice: int, aim: int) -> tuple[Cells, bool]:
    """Makes the state of ply + 1. Returns the choices worth trying there, and whether it is a game that meets `aim`."""
    raise NotImplementedError


@bare_kernel
def descend(state: Any, stack: Stack, aim: int, budget: int) -> tuple[int, bool]:
    """Visits up to `budget` nodes. Returns how many, and whether it stopped at a game."""
    ply, nodes, found = stack.top[0], 0, False
    while ply >= 0 and nodes < budget and not found:
        untried = load(stack.untried, ply)
        if not has_cells(untried):
            ply -= 1
            continue
        choice = stack.chosen[ply] = lowest(untried)
        store(stack.untried, ply, untried & ~only(choice))
        nodes += 1
        choices, found = expand(state, ply, choice, aim)
        if has_cells(choices):
            ply += 1
            store(stack.untried, ply, choices & load(stack.allowed, ply))
    stack.top[0] = ply
    return nodes, found


class StackTree(ABC):
    """A `Tree` for a job to walk, whose keys end with the choices."""

    _state: Any  # for `expand`

    def __init__(self, plies: int, first_choices: int, node_work: int) -> None:
        allowed, untried = np.zeros((2, plies + 1, 2), np.uint64)
        self._stack = Stack(np.full(1, -1), allowed, untried, np.zeros(plies + 1, np.int64))
        self._firsts, self._node_work = pack(np.ones((1, first_choices), np.bool_))[0], node_work
        self.nodes = self.work = 0

    @abstractmethod
    def _aim(self, limit: int) -> int | None:
        """For `expand`. None if no game can beat the limit."""

    def _game(self, chosen: list[int]) -> Order:
        return tuple(chosen)

    def open(self, prefix: Key, limit: int) -> Order | None:
        stack = self._stack
        stack.allowed[:] = EVERY
        stack.allowed[: len(prefix)] = _SINGLES[list(prefix)]
        stack.top[0], stack.untried[0] = 0, self._firsts & stack.allowed[0]
        return self._search(limit, len(prefix))

    def can_run(self) -> bool:
        return bool(self._stack.untried[: self._stack.top[0] + 1].any())

    def run(self, limit: int, work: int) -> Order | None:
        return self._search(limit, 1 + work // self._node_work)

    def left(self) -> list[Key]:
        stack, chosen = self._stack, self._stack.chosen.tolist()
        plies = np.flatnonzero(stack.untried[: stack.top[0] + 1].any(axis=1))[::-1]
        return [(*chosen[:ply], choice) for ply in plies for choice in unpack(stack.untried[ply])]

    def _search(self, limit: int, budget: int) -> Order | None:
        if (aim := self._aim(limit)) is None:
            self._stack.top[0] = -1
        nodes, found = descend(self._state, self._stack, aim or 0, budget)
        self.nodes += nodes
        self.work += nodes * self._node_work + CALL_WORK
        return self._game(self._stack.chosen[: self._stack.top[0] + 1].tolist()) if found else None
