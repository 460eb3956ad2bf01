"""Chooses a move in any game for two: by exact search if that finishes in time, and otherwise by random games."""

import math
import random
from collections.abc import Iterator
from itertools import count, takewhile

from gridhunt_families.plugins.adapters import MAX_EXACT_CELLS, PluginGame
from gridhunt_kernels.general.minimax import Analysis, work_for
from gridhunt_plans.minimax.messages import Advice, ChooseArgs
from gridhunt_plans.minimax.questions import Line
from gridhunt_plans.protocol import Outcome, Task

_SLICE_SECONDS = 0.02  # of each kind of thought; a step is short, so that a thinking time is kept


class Opponent:
    args_type, scope_type = ChooseArgs, None

    def __init__(self, task: Task[ChooseArgs, None]) -> None:
        self._rules, self._random = task.problem.rules_as(PluginGame), random.Random(task.args.seed)
        self._position = position = self._rules.stepper.play(task.problem.board, task.args.order)
        moves = self._rules.stepper.moves(position)
        self._random.shuffle(moves)
        self._games, self._wins = dict.fromkeys(moves, 1), dict.fromkeys(moves, 0.5)  # each starts with one draw
        self._line, self._sampling = Line(list(task.args.order)), self._sample()
        small = len(position.empty) <= MAX_EXACT_CELLS
        exact = Analysis(task.problem, task.memory).follow(self._line) if small else iter(())
        self._exact = takewhile(lambda _: not self._solved, exact)

    @property
    def _solved(self) -> bool:
        return len(self._line.order) > self._position.played

    def step(self, to_beat: int | None) -> bool:
        work_for(self._exact, _SLICE_SECONDS)
        return not self._solved and work_for(self._sampling, _SLICE_SECONDS) and len(self._games) > 1

    def outcome(self) -> Outcome:
        if self._solved and (value := self._line.value) is not None:
            return Outcome(
                data=Advice(turn=self._line.order[self._position.played :], prospects=self._reward(value), value=value)
            )
        cell = max(self._games, key=self._prospects)
        return Outcome(data=Advice(turn=[cell], prospects=self._prospects(cell), value=None))

    def _prospects(self, cell: int) -> float:
        return self._wins[cell] / self._games[cell]

    def _reward(self, lead: int) -> float:
        return 0.5 if lead == 0 else float((lead > 0) == (self._position.played % 2 == 0))

    def _sample(self) -> Iterator[None]:
        """Plays random games, each after the move whose upper confidence bound is highest."""
        stepper = self._rules.stepper
        for played in count(2):
            doubt = math.log(played)
            cell = max(self._games, key=lambda cell: self._prospects(cell) + math.sqrt(doubt / self._games[cell]))
            position = stepper.after(self._position, cell)
            while moves := stepper.moves(position):
                position = stepper.after(position, self._random.choice(moves))
            self._games[cell] += 1
            self._wins[cell] += self._reward(self._rules.lead(position))
            yield
