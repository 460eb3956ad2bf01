"""The exact solver and the opponent for the built-in games for two."""

from itertools import islice

from gridhunt_kernels.games.engine import Prover, Sampler, model_of
from gridhunt_plans.minimax.analysis import THOUGHT, Analysis, ExactSolver, Search, TurnChooser
from gridhunt_plans.minimax.questions import ChooseArgs, Moves, distinct
from gridhunt_plans.protocol import Task
from gridhunt_puzzles.game_rules import Position
from gridhunt_puzzles.referee import Problem

_SLICE = 10_000.0
_MOST_RANKING = 30_000.0
_RANKING_PER_PAIR = 60.0  # of moves
_RANKING_NODES, _OPPONENT_NODES = 50_000, 2_000_000
_REFEREE_COST = 5.0  # for each cell of a position
_MOST_OUTCOMES = 16  # of one cascade, to be compared


class _Analysis(Analysis):
    def __init__(self, problem: Problem, memory: int) -> None:
        super().__init__(problem, memory)
        self._prover = Prover(problem, memory)
        self._ranked: tuple[Position, list[Moves]] | None = None  # the last position, and its turns

    def turns(self, position: Position) -> tuple[list[Moves], float]:
        if self._ranked and self._ranked[0] == position:
            return self._ranked[1], 0.0
        board, turns = self.problem.board, position.turns
        effort = min(_MOST_RANKING, _RANKING_PER_PAIR * len(turns) ** 2) if len(turns) > 1 else 0.0
        if effort:
            sampler = Sampler(self.problem, position, seed=0, most_nodes=_RANKING_NODES)
            sampler.run(effort)
            turns = sampler.ranking()
        successors = (after for turn in turns for after in self.rules.outcomes(board, position, turn))
        ranked = [list(after.order[len(position.order) :]) for after in distinct(self.problem, position, successors)]
        self._ranked = position, ranked
        return ranked, effort + _REFEREE_COST * board.size * len(turns)

    def bound(self, order: Moves, aim: int) -> Search:
        if (most := self.rules.most_lead) is not None and not -most < aim <= most:  # no game can pass that lead
            return most if aim > most else -most
        self._prover.ask(self.position(order), aim)
        yield _REFEREE_COST * self.problem.board.size
        bound = None
        while bound is None:
            before = self._prover.effort
            bound, self.nodes = self._prover.answer(_SLICE), self._prover.nodes
            yield self._prover.effort - before
        return bound


class Minimax(ExactSolver):
    analysis_type = _Analysis


class Opponent(TurnChooser):
    def __init__(self, task: Task[ChooseArgs, None]) -> None:
        super().__init__(task, _Analysis, model_of(task.problem).only_sampled_from)
        self._sampler = Sampler(task.problem, self.position, task.args.seed, _OPPONENT_NODES)

    def sample(self, effort: float) -> None:
        self._sampler.run(effort)

    def sampled(self) -> tuple[Moves, float]:
        turn = self._sampler.ranking()[0]
        outcomes = list(islice(self.rules.outcomes(self.problem.board, self.position, turn), _MOST_OUTCOMES))
        after = outcomes[0] if len(outcomes) == 1 else max(outcomes, key=self._prospects)
        return list(after.order[len(self.position.order) :]), self._sampler.reward()

    def _prospects(self, after: Position) -> float:
        if after.mover is None:
            return self.reward(after.lead)
        sampler = Sampler(self.problem, after, seed=0, most_nodes=0)
        sampler.run(THOUGHT)
        return sampler.reward() if after.mover == self.position.mover else 1 - sampler.reward()
