"""A pass of the beam: from an opening to finished games."""

from collections.abc import Iterator

import numpy as np

from gridhunt_families.sums.rules import SumsRules
from gridhunt_kernels.sums.beam.grid import anywhere, beam_grid, two_steps
from gridhunt_kernels.sums.beam.layer import new_children, new_states, open_with
from gridhunt_kernels.sums.beam.ranking import BeamRanking, advance
from gridhunt_kernels.sums.beam.weights import Weights
from gridhunt_puzzles.boards import Order
from gridhunt_puzzles.referee import Problem

MAX_WIDTH = 2**15  # the history holds slots in 16 bits
_STATES_A_CALL = 20_000
_SMALL_CELLS = 32
_LEAST_CHILDREN = 6  # room for this many to a state


class Passes:
    """Holds the arrays that the passes of one width share."""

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
