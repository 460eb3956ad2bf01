"""The solver `sums.beam`: many narrow passes, each with its own weights, that keep ever more of the best game."""

import math
from collections.abc import Iterator

import numpy as np

from gridhunt_families.sums.rules import SumsRules
from gridhunt_kernels.arrays import degrees
from gridhunt_kernels.sums.beam.passes import MAX_WIDTH, Passes
from gridhunt_kernels.sums.beam.weights import Weights
from gridhunt_plans.protocol import Outcome, Task
from gridhunt_plans.search_args import SearchArgs
from gridhunt_puzzles.boards import Order
from gridhunt_puzzles.referee import Game

_STEP = 0.2  # of effort
_MOST_STATES = 4_000_000  # in a pass, which bounds its memory
_EXPLORING = 0.4  # the share of a job whose passes keep nothing of the best game


class Beam:
    args_type, scope_type = SearchArgs, None

    def __init__(self, task: Task[SearchArgs]) -> None:
        self._problem = problem = task.problem
        self._rules, size = problem.rules_as(SumsRules), problem.board.size
        self._prefix: Order = task.args.prefix or ((0,) if self._rules.first_cell_starts else ())
        self._rng = np.random.default_rng(task.args.seed % 2**128)
        self._weights = Weights.for_board(problem.board)
        self._effort, self._spent, self._nodes = task.args.effort, 0.0, 0
        self._best = problem.replay(task.args.start) if task.args.start else None
        self._improving = self._best is not None
        self._state_cost = self._cost_of_a_state()
        width = 2 * self._rng.uniform(1, 2) * math.sqrt(self._effort / self._state_cost / size)
        self._passes = Passes(problem, int(min(width + 1, MAX_WIDTH, _MOST_STATES / size)))
        self._work = self._search()

    def step(self, to_beat: int | None) -> bool:
        pause = self._spent + _STEP
        return any(self._spent >= pause for _ in self._work)

    def outcome(self) -> Outcome:
        return Outcome([self._best.order] if self._best else [], self._nodes)

    def _cost_of_a_state(self) -> float:
        board = self._problem.board
        widest = max(8, *map(len, board.adjacency))
        if self._rules.maximise:
            return 1e-9 * (100 + 3 * widest * max(8, 2 * len(board.edges) / board.size) + 0.25 * board.size)
        return 1e-9 * (200 + 60 * len(board.edges) / board.size + 2 * board.size)

    def _search(self) -> Iterator[None]:
        """Yields after each piece of work, but not before there is a game."""
        size = self._problem.board.size
        if max(len(self._prefix), 1) >= size:
            self._consider(self._prefix or (0,))
            return
        if self._best is None:
            quick = Passes(self._problem, 4)
            self._nodes += sum(quick.run(self._opening(), self._weights, 2))
            self._consider(next(quick.games(1)))
        while self._spent < self._effort:
            weights = self._weights.varied(self._rng, self._rng.uniform(0.3, 1.3))
            any_cell = self._passes.is_small and self._rng.random() < 0.5
            for states in self._passes.run(self._opening(), weights, int(self._rng.integers(2, 4)), any_cell):
                self._nodes += states
                self._spent += states * self._state_cost * (1 + any_cell * size / 8)
                yield
            self._spent += 3e-4 + 3e-6 * size
            for order in self._passes.games(1 if self._rules.maximise else 4):
                if self._consider(order):
                    self._weights = self._weights.towards(weights)

    def _opening(self) -> Order:
        """Early choices matter most and are settled first; then the passes refill less and less of the best game."""
        board, progress = self._problem.board, self._spent / max(self._effort, 1e-9)
        share = progress if self._improving else (progress - _EXPLORING) / (1 - _EXPLORING)
        kept = min(int(board.size * share * self._rng.uniform(0.5, 1)), board.size - 1)
        if self._best and kept > len(self._prefix):
            return self._best.order[:kept]
        degree = degrees(board)  # a path does best to begin in a corner, or else at an edge
        chance = (degree + 1.0) ** -5 / np.bincount(degree)[degree]
        return self._prefix or (int(self._rng.choice(board.size, p=chance / chance.sum())),)

    def _consider(self, order: Order) -> bool:
        game = self._problem.replay(order)
        if self._rules.scores_last:
            game = self._ending_at_its_peak(game)
        if improved := self._problem.better(game.score, self._best.score if self._best else None):
            self._best = game
        return improved

    def _ending_at_its_peak(self, game: Game) -> Game:
        """Cells that follow the largest number are wasted. Played first instead, they lower no value."""
        fixed, order = len(self._prefix), game.order
        peak = max(range(fixed, len(order)), key=lambda k: game.values[order[k]] or 0, default=len(order))
        if peak >= len(order) - 1:
            return game
        return self._problem.replay(order[:fixed] + order[:peak:-1] + order[fixed : peak + 1])
