"""What the record searches for the Grid of Sums share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import permutations

import numpy as np

from gridhunt_families.sums.rules import SumsRules
from gridhunt_plans.protocol import Outcome, Task
from gridhunt_plans.search_args import SearchArgs
from gridhunt_puzzles.boards import Order
from gridhunt_puzzles.referee import Game

STEP = 0.2  # of effort


class RecordSearch(ABC):
    """A solver whose effort is counted in the seconds that the work would take on a typical core."""

    args_type, scope_type = SearchArgs, None

    def __init__(self, task: Task[SearchArgs]) -> None:
        self.problem, self.board = task.problem, task.problem.board
        self.rules = task.problem.rules_as(SumsRules)
        self.prefix: Order = task.args.prefix or ((0,) if self.rules.first_cell_starts else ())
        self.random = np.random.default_rng(task.args.seed % 2**128)
        self.effort, self.spent, self.nodes = task.args.effort, 0.0, 0
        self.best = self.problem.replay(task.args.start) if task.args.start else None
        self._work = self.run()
        if len(self.prefix) + 1 >= self.board.size:  # no move is left to choose
            self.consider((*self.prefix, *(set(range(self.board.size)) - set(self.prefix))))
            self._work = iter(())

    @abstractmethod
    def run(self) -> Iterator[None]:
        """Yields after each piece of work, but not before there is a game."""

    def step(self, to_beat: int | None) -> bool:
        pause = self.spent + STEP
        return any(self.spent >= pause for _ in self._work)

    def outcome(self) -> Outcome:
        return Outcome([self.best.order] if self.best else [], self.nodes)

    def consider(self, order: Order) -> bool:
        """Returns whether it is a new best."""
        return self.keep_if_better(self.problem.replay(order))

    def keep_if_better(self, game: Game) -> bool:
        if improved := self.problem.better(game.score, self.best.score if self.best else None):
            self.best = game
        return improved


WINDOW = 3


def polished(game: Game, fixed: int) -> Order:
    """One sweep from the end of the game, which gives each window of moves its best order.

    It is in exact integers: from 9x9 up, good games differ in digits that a double cannot hold.
    The first `fixed` moves, the first two and the last stay, and so does a window that holds an isolated cell.
    """
    around, order = game.problem.board.adjacency, list(game.order)
    value, onward = [number or 0 for number in game.values], [0] * len(order)
    onward[order[-1]] = 1

    def leaving(window: Order) -> int:
        for cell in window:
            value[cell] = 0
        for cell in window:
            value[cell] = sum(value[other] for other in around[cell])
        return sum(value[cell] * onward[cell] for cell in window)

    for top in range(len(order) - 1, max(fixed, 2) + WINDOW - 1, -1):
        passed = order[top]
        value[passed] = 0
        for other in around[passed]:
            onward[other] += onward[passed]
        window = tuple(order[top - WINDOW : top])
        before = [value[cell] for cell in window]
        leaving(window)
        if before == [value[cell] for cell in window]:
            order[top - WINDOW : top] = best = max(permutations(window), key=leaving)
            leaving(best)
        else:
            for cell, number in zip(window, before, strict=True):
                value[cell] = number
    return tuple(order)
