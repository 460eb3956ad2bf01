"""The exact solver and the opponent for the built-in games for two."""

import math

from gridhunt_kernels.games.differences import DifferencesModel
from gridhunt_kernels.games.model import Model
from gridhunt_kernels.games.nz import NzModel
from gridhunt_kernels.games.sampler import Sampler
from gridhunt_kernels.games.search import NODES, PLY, new_stack, search
from gridhunt_kernels.games.sums import SumsModel
from gridhunt_plans.minimax.analysis import Analysis, ExactSolver, Search, TurnChooser
from gridhunt_plans.minimax.questions import ChooseArgs, Moves, distinct
from gridhunt_plans.protocol import Task
from gridhunt_puzzles.game_rules import Position
from gridhunt_puzzles.referee import Problem

_SLICE = 10_000.0
_MOST_RANKING = 30_000.0
_RANKING_PER_PAIR = 60.0  # of moves
_RANKING_NODES, _OPPONENT_NODES = 50_000, 2_000_000
_REFEREE_COST = 5.0  # for each cell of a position


def model_of(problem: Problem) -> Model:
    return {"sums-duel": SumsModel, "differences-duel": DifferencesModel}.get(problem.rules.name, NzModel)(problem)


class CompiledAnalysis(Analysis):
    def __init__(self, problem: Problem, memory: int) -> None:
        super().__init__(problem, memory)
        self._model = model_of(problem)
        self._stack = new_stack(self._model, memory)

    def turns(self, position: Position) -> tuple[list[Moves], float]:
        board, turns = self.problem.board, position.turns
        effort = min(_MOST_RANKING, _RANKING_PER_PAIR * len(turns) ** 2) if len(turns) > 1 else 0.0
        if effort:
            turns, _ = Sampler(self._model, position, seed=0, most_nodes=_RANKING_NODES).run(effort)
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


class Minimax(ExactSolver):
    analysis_type = CompiledAnalysis


class Opponent(TurnChooser):
    def __init__(self, task: Task[ChooseArgs, None]) -> None:
        model = model_of(task.problem)
        super().__init__(task, CompiledAnalysis, model.only_sampled_from)
        self._sampler = Sampler(model, self.position, task.args.seed, _OPPONENT_NODES)

    def sample(self, effort: float) -> tuple[Moves, float]:
        turns, prospects = self._sampler.run(effort)
        return list(turns[0]), prospects
