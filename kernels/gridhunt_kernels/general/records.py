"""What the general record searches share."""

import random
import time
from collections.abc import Iterator

from gridhunt_kernels.general.models import FIRST_RATE, Pace, model_for
from gridhunt_kernels.general.questions import UNFINISHED, Fault
from gridhunt_plans.protocol import Outcome, Task
from gridhunt_plans.search_args import SearchArgs
from gridhunt_puzzles.boards import Order

_STEP_SECONDS = 0.2


class RecordSearch:
    args_type, scope_type = SearchArgs, None

    def __init__(self, task: Task[SearchArgs, None]) -> None:
        self.task, self.args, self.model = task, task.args, model_for(task.problem, type(self).__name__)
        self.pace, self.random = Pace(), random.Random(task.args.seed)
        self.to_beat: int | None = None
        self.best, self.best_order = UNFINISHED, Order()  # its score as the engines see it
        self._examined, self._work = Order(), self.search()

    def search(self) -> Iterator[None]:
        """Pauses after each call of a kernel."""
        raise NotImplementedError

    def position(self) -> Order:
        """The moves that the rules were last asked about."""
        raise NotImplementedError

    def step(self, to_beat: int | None) -> bool:
        self.to_beat, pause, more = to_beat, time.monotonic() + _STEP_SECONDS, True
        try:
            more = any(time.monotonic() > pause for _ in self._work)
        except Fault:
            self.model, self._work = self.model.successor(self.position(), type(self).__name__), self.search()
            self.pace.rate = FIRST_RATE
        is_news = self.best_order and (to_beat is None or self.best > self.model.limit_for(to_beat))
        if is_news and self.best_order != self._examined:
            self.model.rules.examine_found(self.task.problem.board, self.best_order)
            self._examined = self.best_order
        return more

    def outcome(self) -> Outcome:
        """Where lower is better, numbers that overflow are a sign of bad games, unless the search has no others."""
        first = model_for(self.task.problem, "").warning
        is_slowed = self.task.problem.rules.maximise or self.to_beat is None or bool(self._examined)
        games = [self.best_order] if self.best_order else []
        return Outcome(games, self.pace.nodes, warning=self.model.warning if is_slowed else first)
