"""The exact search for any solitaire: depth first through its games. A game's key is its order."""

import time
from functools import lru_cache
from typing import NamedTuple

from gridhunt_families.plugins.adapters import PluginSolitaire
from gridhunt_families.plugins.api import Position
from gridhunt_plans.symmetry import kept_symmetries
from gridhunt_plans.tree_proof.intervals import Key
from gridhunt_plans.tree_proof.walk import TreeSolver, TreeTask
from gridhunt_puzzles.boards import Order, Permutation
from gridhunt_puzzles.referee import Problem


class _Node(NamedTuple):
    order: Order
    position: Position
    symmetries: list[Permutation]  # that fix every move so far, without the identity
    untried: list[int]  # descending


@lru_cache(maxsize=1)
def _searched(problem: Problem) -> dict[object, int]:
    """Grids, each with a score that no game from it beats. A worker keeps them from one job to the next."""
    return {}


class _Tree:
    """Its pruning rules are `symmetry`, `bound` and `repeats`."""

    def __init__(self, task: TreeTask) -> None:
        self._problem, self._rules, off = task.problem, task.problem.rules_as(PluginSolitaire), task.args.off
        stepper = self._rules.stepper
        self._symmetries = [] if "symmetry" in off else list(kept_symmetries(task.problem)[1:])
        self._bounded = stepper.overrides("bound") and "bound" not in off
        self._remembers = not stepper.puzzle.uses_order and "repeats" not in off
        self._searched = _searched(task.problem) if self._remembers and not task.args.ties else {}
        self._most_searched = stepper.table_size(task.problem.board, task.memory)
        self._stack: list[_Node] = []
        self._limit = 0
        self.nodes = self.work = 0  # the cost of a plug-in's rules cannot be counted, so work is timed

    def open(self, prefix: Key, limit: int) -> Order | None:
        began, self._stack, self._limit = time.monotonic_ns(), [], limit
        game = self._enter(prefix, self._rules.stepper.play(self._problem.board, prefix), self._symmetries, prefix)
        self.work += time.monotonic_ns() - began
        return game

    def can_run(self) -> bool:
        return bool(self._stack)

    def run(self, limit: int, work: int) -> Order | None:
        began, stack, game, self._limit = time.monotonic_ns(), self._stack, None, limit
        while stack:
            order, position, symmetries, untried = stack[-1]
            cell = untried.pop()
            game = self._enter((*order, cell), self._rules.stepper.after(position, cell), symmetries, (cell,))
            while stack and not stack[-1].untried:
                self._remember(stack.pop().position)
            if game or time.monotonic_ns() - began >= work:
                break
        self.work += time.monotonic_ns() - began
        return game

    def left(self) -> list[Key]:
        return [(*node.order, cell) for node in reversed(self._stack) for cell in reversed(node.untried)]

    def _enter(self, order: Order, position: Position, symmetries: list[Permutation], new: Order) -> Order | None:
        """Returns the order if it is a game that beats the limit. `symmetries` fix all its moves but the `new` ones."""
        self.nodes += 1
        if not self._may_beat(self._searched.get(position.values)):
            return None
        moves = self._rules.stepper.moves(position)
        if not moves:
            if not self._may_beat(score := self._rules.final_score(position)):
                return None
            self._rules.check_bound(position.board, order, score)
            self._limit = score
            return order
        if not self._bounded or self._may_beat(self._rules.bound(position)):
            # Of the moves that these symmetries take to one another, the least stands for all.
            if fixing := [image for image in symmetries if all(image[cell] == cell for cell in new)]:
                legal = set(moves)
                moves = [
                    cell for cell in moves if not any(image[cell] < cell and image[cell] in legal for image in fixing)
                ]
            self._stack.append(_Node(order, position, fixing, moves[::-1]))
        return None

    def _may_beat(self, bound: int | None) -> bool:
        return bound is None or self._problem.better(bound, self._limit)

    def _remember(self, position: Position) -> None:
        """Only once every game from the position has been searched, so the entry holds in any job."""
        if self._remembers:
            if len(self._searched) >= self._most_searched:
                self._searched.clear()
            self._searched[position.values] = self._limit


class ExactSearch(TreeSolver):
    def __init__(self, task: TreeTask) -> None:
        super().__init__(task, _Tree(task))
