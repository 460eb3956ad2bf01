"""Runs a plug-in's own record search as a job."""

import time
from contextlib import nullcontext

from gridhunt_families.plugins.adapters import GridSolitaire
from gridhunt_kernels.compiling import compile_clock
from gridhunt_plans.protocol import Outcome, Task
from gridhunt_plans.search_args import SearchArgs
from gridhunt_puzzles.errors import IllegalGame, PluginError
from gridhunt_puzzles.referee import Game

_STEP_SECONDS = 0.2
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
