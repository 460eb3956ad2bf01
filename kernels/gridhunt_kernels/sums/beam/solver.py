"""The solver `sums.beam`: many narrow passes, each with its own weights, that keep ever more of the best game."""

import math
from collections.abc import Iterator

import numpy as np

from gridhunt_kernels.sums.beam.grid import Weights, beam_grid
from gridhunt_kernels.sums.beam.layer import grow, moves_to, new_pass
from gridhunt_kernels.sums.record_search import SumsSearch
from gridhunt_puzzles.boards import Order

_SMALL_CELLS = 32
_LEAST_CHILDREN = 6  # room for this many to a state
_LONGEST_PASS = 0.4  # of effort
_EXPLORING = 0.4  # the share of a job whose passes keep nothing of the best game


class Beam(SumsSearch):
    def run(self) -> Iterator[None]:
        board, size, weights = self.board, self.board.size, Weights.for_board(self.board)
        widest, usual = max(8, *map(len, board.adjacency)), max(8, 2 * len(board.edges) / size)
        cost = 1e-9 * (100 + 3 * widest * usual + 0.25 * size)  # of a state
        effort = min(2 * self.random.uniform(1, 2) * math.sqrt(self.effort * cost * size), _LONGEST_PASS)
        width = min(int(effort / cost / size) + 1, 2**15)  # the history holds slots in 16 bits
        while self.spent < self.effort:
            varied, opening = weights.varied(self.random, self.random.uniform(0.3, 1.3)), self._opening()
            any_cell, states = size <= _SMALL_CELLS and self.random.random() < 0.5, (size - len(opening)) * width
            order = self.finish(opening, varied, width, int(self.random.integers(2, 4)), any_cell)
            if self.consider(self._ending_at_its_peak(order)):
                weights = weights.towards(varied)
            self.nodes += states
            self.spent += states * cost * (1 + any_cell * size / 8) + 3e-4 + 3e-6 * size
            yield

    def finish(self, opening: Order, weights: Weights, width: int, remembered: int, any_cell: bool = False) -> Order:
        """By one pass. The opening has at least one move, and leaves one."""
        grid, size = beam_grid(self.board), self.board.size
        branching = size if size <= _SMALL_CELLS else max(_LEAST_CHILDREN, min(2 * len(self.board.edges) // size, 32))
        beam, ranking = (
            new_pass(grid, width, branching * width + size),
            weights.ranking(self.board, remembered, any_cell),
        )
        live = grow(grid, ranking, beam, np.array(opening), self.isolated)
        return (*opening, *moves_to(beam, int(beam.ranks[beam.chosen[:live]].argmax()), range(len(opening), size)))

    def _opening(self) -> Order:
        """Early choices matter most and are settled first; then the passes refill less and less of the best game."""
        size, progress = self.board.size, self.spent / self.effort
        share = progress if self.args.start else (progress - _EXPLORING) / (1 - _EXPLORING)
        kept = min(int(size * share * self.random.uniform(0.5, 1)), size - 1)
        if self.best and kept > len(self.prefix):
            return self.best.order[:kept]
        degree = beam_grid(self.board).degree  # a path does best to begin in a corner, or else at an edge
        chance = (degree + 1.0) ** -5 / np.bincount(degree)[degree]
        return self.prefix or (int(self.random.choice(size, p=chance / chance.sum())),)

    def _ending_at_its_peak(self, order: Order) -> Order:
        """Cells that follow the largest number are wasted. Played first instead, they lower no value."""
        fixed, peak = len(self.prefix), self.peak(order) if self.rules.scores_last else len(order) - 1
        return order[:fixed] + order[:peak:-1] + order[fixed : peak + 1]
