"""The Game of Differences: number a path 1, 2, 3, ... and score the differences of neighbouring cells."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from gridhunt_families.differences.orders import find_order
from gridhunt_puzzles.boards import Board, Order
from gridhunt_puzzles.errors import IllegalGame
from gridhunt_puzzles.rules import Rules, Values, spelt_out

_HOW = (
    "Write 1 anywhere, then each next number in an empty neighbour of the last, until there is none. "
    "The score is the {} of the differences between neighbouring numbers."
)


@dataclass(frozen=True)
class DifferencesRules(Rules):
    symmetric = True
    default_neighbours: str = "edge"
    product: bool = False

    def play(self, board: Board, order: Order) -> Values:
        values: Values = [None] * board.size
        for move, cell in enumerate(order):
            if move and order[move - 1] not in board.adjacency[cell]:
                raise IllegalGame(
                    f"move {move + 1}: cell {board.label(cell)} is not a neighbour of "
                    f"{board.label(order[move - 1])}, which holds {move}"
                ).about(cell=board.cells[cell])
            values[cell] = move + 1
        return values

    def score(self, board: Board, order: Order, values: Values) -> int:
        if not order:
            raise IllegalGame("the game is unfinished: it has no moves")
        for cell in board.adjacency[order[-1]]:
            if values[cell] is None:
                raise IllegalGame(
                    f"the game is unfinished: {len(order)} at {board.label(order[-1])} "
                    f"still has the empty neighbour {board.label(cell)}"
                ).about(cell=board.cells[cell])
        differences = (abs(x - y) for a, b in board.edges if (x := values[a]) and (y := values[b]))
        return math.prod(differences) if self.product else sum(differences)

    def find_order(self, board: Board, values: Sequence[int | None]) -> Order:
        return find_order(board, values)

    def grid_shows(self, order: Order, values: Sequence[int | None]) -> bool:
        return True

    def explain_move(self, value: int, around: Sequence[int]) -> str:
        return f", for differences of {spelt_out([value - other for other in around], ', ')}" if len(around) > 1 else ""


DIFFERENCES = (
    DifferencesRules(
        "differences",
        "Game of Differences: make the sum of the differences as large as possible",
        how_to_play=_HOW.format("sum"),
    ),
    DifferencesRules(
        "differences-product",
        "Game of Differences: make the product of the differences as large as possible",
        how_to_play=_HOW.format("product"),
        product=True,
    ),
)
