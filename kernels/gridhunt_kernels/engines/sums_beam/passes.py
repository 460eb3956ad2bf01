"""A pass of the beam: from an opening to finished games."""

from collections.abc import Iterator
from typing import cast

import numpy as np

from gridhunt_kernels.engines.sums_beam.falling import fall
from gridhunt_kernels.engines.sums_beam.layer import CHILDREN, new_children, new_states, open_with
from gridhunt_kernels.engines.sums_beam.rising import BeamOutlook, rise
from gridhunt_kernels.engines.sums_beam.taste import Taste
from gridhunt_kernels.engines.sums_beam.terrain import anywhere, survey, two_steps
from gridhunt_puzzles.boards import Order
from gridhunt_puzzles.referee import Problem
from gridhunt_puzzles.sums import SumsRules

MAX_WIDTH = 2**15  # the trail holds slots in 16 bits
_STATES_A_CALL = 20_000
_LOOSE_CELLS = 32


class Passes:
    """Holds the arrays that the passes of one width share."""

    def __init__(self, problem: Problem, width: int) -> None:
        rules, self._board = cast(SumsRules, problem.rules), problem.board
        size = self._board.size
        self._maximise, self._width = rules.maximise, width
        self._terrain = survey(self._board)
        self._states = new_states(size, width)
        self.may_be_loose = size <= _LOOSE_CELLS
        branching = size if self.may_be_loose else max(CHILDREN, min(2 * len(self._board.edges) // size, 32))
        self._children = new_children(branching * width + size)
        self._isolated = np.full(size, float(rules.isolated or 0))
        self._isolated[: rules.seeds] = 1
        self._live = 0
        self._opening: Order = ()

    def run(self, opening: Order, taste: Taste, memory: int, loose: bool = False) -> Iterator[int]:
        """Yields the number of states made, piece by piece. The opening has at least one move, and leaves one.

        A loose pass tries every empty cell; otherwise the game follows a path from its second move, while it can.
        """
        terrain, size = self._terrain, self._board.size
        self._opening, self._live = opening, 1
        open_with(terrain, self._states, np.array(opening, np.uint16), self._isolated)
        layers = max(1, _STATES_A_CALL // self._width)
        outlook = self._outlook(taste, memory, loose)
        for first in range(len(opening), size, layers):
            top = min(first + layers, size)
            arrays, rest = (terrain, self._states, self._children), (self._isolated, (first, top), self._live)
            self._live = rise(*arrays, outlook, *rest) if self._maximise else fall(*arrays, taste.caution, *rest)
            yield (top - first) * self._width

    def _outlook(self, taste: Taste, memory: int, loose: bool) -> BeamOutlook:
        board, promise = self._board, taste.promise(self._terrain)
        scratch = np.zeros(board.size, np.bool_), np.zeros(board.size, np.uint16)
        if loose:
            rows = anywhere(board), anywhere(board), anywhere(board)
            return BeamOutlook(promise * 0.1, taste.second, 0.0, memory, *rows, *scratch)
        # Without triangles, what a cell gains from earlier ones shows only two moves ahead.
        around = self._terrain.around
        rows = around, two_steps(board), two_steps(board) if board.neighbours == "edge" else around
        return BeamOutlook(promise, taste.second, taste.fork, memory, *rows, *scratch)

    def games(self, count: int) -> Iterator[Order]:
        """The finished pass's highest ranked games."""
        ranks = self._children.rank[self._children.chosen[: self._live]]
        for slot in self._states.slots[np.argsort(-ranks, kind="stable")[:count]].tolist():
            backwards = []
            for position in range(self._board.size - 1, len(self._opening) - 1, -1):
                slot, cell = self._states.trail[position, slot].tolist()
                backwards.append(cell)
            yield (*self._opening, *reversed(backwards))
