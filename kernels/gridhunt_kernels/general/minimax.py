"""Solves and plays any game for two, in plain Python: by alpha-beta with a null window, and by random games."""

import math
import random
import time
from functools import lru_cache
from itertools import count

from gridhunt_families.plugins.games import MAX_EXACT_CELLS, PluginGame
from gridhunt_families.plugins.plays import Play
from gridhunt_plans.minimax.analysis import Analysis, ExactSolver, Search, TurnChooser, Work, spend
from gridhunt_plans.minimax.questions import ChooseArgs, Moves
from gridhunt_plans.protocol import Task
from gridhunt_plans.symmetry import kept_symmetries
from gridhunt_puzzles import game_rules
from gridhunt_puzzles.referee import Problem

_NODES_A_PAUSE = 64


@lru_cache(maxsize=1)
def _bounds(problem: Problem) -> tuple[dict[object, int], dict[object, int]]:
    """Lower and upper bounds on positions' values. A worker keeps them from one job to the next."""
    return {}, {}


def _microseconds() -> float:
    """A user's code has no known cost, so its effort is timed."""
    return time.monotonic() * 1e6


class _Analysis(Analysis):
    def __init__(self, problem: Problem, memory: int) -> None:
        super().__init__(problem, memory)
        self._game = problem.rules_as(PluginGame)
        self._resumed = _microseconds()
        self._lower, self._upper = _bounds(problem)
        self._most_bounds = memory // 4 // (250 + 8 * problem.board.size)  # so that both tables fit into half of it

    def turns(self, position: game_rules.Position) -> tuple[list[Moves], float]:
        order, moves = position.order, position.moves
        fixing = [image for image in kept_symmetries(self.problem) if all(image[cell] == cell for cell in order)]
        return [[cell] for cell in moves if not any(image[cell] < cell and image[cell] in moves for image in fixing)], 0

    def bound(self, order: Moves, aim: int) -> Search:
        return self._bound(self._game.played(self.problem.board, order), aim)

    def _bound(self, position: Play, aim: int) -> Search:
        self.nodes += 1
        if self.nodes % _NODES_A_PAUSE == 0:
            yield _microseconds() - self._resumed
            self._resumed = _microseconds()
        key = position.key()
        if (known := self._lower.get(key, aim - 1)) >= aim or (known := self._upper.get(key, aim)) < aim:
            return known
        first_moves, bounds = len(position.order) % 2 == 0, []
        for cell in position.moves():
            bounds.append((yield from self._bound(position.copy().play(cell), aim)))
            if (bounds[-1] >= aim) == first_moves:
                break
        if not bounds:
            return self._game.lead(position)
        bound = max(bounds) if first_moves else min(bounds)
        table = self._lower if bound >= aim else self._upper
        if len(table) >= self._most_bounds:
            table.clear()
        table[key] = bound
        return bound


class Minimax(ExactSolver):
    analysis_type = _Analysis


class Opponent(TurnChooser):
    def __init__(self, task: Task[ChooseArgs, None]) -> None:
        super().__init__(task, _Analysis, only_sampled_from=MAX_EXACT_CELLS + 1)
        self._random = random.Random(task.args.seed)
        moves = self._random.sample(self.position.moves, len(self.position.moves))
        self._games, self._wins = dict.fromkeys(moves, 1), dict.fromkeys(moves, 0.5)  # each starts with one draw
        self._sampling = self._random_games()

    def sample(self, effort: float) -> tuple[Moves, float]:
        spend(self._sampling, effort)
        cell = max(self._games, key=self._prospects)
        return [cell], self._prospects(cell)

    def _prospects(self, cell: int) -> float:
        return self._wins[cell] / self._games[cell]

    def _random_games(self) -> Work:
        """Each after the move whose upper confidence bound is highest."""
        game = self.problem.rules_as(PluginGame)
        start = game.played(self.problem.board, self.position.order)
        for played in count(2):
            began, doubt = _microseconds(), math.log(played)
            cell = max(self._games, key=lambda cell: self._prospects(cell) + math.sqrt(doubt / self._games[cell]))
            position = start.copy().play(cell)
            while moves := position.moves():
                position.play(self._random.choice(moves))
            self._games[cell] += 1
            self._wins[cell] += self.reward(game.lead(position))
            yield _microseconds() - began
