"""What a maximising and a minimising job share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from gridhunt_families.sums.rules import SumsRules
from gridhunt_kernels.bits import random_state
from gridhunt_kernels.sums.anneal.layout import BLOCK, lay_out
from gridhunt_plans.protocol import Task
from gridhunt_plans.search_args import SearchArgs
from gridhunt_puzzles.boards import Order

SLICE = 0.05  # the most effort that one call of a kernel is given


class Job(ABC):
    """Effort is counted in the seconds that the work would take on a typical core."""

    def __init__(self, task: Task[SearchArgs]) -> None:
        self.problem, self.board = task.problem, task.problem.board
        self.rules = task.problem.rules_as(SumsRules)
        self.prefix: Order = task.args.prefix or ((0,) if self.rules.first_cell_starts else ())
        self.layout = lay_out(self.rules, self.board, len(self.prefix))
        self.random = np.random.default_rng(task.args.seed % 2**128)
        self.state = random_state(task.args.seed)
        self.effort, self.spent, self.nodes = task.args.effort, 0.0, 0
        self.best = self.problem.replay(task.args.start) if task.args.start else None
        # How much dearer a cell is to compute than on square paper, for a cell met along a random edge.
        self.cell_cost = max(1.0, float((self.layout.degree**2.0).sum() / max(1, self.layout.degree.sum()) / BLOCK))

    @abstractmethod
    def run(self) -> Iterator[None]:
        """Yields after each piece of work, but not before there is a game."""

    def consider(self, order: Order) -> bool:
        game = self.problem.replay(order)
        if improved := self.problem.better(game.score, self.best.score if self.best else None):
            self.best = game
        return improved

    def between(self, low: float, high: float) -> float:
        """A random number whose logarithm is uniform."""
        return float(low * (high / low) ** self.random.random())
