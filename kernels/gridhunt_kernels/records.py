"""What the jobs of a record search share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator

import numpy as np

from gridhunt_kernels.bits import random_state
from gridhunt_plans.protocol import Outcome, SearchArgs, Task

STEP = 0.2  # of effort


class RecordSearch(ABC):
    """Its effort is in the seconds that the work would take on a typical core."""

    args_type, scope_type = SearchArgs, None

    def __init__(self, task: Task[SearchArgs]) -> None:
        self.problem, self.board, self.args, self.prefix = task.problem, task.problem.board, task.args, task.args.prefix
        self.random, self.rng = np.random.default_rng(task.args.seed % 2**128), random_state(task.args.seed)
        self.effort, self.spent, self.nodes = task.args.effort, 0.0, 0
        self.best = self.problem.replay(task.args.start) if task.args.start else None
        self.work = self.run()

    @abstractmethod
    def run(self) -> Iterator[None]:
        """Yields after each piece of work. The first step lasts until there is a game."""

    def step(self, to_beat: int | None) -> bool:
        pause = self.spent + STEP
        return any(self.best and self.spent >= pause for _ in self.work)

    def outcome(self) -> Outcome:
        return Outcome([self.best.order] if self.best else [], self.nodes)

    def consider(self, order: Iterable[int]) -> bool:
        """Returns whether it is a new best."""
        game = self.problem.replay(tuple(order))
        if improved := self.problem.better(game.score, self.best.score if self.best else None):
            self.best = game
        return improved

    def between(self, low: float, high: float) -> float:
        """A random number whose logarithm is uniform."""
        return float(low * (high / low) ** self.random.random())
