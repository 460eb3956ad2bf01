"""Solves any game for two, by alpha-beta with a null window and a table of bounds."""

import time
from collections.abc import Generator, Iterator
from functools import lru_cache

from gridhunt_families.plugins.adapters import PluginGame
from gridhunt_families.plugins.api import Position
from gridhunt_plans.minimax.messages import LineArgs, Progress, QuestionArgs
from gridhunt_plans.minimax.questions import Line, Moves, Question
from gridhunt_plans.protocol import Outcome, Part, Task
from gridhunt_plans.symmetry import kept_symmetries
from gridhunt_puzzles.referee import Problem

_STEP_SECONDS = 0.2
_NODES_A_PAUSE = 64


@lru_cache(maxsize=1)
def _bounds(problem: Problem) -> tuple[dict[object, int], dict[object, int]]:
    """Lower and upper bounds on positions' values. A worker keeps them from one job to the next."""
    return {}, {}


class Analysis:
    """Its work is in generators, which pause every few nodes."""

    def __init__(self, problem: Problem, memory: int) -> None:
        self._problem, self._rules = problem, problem.rules_as(PluginGame)
        self._stepper = self._rules.stepper
        self._lower, self._upper = _bounds(problem)
        self._most_bounds = self._stepper.table_size(problem.board, memory) // 2
        self.question: Question | None = None  # the one in hand, whose `untried` includes the turn being searched
        self.nodes = 0

    def follow(self, line: Line) -> Iterator[None]:
        """Extends the line to the end of the game."""
        while self._stepper.moves(self._stepper.play(self._problem.board, line.order)):
            yield from self.answer(line.order, line.next_aim(len(line.order) % 2))
            assert self.question is not None
            line.learn(self.question)
            self.question = None
            yield

    def answer(self, order: Moves, aim: int) -> Iterator[None]:
        """Tries the moves of a position until `question` is answered."""
        position = self._stepper.play(self._problem.board, order)
        moves = self._stepper.moves(position)
        fixing = [image for image in kept_symmetries(self._problem) if all(image[cell] == cell for cell in order)]
        untried = [[cell] for cell in moves if not any(image[cell] < cell and image[cell] in moves for image in fixing)]
        question = self.question = Question(
            aim, len(order) % 2, untried, bound=None if moves else self._rules.lead(position)
        )
        while untried and not question.succeeded:
            bound = yield from self._bound(self._stepper.after(position, untried[0][0]), aim)
            question.learn(untried.pop(0), bound)

    def _bound(self, position: Position, aim: int) -> Generator[None, None, int]:
        """A lower bound on the value that reaches the aim, or an upper bound that does not."""
        self.nodes += 1
        if self.nodes % _NODES_A_PAUSE == 0:
            yield
        key = self._stepper.key(position)
        if (known := self._lower.get(key, aim - 1)) >= aim or (known := self._upper.get(key, aim)) < aim:
            return known
        first_moves, bounds = position.played % 2 == 0, []
        for cell in self._stepper.moves(position):
            bounds.append((yield from self._bound(self._stepper.after(position, cell), aim)))
            if (bounds[-1] >= aim) == first_moves:
                break
        if not bounds:
            return self._rules.lead(position)
        bound = max(bounds) if first_moves else min(bounds)
        table = self._lower if bound >= aim else self._upper
        if len(table) >= self._most_bounds:
            table.clear()
        table[key] = bound
        return bound


def work_for(work: Iterator[None], seconds: float) -> bool:
    """Returns whether there is more to do."""
    pause = time.monotonic() + seconds
    return any(time.monotonic() >= pause for _ in work)


class Minimax:
    args_type, scope_type = LineArgs | QuestionArgs, None

    def __init__(self, task: Task[LineArgs | QuestionArgs, None]) -> None:
        args, self._analysis = task.args, Analysis(task.problem, task.memory)
        self._line = args.line if isinstance(args, LineArgs) else None
        self._work = (
            self._analysis.follow(args.line)
            if isinstance(args, LineArgs)
            else self._analysis.answer(args.order, args.aim)
        )
        self._seconds_left, self._over = args.effort, False

    def step(self, to_beat: int | None) -> bool:
        seconds = min(_STEP_SECONDS, self._seconds_left)
        self._seconds_left -= seconds
        self._over = not work_for(self._work, seconds) or self._seconds_left <= 0
        return not self._over

    def outcome(self) -> Outcome:
        if self._over:
            return Outcome(nodes=self._analysis.nodes, data=Progress(question=self._analysis.question, line=self._line))
        return Outcome(nodes=self._analysis.nodes, rest=[Part()])
