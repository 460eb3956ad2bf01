"""What the general record searches share."""

import math
import time
from abc import abstractmethod
from collections.abc import Iterator

from gridhunt_kernels.bits import random_unit
from gridhunt_kernels.general.models import Pace, model_for
from gridhunt_kernels.general.questions import UNFINISHED, Fault
from gridhunt_kernels.jit import Array, inline
from gridhunt_kernels.records import STEP, RecordSearch
from gridhunt_plans.protocol import Outcome, SearchArgs, Task
from gridhunt_puzzles.boards import Order

_EXAMINING = 0.2  # the share of a job that may go to testing the rules on its games, before its end
_DEAD_END = -1000.0  # below the merit of any score


@inline
def merit_of(score: int, filled: float) -> float:
    """A signed logarithm, so that one temperature suits small and large scores. A fuller dead end is a better one."""
    return _DEAD_END + filled if score == UNFINISHED else math.copysign(math.log1p(abs(score)), score)


@inline
def accepts(loss: float, usual: Array, which: int, heat: float, random: Array) -> bool:
    """Heat is a share of the usual loss of a change, which this keeps up to date."""
    if loss <= 0 or not loss < -_DEAD_END / 2:
        return loss <= 0
    usual[which] = 0.98 * (usual[which] or loss) + 0.02 * loss
    return loss < -usual[which] * heat * math.log(random_unit(random))


class GeneralSearch(RecordSearch):
    """The referee is slow, so it keeps its best game as moves, with the score as the engines see it."""

    def __init__(self, task: Task[SearchArgs]) -> None:
        super().__init__(task)
        self.memory, self.model, self.pace = task.memory, model_for(task.problem, type(self).__name__), Pace()
        self.best_score, self.best_order = UNFINISHED, Order()
        self._news = self._examined = Order()  # its last game that was the search's best, and the last tested
        self._examining, self._is_first = 0.0, True

    @abstractmethod
    def position(self) -> Order:
        """The moves that the rules were last asked about."""

    def keep(self, score: int, moves: Array) -> None:
        if score > self.best_score:
            self.best_score, self.best_order = int(score), tuple(moves.tolist())

    def cooling(self, hot: float, cold: float) -> Iterator[tuple[float, float]]:
        """The heat, and the seconds to spend at it."""
        while (done := self.pace.seconds / self.effort) < 1:
            yield hot * (cold / hot) ** done, min(self.effort / 20, 0.02)

    def step(self, to_beat: int | None) -> bool:
        self._is_first, pause, more = to_beat is None, time.monotonic() + STEP, True
        try:
            more = any(time.monotonic() > pause for _ in self.work)
        except Fault:
            self.model, self.work = self.model.successor(self.position(), type(self).__name__), self.run()
            self.pace.rate = Pace().rate
        if self.best_order and (to_beat is None or self.best_score > self.model.limit_for(to_beat)):
            self._news = self.best_order
        if self._news != self._examined and (not more or self._examining <= _EXAMINING * self.pace.seconds):
            began = time.thread_time()
            self.model.rules.examine_found(self.board, self._news)
            self._examined, self._examining = self._news, self._examining + time.thread_time() - began
        return more

    def outcome(self) -> Outcome:
        """Where lower is better, numbers that overflow are a sign of bad games, unless the search has no others."""
        is_slowed = self.problem.rules.maximise or self._is_first or self._news
        warning = (self.model if is_slowed else model_for(self.problem, "")).warning
        return Outcome([self.best_order] if self.best_order else [], self.pace.nodes, warning=warning)
