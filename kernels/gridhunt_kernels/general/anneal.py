"""The record search for any solitaire: simulated annealing of a ranking of the cells.

A ranking stands for the game in which each move is the legal one that ranks first, so every ranking is a legal game.
"""

import math
import random
import time
from typing import NamedTuple

from gridhunt_families.plugins.adapters import PluginSolitaire
from gridhunt_families.plugins.api import Position
from gridhunt_plans.protocol import Outcome, Task
from gridhunt_plans.search_args import SearchArgs
from gridhunt_puzzles.boards import Order

_STEP_SECONDS = 0.2
_MOVES_A_SECOND = 150_000  # on a small board, with simple rules
_HOT, _REHEATED, _COLD = 0.5, 0.15, 0.02  # temperatures, as shares of the usual loss of a change


class _Trial(NamedTuple):
    ranking: list[int]  # the game's moves, then the cells that it leaves empty
    positions: list[Position]  # before each move, and after the last
    score: int
    merits: tuple[float, float]  # the score, and then the size of all the numbers; larger is better


class Annealer:
    args_type, scope_type = SearchArgs, None

    def __init__(self, task: Task[SearchArgs, None]) -> None:
        self._problem, self._rules, args = task.problem, task.problem.rules_as(PluginSolitaire), task.args
        board, self._fixed, self._random = task.problem.board, len(args.prefix), random.Random(args.seed)
        self._moves, self._budget = 0, args.effort * _MOVES_A_SECOND / (1 + board.size / 100)
        self._hottest = _REHEATED if args.start else _HOT
        self._usual_losses = [0.0, 0.0]  # in each merit
        first = args.start or args.prefix
        others = self._random.sample([cell for cell in range(board.size) if cell not in first], board.size - len(first))
        self._best = self._current = self._played([*first, *others], [self._rules.stepper.start(board)])

    def step(self, to_beat: int | None) -> bool:
        pause = time.monotonic() + _STEP_SECONDS
        while self._moves < self._budget and self._fixed + 1 < len(self._current.ranking):
            if time.monotonic() > pause:
                return True
            trial = self._changed()
            if self._accepts(trial):
                self._current = trial
            if self._problem.better(trial.score, self._best.score):
                self._best = trial
        return False

    def outcome(self) -> Outcome:
        order: Order = tuple(self._best.ranking[: self._best.positions[-1].played])
        self._rules.check_bound(self._problem.board, order, self._best.score)
        return Outcome([order], self._moves)

    def _played(self, ranking: list[int], positions: list[Position]) -> _Trial:
        """Plays on from the last of these positions, which the ranking leads to."""
        stepper, position = self._rules.stepper, positions[-1]
        while position.played < len(ranking):
            if stepper.limits_moves:
                if not (legal := set(stepper.moves(position))):
                    break
                place = next(place for place in range(position.played, len(ranking)) if ranking[place] in legal)
                ranking.insert(position.played, ranking.pop(place))
            positions.append(position := stepper.after(position, ranking[position.played]))
            self._moves += 1
        self._moves += 1
        score, sign = self._rules.final_score(position), 1 if self._rules.maximise else -1
        size = sum(value**2 for value in position.values if value)
        return _Trial(ranking, positions, score, (sign * _logarithm(score), sign * _logarithm(size)))

    def _changed(self) -> _Trial:
        """Moves one cell to another rank, reverses a stretch, or exchanges two cells."""
        ranking, played = list(self._current.ranking), self._current.positions[-1].played
        low, high = sorted(self._random.sample(range(self._fixed, len(ranking)), 2))
        match self._random.randrange(4):
            case 0:
                ranking.insert(low, ranking.pop(high))
            case 1:
                ranking.insert(high, ranking.pop(low))
            case 2:
                ranking[low : high + 1] = ranking[low : high + 1][::-1]
            case _:
                ranking[low], ranking[high] = ranking[high], ranking[low]
        return self._played(ranking, self._current.positions[: min(low, played) + 1])

    def _accepts(self, trial: _Trial) -> bool:
        """By the first merit that differs. The second gives a direction where most changes leave the score alone."""
        which = int(trial.merits[0] == self._current.merits[0])
        loss = self._current.merits[which] - trial.merits[which]
        if loss <= 0:
            return True
        usual = self._usual_losses[which] = 0.95 * (self._usual_losses[which] or loss) + 0.05 * loss
        temperature = self._hottest * (_COLD / self._hottest) ** (self._moves / self._budget)
        return loss < usual * temperature * self._random.expovariate(1)


def _logarithm(number: int) -> float:
    """Rises with the number, whatever its sign or size."""
    return math.log(1 + number) if number >= 0 else -math.log(1 - number)
