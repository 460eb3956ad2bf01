"""Asks again whether a side is sure of its lead. Where the game has strategies, the referee then replays one."""

import math
import time
from collections.abc import Generator, Iterator

from gridhunt_plans.minimax.questions import HoldArgs, HoldScope, Progress, QuestionArgs
from gridhunt_plans.protocol import Outcome, Part, Task
from gridhunt_plans.registry import family_of, solver_for
from gridhunt_puzzles.game_rules import FIRST, for_two

_STEP_SECONDS = 0.2


class Audit:
    args_type, scope_type = HoldArgs, HoldScope

    def __init__(self, task: Task[HoldArgs, HoldScope]) -> None:
        self._task, self._rules = task, for_two(task.problem.rules)
        self._nodes = 0
        self._bound: int | None = None  # on the other side's lead
        self._work = self._check()

    def step(self, to_beat: int | None) -> bool:
        pause = time.monotonic() + _STEP_SECONDS
        return any(time.monotonic() >= pause for _ in self._work)

    def outcome(self) -> Outcome:
        if self._bound is None:
            return Outcome(nodes=self._nodes, rest=[Part(self._task.scope)])
        return Outcome(nodes=self._nodes, bound=self._bound, settled=self._task.scope)

    def _check(self) -> Iterator[None]:
        task, args = self._task, self._task.args
        bound = yield from self._search()
        if bound <= -args.least and self._rules.has_strategies:
            from gridhunt_kernels.games.strategy import Replay  # a plug-in's audit has no need of numba

            start = self._rules.position(task.problem.board, tuple(task.scope.order))
            holds = yield from Replay(task.problem, args.side, args.least, task.memory).holds(start)
            bound = -args.least if holds else 1 - args.least
        self._bound = bound

    def _search(self) -> Generator[None, None, int]:
        task, is_first = self._task, self._task.args.side == FIRST
        aim = task.args.least if is_first else 1 - task.args.least
        args = QuestionArgs(order=task.scope.order, aim=aim, effort=math.inf)
        solver = solver_for(family_of(self._rules).exact, Task(task.problem, args, memory=task.memory))
        while solver.step(None):
            self._nodes = solver.outcome().nodes
            yield
        outcome = solver.outcome()
        self._nodes, question = outcome.nodes, Progress.model_validate(outcome.data).question
        assert question is not None
        assert question.bound is not None
        return -question.bound if is_first else question.bound
