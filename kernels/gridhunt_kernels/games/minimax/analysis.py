"""Answers questions and follows lines. The work is in generators, which pause whenever they have used some effort."""

from collections.abc import Iterator

from gridhunt_kernels.games.minimax.engine import Prover, Sampler
from gridhunt_plans.minimax.questions import Line, Moves, Question
from gridhunt_plans.minimax.symmetry import distinct
from gridhunt_puzzles.game_rules import FIRST, Position, for_two
from gridhunt_puzzles.referee import Problem

Work = Iterator[float]  # yields the effort just used, in rough microseconds

_SLICE = 10_000.0
_MOST_RANKING = 30_000.0
_RANKING_PER_PAIR = 60.0  # of moves
_RANKING_NODES = 50_000
_REFEREE_COST = 5.0  # for each cell of a position


class Analysis:
    def __init__(self, problem: Problem, memory: int) -> None:
        self._problem, self._rules = problem, for_two(problem.rules)
        self.prover = Prover(problem, memory)
        self.question: Question | None = None  # the one in hand, whose `untried` includes the turn being searched
        self._turns: tuple[Moves, list[Moves]] | None = None  # of the last position ranked

    def position(self, order: Moves) -> Position:
        return self._rules.position(self._problem.board, tuple(order))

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
        effort = self._rank_turns(position)
        assert self._turns is not None
        untried = sorted(self._turns[1], key=lambda turn: turn != first_try)
        question = self.question = Question(aim, position.mover, untried)
        yield effort
        while untried and not question.succeeded:
            bound = self._bound_by_the_rules(aim)
            self.prover.ask(self.position(order + untried[0]), aim)
            yield _REFEREE_COST * self._problem.board.size
            while bound is None:
                before = self.prover.effort
                bound = self.prover.answer(_SLICE)
                yield self.prover.effort - before
            question.learn(untried.pop(0), bound)

    def _bound_by_the_rules(self, aim: int) -> int | None:
        """The answer to a question about a lead that no game can pass."""
        most = self._rules.most_lead
        if most is None or -most < aim <= most:
            return None
        return most if aim > most else -most

    def _rank_turns(self, position: Position) -> float:
        """Lists the turns that differ by more than a symmetry, the most promising first. Returns the effort."""
        order, board, turns = list(position.order), self._problem.board, position.turns
        if self._turns is not None and self._turns[0] == order:
            return 0.0
        effort = min(_MOST_RANKING, _RANKING_PER_PAIR * len(turns) ** 2) if len(turns) > 1 else 0.0
        if effort:
            sampler = Sampler(self._problem, position, seed=0, most_nodes=_RANKING_NODES)
            sampler.run(effort)
            turns = sampler.ranking()
        successors = (after for turn in turns for after in self._rules.outcomes(board, position, turn))
        self._turns = (
            order,
            [list(after.order[len(order) :]) for after in distinct(self._problem, position, successors)],
        )
        return effort + _REFEREE_COST * board.size * len(turns)


def spend(work: Work, effort: float) -> bool:
    """Runs until about this much effort is used, and returns whether there is more to do."""
    for used in work:
        effort -= used
        if effort <= 0:
            return True
    return False
