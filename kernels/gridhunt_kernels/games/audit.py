"""Asks again whether a side is sure of its lead. Where the game has strategies, the referee then replays one."""

import time

from gridhunt_plans.minimax.analysis import Work
from gridhunt_plans.minimax.questions import HoldArgs, HoldScope
from gridhunt_plans.protocol import Outcome, Part, Task
from gridhunt_plans.registry import family_of, solver_class
from gridhunt_puzzles.game_rules import FIRST

_STEP_SECONDS = 0.2


class Audit:
    args_type, scope_type = HoldArgs, HoldScope

    def __init__(self, task: Task[HoldArgs, HoldScope]) -> None:
        exact = solver_class(family_of(task.problem.rules).exact, task.problem)
        self._task, self._analysis = task, vars(exact)["analysis_type"](task.problem, task.memory)
        self._bound: int | None = None  # on the other side's lead
        self._work = self._check()

    def step(self, to_beat: int | None) -> bool:
        pause = time.monotonic() + _STEP_SECONDS
        return any(time.monotonic() >= pause for _ in self._work)

    def outcome(self) -> Outcome:
        if self._bound is None:
            return Outcome(nodes=self._analysis.nodes, rest=[Part(self._task.scope)])
        return Outcome(nodes=self._analysis.nodes, bound=self._bound, settled=self._task.scope)

    def _check(self) -> Work:
        analysis, args, order = self._analysis, self._task.args, self._task.scope.order
        yield from analysis.answer(order, args.aim)
        bound = analysis.question.bound * (-1 if args.side == FIRST else 1)
        if bound <= -args.least and analysis.rules.has_strategies:
            from gridhunt_kernels.games.strategy import Strategy  # a plug-in's audit has no need of numba

            holds = yield from Strategy(self._task).holds(analysis.position(order))
            bound = -args.least if holds else 1 - args.least
        self._bound = bound
