"""Solves and plays any game for two, in plain Python: by alpha-beta with a null window, and by random games."""

import math
import random
import time
from collections.abc import Iterator
from functools import lru_cache
from itertools import count

from gridhunt_families.plugins.plays import Play
from gridhunt_families.plugins.rules import PluginGame
from gridhunt_kernels.minimax import Analysis, Guess, Search, reward
from gridhunt_plans.minimax.questions import Moves
from gridhunt_plans.symmetry import kept_symmetries
from gridhunt_puzzles.game_rules import Position
from gridhunt_puzzles.referee import Problem

_NODES_A_PAUSE = 64


@lru_cache(maxsize=1)
def _bounds(problem: Problem) -> tuple[dict[object, int], dict[object, int]]:
    """Lower and upper bounds on positions' values. A worker keeps them from one job to the next."""
    return {}, {}


def _microseconds() -> float:
    """A user's code has no known cost, so its effort is timed."""
    return time.monotonic() * 1e6


class PluginAnalysis(Analysis):
    def __init__(self, problem: Problem, memory: int) -> None:
        super().__init__(problem, memory)
        self._game = problem.rules_as(PluginGame)
        self._resumed = _microseconds()
        self._lower, self._upper = _bounds(problem)
        self._most_bounds = memory // 4 // (250 + 8 * problem.board.size)  # so that both tables fit into half of it

    def turns(self, position: Position) -> tuple[list[Moves], float]:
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

    def guesses(self, position: Position, seed: int, effort: float) -> Iterator[Guess]:
        """Each game begins with the move whose upper confidence bound is highest."""
        start, choose = self._game.played(self.problem.board, position.order), random.Random(seed)
        cells, pause = choose.sample(position.moves, len(position.moves)), _microseconds() + effort
        games, means = dict.fromkeys(cells, 1), dict.fromkeys(cells, 0.5)  # each starts with one draw
        for doubt in map(math.log, count(2)):
            cell = max(cells, key=lambda cell: means[cell] + math.sqrt(doubt / games[cell]))
            play = start.copy().play(cell)
            while moves := play.moves():
                play.play(choose.choice(moves))
            games[cell] += 1
            means[cell] += (reward(self._game.lead(play), position.mover) - means[cell]) / games[cell]
            if _microseconds() >= pause:
                yield [(max(cells, key=means.__getitem__),)], max(means.values())
                pause = _microseconds() + effort
