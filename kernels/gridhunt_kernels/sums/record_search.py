"""What the record searches for the Grid of Sums share."""

from collections.abc import Iterator, Sequence
from itertools import permutations

import numpy as np

from gridhunt_families.sums.rules import SumsRules
from gridhunt_kernels.records import RecordSearch
from gridhunt_plans.protocol import SearchArgs, Task
from gridhunt_puzzles.boards import Order
from gridhunt_puzzles.referee import Game

WINDOW = 3


class SumsSearch(RecordSearch):
    def __init__(self, task: Task[SearchArgs]) -> None:
        super().__init__(task)
        self.rules, size = task.problem.rules_as(SumsRules), self.board.size
        self.prefix = self.prefix or ((0,) if self.rules.first_cell_starts else ())
        # By position: what a cell gets there if its filled neighbours sum to 0.
        self.isolated = np.where(np.arange(size) < self.rules.seeds, 1.0, self.rules.isolated or 0)
        if len(self.prefix) + 1 >= size:  # no move is left to choose
            self.consider((*self.prefix, *(set(range(size)) - set(self.prefix))))
            self.work = iter(())

    def peak(self, order: Sequence[int]) -> int:
        """The position of the largest number after the prefix."""
        values = self.problem.play(order)
        return max(range(len(self.prefix), len(order)), key=lambda position: values[order[position]] or 0)

    def polish(self) -> Iterator[None]:
        """A double has seen all the digits of a smaller score."""
        while self.best and self.best.score > 2**50 and self.consider(polished(self.best, len(self.prefix))):
            self.spent += 4e-6 * max(2 * len(self.board.edges), 8 * self.board.size)
            yield


def polished(game: Game, fixed: int) -> Order:
    """One sweep from the end of the game, which gives each window of moves its best order.

    It is in exact integers: from 9x9 up, good games differ in digits that a double cannot hold.
    The first `fixed` moves, the first two and the last stay. So does a window with a 1, which may be an isolated cell.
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
        if all(value[cell] != 1 for cell in window):
            order[top - WINDOW : top] = best = max(permutations(window), key=leaving)
            leaving(best)
    return tuple(order)
