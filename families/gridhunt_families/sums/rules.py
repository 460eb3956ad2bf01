"""The Grid of Sums: a cell gets the sum of its filled neighbours."""

from collections.abc import Sequence
from dataclasses import dataclass

from gridhunt_families.sums.orders import best_order
from gridhunt_puzzles.boards import Board, Order, Permutation
from gridhunt_puzzles.errors import IllegalGame, InputError
from gridhunt_puzzles.rules import Rules, Values, spelt_out

_FILL = "Fill every cell once, in any order. A cell gets the sum of its filled neighbours."


@dataclass(frozen=True)
class SumsRules(Rules):
    symmetric = True
    seeds: int = 0  # this many opening moves write 1 wherever they are
    isolated: int | None = 1  # what a later cell with no filled neighbour gets; None forbids the move
    first_cell_starts: bool = False
    scores_last: bool = False  # the last number written, not the largest

    def prepare(self, board: Board) -> Board:
        if board.size < self.seeds:
            raise InputError(f"{self.name} needs a board of at least {self.seeds} cells")
        return board

    def play(self, board: Board, order: Order) -> Values:
        if self.first_cell_starts and order and order[0] != 0:
            raise IllegalGame(f"move 1: {self.name} starts at {board.label(0)}, not at {board.label(order[0])}")
        values: Values = [None] * board.size
        for move, cell in enumerate(order):
            filled = [value for other in board.adjacency[cell] if (value := values[other]) is not None]
            if move < self.seeds:
                values[cell] = 1
            elif filled:
                values[cell] = sum(filled)
            elif self.isolated is None:
                raise IllegalGame(f"move {move + 1}: cell {board.label(cell)} has no filled neighbour")
            else:
                values[cell] = self.isolated
        return values

    def score(self, board: Board, order: Order, values: Values) -> int:
        if None in values:
            raise IllegalGame(f"the game is unfinished: cell {board.label(values.index(None))} is empty")
        written = [values[cell] or 0 for cell in order]
        return written[-1] if self.scores_last else max(written)

    def find_order(self, board: Board, values: Sequence[int | None]) -> Order:
        return best_order(self, board, values, self.seeds, self.first_cell_starts)

    def grid_shows(self, order: Order, values: Sequence[int | None]) -> bool:
        return not self.scores_last or values[order[-1]] == max(value or 0 for value in values)

    def keeps(self, board: Board, symmetry: Permutation) -> bool:
        return not self.first_cell_starts or symmetry[0] == 0

    def explain_move(self, value: int, around: Sequence[int]) -> str:
        return f" = {spelt_out(around, ' + ')}" if len(around) > 1 and sum(around) == value else ""


SUMS = (
    SumsRules(
        "sums",
        "Grid of Sums: make the last number as large as possible",
        how_to_play=f"{_FILL} A cell with none gets 1. The score is the last number written.",
        scores_last=True,
    ),
    SumsRules(
        "sums-two-seeds",
        "Grid of Sums from two 1s: make the largest number as large as possible",
        how_to_play=f"{_FILL} The first two cells get 1, and a later cell with no filled neighbour gets 0. "
        "The score is the largest number.",
        sequence="A221866",
        bounded_by="sums",
        seeds=2,
        isolated=0,
    ),
    SumsRules(
        "sums-one-seed",
        "Grid of Sums from a 1 in the first cell: make the largest number as large as possible",
        how_to_play=f"{_FILL} The first cell in reading order starts with 1, and a later cell with no filled "
        "neighbour gets 0. The score is the largest number.",
        sequence="A224784",
        bounded_by="sums",
        seeds=1,
        isolated=0,
        first_cell_starts=True,
    ),
    SumsRules(
        "sums-min",
        "Grid of Sums: keep the largest number as small as possible",
        how_to_play=f"{_FILL} A cell with none gets 1. The score is the largest number, and lower is better.",
        maximise=False,
        bounds_carry=True,
    ),
    SumsRules(
        "sums-min-connected",
        "Grid of Sums grown from one cell: keep the largest number as small as possible",
        how_to_play=f"{_FILL} The first gets 1, and every later cell must touch a filled one. "
        "The score is the largest number, and lower is better.",
        maximise=False,
        bounded_by="sums-min",
        seeds=1,
        isolated=None,
    ),
)
