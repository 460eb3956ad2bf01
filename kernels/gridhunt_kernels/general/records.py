"""What the general record searches share, and the job that runs a plug-in's own."""

import random
import time
from collections.abc import Iterator
from contextlib import nullcontext

from gridhunt_families.plugins.adapters import GridSolitaire
from gridhunt_kernels.compiling import compile_clock
from gridhunt_kernels.general.models import FIRST_RATE, Pace, model_for
from gridhunt_kernels.general.questions import UNFINISHED, Fault
from gridhunt_plans.protocol import Outcome, Task
from gridhunt_plans.search_args import SearchArgs
from gridhunt_puzzles.boards import Order
from gridhunt_puzzles.errors import IllegalGame, PluginError
from gridhunt_puzzles.referee import Game

_STEP_SECONDS = 0.2
_EXAMINING = 0.2  # the share of a job that may go to testing the rules on its games, before its end


class RecordSearch:
    args_type, scope_type = SearchArgs, None

    def __init__(self, task: Task[SearchArgs, None]) -> None:
        self.task, self.args, self.model = task, task.args, model_for(task.problem, type(self).__name__)
        self.pace, self.random = Pace(), random.Random(task.args.seed)
        self.to_beat: int | None = None
        self.best, self.best_order = UNFINISHED, Order()  # its score as the engines see it
        self._news = self._examined = Order()  # its last game that was the search's best, and the last tested
        self._examining, self._work = 0.0, self.search()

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
        if self.best_order and (to_beat is None or self.best > self.model.limit_for(to_beat)):
            self._news = self.best_order
        if self._news != self._examined and (not more or self._examining <= _EXAMINING * self.pace.seconds):
            began = time.thread_time()
            self.model.rules.examine_found(self.task.problem.board, self._news)
            self._examined, self._examining = self._news, self._examining + time.thread_time() - began
        return more

    def outcome(self) -> Outcome:
        """Where lower is better, numbers that overflow are a sign of bad games, unless the search has no others."""
        first = model_for(self.task.problem, "").warning
        is_slowed = self.task.problem.rules.maximise or self.to_beat is None or bool(self._news)
        games = [self.best_order] if self.best_order else []
        return Outcome(games, self.pace.nodes, warning=self.model.warning if is_slowed else first)


_has_run: set[str] = set()  # puzzles whose search has had its chance to compile in this process


class OwnSearch:
    args_type, scope_type = SearchArgs, None

    def __init__(self, task: Task[SearchArgs, None]) -> None:
        self._problem, self._prefix, self._seconds_left = task.problem, task.args.prefix, task.args.effort
        self._rules = rules = task.problem.rules_as(GridSolitaire)
        self._orders = rules.own_search(task.problem.board, task.args.prefix, task.args.start, task.args.seed)
        self._best: Game | None = None
        self._games = 0

    def step(self, to_beat: int | None) -> bool:
        name = self._problem.rules.name
        with nullcontext() if name in _has_run else compile_clock.timing():
            more = self._take_one()
        _has_run.add(name)
        began = time.monotonic()
        while more and time.monotonic() - began < min(_STEP_SECONDS, self._seconds_left):
            more = self._take_one()
        self._seconds_left -= _STEP_SECONDS
        return more and self._seconds_left > 0

    def outcome(self) -> Outcome:
        return Outcome([self._best.order] if self._best else [], self._games)

    def _take_one(self) -> bool:
        """Returns whether the search had another game."""
        order, blame = next(self._orders, None), f"the plug-in {self._problem.rules.name} failed in search()"
        if order is None:
            if self._best is None:
                raise PluginError(f"{blame}: it yielded no game")
            return False
        if order[: len(self._prefix)] != self._prefix:
            raise PluginError(f"{blame}: its game does not begin with the prefix")
        try:
            game = self._problem.replay(order)
        except IllegalGame as error:
            raise PluginError(f"{blame}: {error}") from None
        self._games += 1
        if self._problem.better(game.score, self._best.score if self._best else None):
            self._rules.examine_found(self._problem.board, order)
            self._best = game
        return True
