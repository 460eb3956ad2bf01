"""What every solver for a game for two does, given its search: answer questions, follow lines and choose turns."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator
from itertools import takewhile
from typing import ClassVar

from gridhunt_plans.minimax.questions import Advice, ChooseArgs, Line, LineArgs, Moves, Progress, Question, QuestionArgs
from gridhunt_plans.protocol import Outcome, Part, Task
from gridhunt_puzzles.game_rules import FIRST, Position, for_two
from gridhunt_puzzles.reading.positions import starting_at
from gridhunt_puzzles.referee import Problem

Work = Iterator[float]  # pauses now and then, and yields the effort just used, in rough microseconds
Search = Generator[float, None, int]  # work that ends with a bound

_THOUGHT = 20_000.0  # of each kind, in an opponent's step. A step is short, so that a thinking time is kept
_SECOND = 1e6
_FIRST_STEP, _LONGEST_STEP = 0.05 * _SECOND, 0.2 * _SECOND


def spend(work: Work, effort: float) -> bool:
    """Runs until about this much effort is used, and returns whether there is more to do."""
    return any((effort := effort - used) <= 0 for used in work)


class Analysis(ABC):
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


class ExactSolver:
    args_type, scope_type = LineArgs | QuestionArgs, None
    analysis_type: ClassVar[type[Analysis]]

    def __init__(self, task: Task[LineArgs | QuestionArgs, None]) -> None:
        self._budget, self._step, self._running = task.args.effort * _SECOND, _FIRST_STEP, True
        self._analysis = self.analysis_type(starting_at(task.problem, task.args.position), task.memory)
        self._line = None
        match task.args:
            case LineArgs(line=line):
                self._line, self._work = line, self._analysis.follow(line)
            case QuestionArgs(order=order, aim=aim):
                self._work = self._analysis.answer(order, aim)

    def step(self, to_beat: int | None) -> bool:
        effort = min(self._step, self._budget)
        self._budget, self._step = self._budget - effort, min(2 * self._step, _LONGEST_STEP)
        self._running = spend(self._work, effort) and self._budget > 0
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


class TurnChooser(ABC):
    """Chooses a turn in the time allowed: by exact search if that finishes, and otherwise by sampling."""

    args_type, scope_type = ChooseArgs, None

    def __init__(self, task: Task[ChooseArgs, None], analysis_type: type[Analysis], only_sampled_from: int) -> None:
        self.problem, self.rules = task.problem, for_two(task.problem.rules)
        self.position = position = self.rules.position(task.problem.board, tuple(task.args.order))
        self._line = line = Line.opening(self.rules, position.order)
        too_early = position.values.count(None) >= only_sampled_from or self.rules.past_limit(position)
        exact = () if too_early else analysis_type(task.problem, task.memory).follow(line)
        self._exact = takewhile(lambda _: len(line.order) == len(position.order), exact)

    @abstractmethod
    def sample(self, effort: float) -> tuple[Moves, float]:
        """Returns the best turn so far, and the mover's prospects."""

    def step(self, to_beat: int | None) -> bool:
        self._sampled = self.sample(_THOUGHT)
        spend(self._exact, _THOUGHT)
        return not self._solved and bool(self.position.turns[1:])

    def outcome(self) -> Outcome:
        value = self._line.value
        turn, prospects = (self._line.order[len(self.position.order) :], 0.0) if self._solved else self._sampled
        prospects = prospects if value is None else self.reward(value)
        return Outcome(data=Advice(turn=turn, prospects=prospects, value=value))

    def reward(self, lead: int) -> float:
        return 0.5 if lead == 0 else float((lead > 0) == (self.position.mover == FIRST))

    @property
    def _solved(self) -> bool:
        """In a lost game every turn is as good as another, but the sampled one makes the win hardest to find."""
        most = self.rules.most_lead
        lost = most is not None and self._line.value == (-most if self.position.mover == FIRST else most)
        return len(self._line.order) > len(self.position.order) and not lost
