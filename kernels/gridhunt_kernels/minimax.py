"""The solvers of every game for two: they answer questions, follow lines, audit and choose turns, by its `Analysis`."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator
from itertools import takewhile
from pkgutil import resolve_name
from typing import Any

from gridhunt_kernels.compiling import compile_clock
from gridhunt_plans.minimax.family import GameFamily
from gridhunt_plans.minimax.proof import STRATEGY, HoldArgs, HoldScope
from gridhunt_plans.minimax.questions import Advice, ChooseArgs, Line, Moves, Progress, Question, SolveArgs
from gridhunt_plans.protocol import Outcome, Part, Task
from gridhunt_plans.registry import family_as, solver_class
from gridhunt_puzzles.boards import Order
from gridhunt_puzzles.game_rules import FIRST, Position, for_two
from gridhunt_puzzles.reading.positions import starting_at
from gridhunt_puzzles.referee import Problem

Work = Iterator[float]  # pauses now and then, and yields the effort just used, in rough microseconds
Search = Generator[float, None, int]  # work that ends with a bound
Guess = tuple[list[Order], float]  # turns, the most promising first, and the mover's average `reward` after the first

_THOUGHT = 20_000.0  # of each kind, in an opponent's step. A step is short, so that a thinking time is kept
_SECOND = 1e6
_FIRST_STEP, _LONGEST_STEP = 0.05 * _SECOND, 0.2 * _SECOND


def _spend(work: Work, effort: float) -> bool:
    """Runs until about this much effort is used, and returns whether there is more to do."""
    return any((effort := effort - used) <= 0 for used in work)


def reward(lead: int, mover: int | None) -> float:
    return 0.5 if lead == 0 else float((lead > 0) == (mover == FIRST))


class Analysis(ABC):
    """It does one piece of work at a time."""

    only_sampled_from = math.inf  # with this many empty cells, exact search is a waste of an opponent's time

    def __init__(self, problem: Problem, memory: int) -> None:
        self.problem, self.rules = problem, for_two(problem.rules)
        self.question: Question | None = None  # the one in hand, whose `untried` includes the turn being searched
        self.nodes = 0
        self._listed: tuple[Moves, list[Moves]] | None = None  # the last question's moves, and the turns after them

    @abstractmethod
    def turns(self, position: Position) -> tuple[list[Moves], float]:
        """Those that differ by more than a symmetry, the most promising first, and the effort of listing them."""

    @abstractmethod
    def bound(self, order: Moves, aim: int) -> Search:
        """A lower bound on the value that reaches the aim, or an upper bound that does not."""

    @abstractmethod
    def guesses(self, position: Position, seed: int, effort: float) -> Iterator[Guess]:
        """From random games: a better guess after each such effort, without end."""

    def position(self, order: Moves) -> Position:
        return self.rules.position(self.problem.board, tuple(order))

    def follow(self, line: Line) -> Work:
        """Extends the line to the end of the game."""
        while (mover := self.position(line.order).mover) is not None:
            yield from self.answer(line.order, line.next_aim(mover), line.best)
            assert self.question is not None
            line.learn(self.question)
            self.question = None
            yield 0.0

    def answer(self, order: Moves, aim: int, first_try: Moves | None = None) -> Work:
        """Tries the turns of a position until `question` is answered."""
        position = self.position(order)
        if position.mover is None:
            self.question = Question(aim, FIRST, [], bound=position.lead)
            return
        turns, effort = (self._listed[1], 0.0) if self._listed and self._listed[0] == order else self.turns(position)
        self._listed = order, turns
        untried = sorted(turns, key=lambda turn: turn != first_try)
        question = self.question = Question(aim, position.mover, untried)
        yield effort
        while untried and not question.succeeded:
            bound = yield from self.bound(order + untried[0], aim)
            question.learn(untried.pop(0), bound)


def _analysis_of(problem: Problem, memory: int) -> Analysis:
    with compile_clock.timing():  # it may load numba
        kind: type[Analysis] = resolve_name(family_as(problem.rules, GameFamily).analysis)
    return kind(problem, memory)


class ExactSolver:
    args_type, scope_type = SolveArgs, None

    def __init__(self, task: Task[SolveArgs, None]) -> None:
        args, self._line = task.args, task.args.line
        self._budget, self._step, self._running = args.effort * _SECOND, _FIRST_STEP, True
        self._analysis = analysis = _analysis_of(starting_at(task.problem, args.position), task.memory)
        self._work = analysis.follow(args.line) if args.line else analysis.answer(args.order, args.aim)

    def step(self, to_beat: int | None) -> bool:
        effort = min(self._step, self._budget)
        self._budget, self._step = self._budget - effort, min(2 * self._step, _LONGEST_STEP)
        self._running = _spend(self._work, effort) and self._budget > 0
        return self._running

    def split(self, parts: int) -> Outcome | None:
        """Gives up the rest of its budget, so that the plan can hand the untried turns to the idle workers.

        They are not parts of this job, since one turn's answer may make the others needless.
        """
        self._budget = 0
        return None

    def outcome(self) -> Outcome:
        if self._running:
            return Outcome(nodes=self._analysis.nodes, rest=[Part()])
        return Outcome(nodes=self._analysis.nodes, data=Progress(question=self._analysis.question, line=self._line))


class Audit:
    """Asks again whether a side is sure of its lead. Where the game has strategies, the referee then replays one."""

    args_type, scope_type = HoldArgs, HoldScope

    def __init__(self, task: Task[HoldArgs, HoldScope]) -> None:
        self._task, self._analysis = task, _analysis_of(task.problem, task.memory)
        self._bound: int | None = None  # on the other side's lead
        self._work = self._check()

    def step(self, to_beat: int | None) -> bool:
        pause = time.monotonic() + _LONGEST_STEP / _SECOND
        return any(time.monotonic() >= pause for _ in self._work)

    def outcome(self) -> Outcome:
        if self._bound is None:
            return Outcome(nodes=self._analysis.nodes, rest=[Part(self._task.scope)])
        return Outcome(nodes=self._analysis.nodes, bound=self._bound, settled=self._task.scope)

    def _check(self) -> Work:
        analysis, args, order = self._analysis, self._task.args, self._task.scope.order
        yield from analysis.answer(order, args.aim)
        assert analysis.question and analysis.question.bound is not None
        bound = analysis.question.bound * (-1 if args.side == FIRST else 1)
        if bound <= -args.least and analysis.rules.has_strategies:
            strategy: Any = solver_class(STRATEGY, analysis.problem)(self._task)
            bound = -args.least if (yield from strategy.holds(analysis.position(order))) else 1 - args.least
        self._bound = bound


class Opponent:
    """Chooses a turn in the time allowed: by exact search if that finishes, and otherwise by sampling."""

    args_type, scope_type = ChooseArgs, None

    def __init__(self, task: Task[ChooseArgs, None]) -> None:
        sampling = _analysis_of(task.problem, task.memory)
        self._position = position = sampling.position(task.args.order)
        self._guesses, self._most = sampling.guesses(position, task.args.seed, _THOUGHT), sampling.rules.most_lead
        self._line = line = Line.opening(sampling.rules, position.order)
        too_early = position.values.count(None) >= sampling.only_sampled_from or sampling.rules.past_limit(position)
        exact = () if too_early else _analysis_of(task.problem, task.memory).follow(line)
        self._exact = takewhile(lambda _: len(line.order) == len(position.order), exact)

    def step(self, to_beat: int | None) -> bool:
        self._guess = next(self._guesses)
        _spend(self._exact, _THOUGHT)
        return not self._solved_turn() and bool(self._position.turns[1:])

    def outcome(self) -> Outcome:
        (turns, prospects), value = self._guess, self._line.value
        prospects = prospects if value is None else reward(value, self._position.mover)
        return Outcome(data=Advice(turn=self._solved_turn() or list(turns[0]), prospects=prospects, value=value))

    def _solved_turn(self) -> Moves:
        """In a lost game every turn is as good as another, but the sampled one makes the win hardest to find."""
        most, position = self._most, self._position
        lost = most is not None and self._line.value == (-most if position.mover == FIRST else most)
        return [] if lost else self._line.order[len(position.order) :]
