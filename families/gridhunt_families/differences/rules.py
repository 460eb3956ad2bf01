"""The Game of Differences: number a path 1, 2, 3, ... and score the differences of neighbouring cells."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from gridhunt_puzzles.boards import Board, Order
from gridhunt_puzzles.errors import IllegalGame
from gridhunt_puzzles.rules import Rules, Values, WrongGrid, spelt_out, wrong_cell

_MAX_SUSPECTS = 8  # each costs a pass over the board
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
        """The path 1, 2, 3, ... A 0 stands for an empty cell."""
        path = _longest_path(board, values)
        if len(path) < sum(map(bool, values)):
            raise _fault(board, [value or None for value in values], path)
        return path

    def grid_shows(self, order: Order, values: Sequence[int | None]) -> bool:
        return True

    def explain_move(self, value: int, around: Sequence[int]) -> str:
        return f", for differences of {spelt_out([value - other for other in around], ', ')}" if len(around) > 1 else ""


def _longest_path(board: Board, values: Sequence[int | None]) -> Order:
    """A wrong cell may repeat a number, so every branch is followed."""
    paths: dict[int, Order] = {cell: (cell,) for cell, value in enumerate(values) if value == 1}  # by their ends
    longest: Order = ()
    while paths:
        due = len(longest := next(iter(paths.values()))) + 1
        paths = {cell: (*paths[end], cell) for end in paths for cell in board.adjacency[end] if values[cell] == due}
    return longest


def _fault(board: Board, values: Values, path: Order) -> WrongGrid:
    """Names the cell that should go on from the path: one that then mends the grid, or else the likeliest."""
    due, counts, off_path = len(path) + 1, Counter(values), set(range(board.size)).difference(path)

    def touches(cell: int, value: int) -> bool:
        return any(values[other] == value for other in board.adjacency[cell])

    def mends(cell: int) -> bool:
        longer = _longest_path(board, mended := [*values[:cell], due, *values[cell + 1 :]])
        return len(longer) == sum(map(bool, mended)) and all(mended[other] for other in board.adjacency[longer[-1]])

    strays = {cell: value for cell in sorted(off_path) if (value := values[cell])}
    misplaced = {cell for cell, value in strays.items() if counts[value] > 1 or not touches(cell, value - 1)}
    followed = {cell for cell, value in strays.items() if touches(cell, value + 1)}
    suspects = sorted(off_path.intersection(board.adjacency[path[-1]]) if path else off_path)
    if not suspects:
        return wrong_cell(board, min(strays), strays[min(strays)], None, len(misplaced))
    suspects.sort(key=lambda cell: (not touches(cell, due + 1), cell not in misplaced, cell in followed))
    cell = next(filter(mends, suspects[:_MAX_SUSPECTS]), suspects[0])
    error = wrong_cell(board, cell, values[cell], due, len(misplaced))
    if path and due in values:
        apart = f"the {due} at {board.label(values.index(due))} is not a neighbour of {board.label(path[-1])}"
        return WrongGrid(f"{error}: {apart}", error.faults).about(**error.facts)
    return error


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
