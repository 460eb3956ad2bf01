"""The solver `sums.beam`: many narrow passes, each with its own weights, that keep ever more of the best game."""

import math
from collections.abc import Iterator

import numpy as np

from gridhunt_families.sums.rules import SumsRules
from gridhunt_kernels.arrays import degrees
from gridhunt_kernels.sums.beam.grid import Weights, anywhere, beam_grid, two_steps
from gridhunt_kernels.sums.beam.layer import BeamRanking, advance, new_children, new_states, open_with
from gridhunt_kernels.sums.record_search import RecordSearch
from gridhunt_plans.protocol import Task
from gridhunt_plans.search_args import SearchArgs
from gridhunt_puzzles.boards import Order
from gridhunt_puzzles.referee import Game, Problem

MAX_WIDTH = 2**15  # the history holds slots in 16 bits
_STATES_A_CALL = 20_000
_SMALL_CELLS = 32
_LEAST_CHILDREN = 6  # room for this many to a state


class Passes:
    """A pass goes from an opening to finished games. This holds the arrays that the passes of one width share."""

    def __init__(self, problem: Problem, width: int) -> None:
        rules, self._board = problem.rules_as(SumsRules), problem.board
        size = self._board.size
        self._width = width
        self._grid = beam_grid(self._board)
        self._states = new_states(size, width)
        self.is_small = size <= _SMALL_CELLS
        branching = size if self.is_small else max(_LEAST_CHILDREN, min(2 * len(self._board.edges) // size, 32))
        self._children = new_children(branching * width + size)
        self._isolated = np.full(size, float(rules.isolated or 0))
        self._isolated[: rules.seeds] = 1
        self._live = 0
        self._opening: Order = ()

    def run(self, opening: Order, weights: Weights, remembered: int, any_cell: bool = False) -> Iterator[int]:
        """Yields the number of states made, piece by piece. The opening has at least one move, and leaves one.

        With `any_cell` it tries every empty cell; otherwise the game follows a path from its second move, while it can.
        """
        grid, size = self._grid, self._board.size
        self._opening, self._live = opening, 1
        open_with(grid, self._states, np.array(opening, np.uint16), self._isolated)
        layers = max(1, _STATES_A_CALL // self._width)
        ranking = self._ranking(weights, remembered, any_cell)
        for first in range(len(opening), size, layers):
            top = min(first + layers, size)
            self._live = advance(grid, self._states, self._children, ranking, self._isolated, (first, top), self._live)
            yield (top - first) * self._width

    def _ranking(self, weights: Weights, remembered: int, any_cell: bool) -> BeamRanking:
        board, bonus = self._board, weights.bonus(self._grid)
        scratch = np.zeros(board.size, np.bool_), np.zeros(board.size, np.uint16)
        if any_cell:
            rows = anywhere(board), anywhere(board), anywhere(board)
            return BeamRanking(bonus * 0.1, weights.second, 0.0, remembered, *rows, *scratch)
        # Without triangles, what a cell gains from earlier ones shows only two moves ahead.
        around = self._grid.around
        rows = around, two_steps(board), two_steps(board) if board.lattice in ("edge", "tri", "knight") else around
        return BeamRanking(bonus, weights.second, weights.fork, remembered, *rows, *scratch)

    def game(self) -> Order:
        """The finished pass's highest ranked."""
        slot, backwards = self._states.slots[self._children.rank[self._children.chosen[: self._live]].argmax()], []
        for position in range(self._board.size - 1, len(self._opening) - 1, -1):
            slot, cell = self._states.history[position, slot].tolist()
            backwards.append(cell)
        return (*self._opening, *reversed(backwards))


_MOST_STATES = 4_000_000  # in a pass, which bounds its memory
_EXPLORING = 0.4  # the share of a job whose passes keep nothing of the best game


class Beam(RecordSearch):
    def __init__(self, task: Task[SearchArgs]) -> None:
        super().__init__(task)
        board, self._improving = self.board, self.best is not None
        self._weights = Weights.for_board(board)
        widest, usual = max(8, *map(len, board.adjacency)), max(8, 2 * len(board.edges) / board.size)
        self._state_cost = 1e-9 * (100 + 3 * widest * usual + 0.25 * board.size)
        width = 2 * self.random.uniform(1, 2) * math.sqrt(self.effort / self._state_cost / board.size)
        self._passes = Passes(self.problem, int(min(width + 1, MAX_WIDTH, _MOST_STATES / board.size)))

    def run(self) -> Iterator[None]:
        size = self.board.size
        if self.best is None:
            quick = Passes(self.problem, 4)
            self.nodes += sum(quick.run(self._opening(), self._weights, 2))
            self.keep_if_better(self._ending_at_its_peak(quick.game()))
        while self.spent < self.effort:
            weights = self._weights.varied(self.random, self.random.uniform(0.3, 1.3))
            any_cell = self._passes.is_small and self.random.random() < 0.5
            for states in self._passes.run(self._opening(), weights, int(self.random.integers(2, 4)), any_cell):
                self.nodes += states
                self.spent += states * self._state_cost * (1 + any_cell * size / 8)
                yield
            self.spent += 3e-4 + 3e-6 * size
            if self.keep_if_better(self._ending_at_its_peak(self._passes.game())):
                self._weights = self._weights.towards(weights)

    def _opening(self) -> Order:
        """Early choices matter most and are settled first; then the passes refill less and less of the best game."""
        board, progress = self.board, self.spent / max(self.effort, 1e-9)
        share = progress if self._improving else (progress - _EXPLORING) / (1 - _EXPLORING)
        kept = min(int(board.size * share * self.random.uniform(0.5, 1)), board.size - 1)
        if self.best and kept > len(self.prefix):
            return self.best.order[:kept]
        degree = degrees(board)  # a path does best to begin in a corner, or else at an edge
        chance = (degree + 1.0) ** -5 / np.bincount(degree)[degree]
        return self.prefix or (int(self.random.choice(board.size, p=chance / chance.sum())),)

    def _ending_at_its_peak(self, order: Order) -> Game:
        """Cells that follow the largest number are wasted. Played first instead, they lower no value."""
        fixed, game = len(self.prefix), self.problem.replay(order)
        peak = max(range(fixed, len(order)), key=lambda k: game.values[order[k]] or 0, default=len(order))
        if peak >= len(order) - 1 or not self.rules.scores_last:
            return game
        return self.problem.replay(order[:fixed] + order[:peak:-1] + order[fixed : peak + 1])
