"""The compiled search and sampler of the built-in games for two, as their solvers use them."""

import math
from collections.abc import Iterator

from gridhunt_kernels.games import sampler
from gridhunt_kernels.games.differences import DifferencesModel
from gridhunt_kernels.games.nz import NzModel
from gridhunt_kernels.games.search import NODES, PLY, new_stack, search
from gridhunt_kernels.games.sums import SumsModel
from gridhunt_kernels.minimax import Analysis, Guess, Search
from gridhunt_plans.minimax.questions import Moves, distinct
from gridhunt_puzzles.game_rules import Position
from gridhunt_puzzles.referee import Problem

_SLICE = 10_000.0
_MOST_RANKING = 30_000.0
_RANKING_PER_PAIR = 60.0  # of moves
_REFEREE_COST = 5.0  # for each cell of a position
_DUELS = {"sums-duel": SumsModel, "differences-duel": DifferencesModel}


class CompiledAnalysis(Analysis):
    def __init__(self, problem: Problem, memory: int) -> None:
        super().__init__(problem, memory)
        self._model = _DUELS.get(problem.rules.name, NzModel)(problem)
        self._stack, self.only_sampled_from = new_stack(self._model, memory), self._model.only_sampled_from

    def guesses(self, position: Position, seed: int, effort: float) -> Iterator[Guess]:
        return sampler.guesses(self._model, position, seed, effort)

    def turns(self, position: Position) -> tuple[list[Moves], float]:
        board, turns = self.problem.board, position.turns
        effort = min(_MOST_RANKING, _RANKING_PER_PAIR * len(turns) ** 2) if len(turns) > 1 else 0.0
        if effort:
            turns, _ = next(self.guesses(position, 0, effort))
        successors = (after for turn in turns for after in self.rules.outcomes(board, position, turn))
        ranked = [list(after.order[len(position.order) :]) for after in distinct(self.problem, position, successors)]
        return ranked, effort + _REFEREE_COST * board.size * len(turns)

    def bound(self, order: Moves, aim: int) -> Search:
        if (most := self.rules.most_lead) is not None and not -most < aim <= most:  # no game can pass that lead
            return most if aim > most else -most
        model, counters = self._model, self._stack.counters
        model.set_up(self.position(order))
        yield _REFEREE_COST * self.problem.board.size
        counters[PLY], bound = 0, math.nan
        while math.isnan(bound):
            bound = search(model.game, self._stack, float(aim), math.ceil(_SLICE / model.node_cost))
            before, self.nodes = self.nodes, int(counters[NODES])
            yield (self.nodes - before) * model.node_cost
        return int(bound)
