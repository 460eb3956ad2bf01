"""The Grid of Sums: a cell gets the sum of its filled neighbours.

The order behind a grid is found without search.
A cell is at least as large as each neighbour filled before it, so of two unequal neighbours the smaller came first.
A positive cell therefore equals either the sum of its smaller neighbours (it is a source), or its one earlier equal
neighbour, with nothing but zeros below it (it is a copy). A plateau, a connected set of equal positive cells, must
then be a tree that grows from one source. A plateau of 1s grows from a seed or an isolated cell instead. Zeros can all
be written straight after the seeds. So one order gives the grid if any does, and the rules judge it. It ends on the
largest number, so no order scores better.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice

from gridhunt_puzzles.boards import Board, Order, Permutation
from gridhunt_puzzles.errors import IllegalGame, InputError
from gridhunt_puzzles.rules import Rules, Values, WrongGrid, spelt_out, wrong_cell

_MAX_REPAIRS = 40  # each costs a pass over the board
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
        grid = [value for value in values if value is not None]
        if len(grid) < board.size:
            empty, faults = values.index(None), 2 * (board.size - len(grid)) + 1
            error = WrongGrid(f"the game is unfinished: cell {board.label(empty)} is empty", faults)
            raise error.about(cell=board.cells[empty])
        if not isinstance(first := self._judged(board, grid), WrongGrid):
            return first
        # A number typed too large upsets smaller cells before its own turn, so look for the one change that mends all.
        misfits = [cell for cell in sorted(range(board.size), key=grid.__getitem__) if not _fits(board, grid, cell)]
        for cell, due in islice(_changes(board, grid, misfits), _MAX_REPAIRS):
            if not isinstance(self._judged(board, [*grid[:cell], due, *grid[cell + 1 :]]), WrongGrid):
                raise wrong_cell(board, cell, grid[cell], due)
        first.faults = max(2, len(misfits))
        raise first

    def _judged(self, board: Board, grid: list[int]) -> Order | WrongGrid:
        order = _order(board, grid, [0] if self.first_cell_starts else _seeds(board, grid, self.seeds))
        try:
            played = self.play(board, order)
        except IllegalGame:  # these rules let no later cell be isolated
            cell = next(c for c in order[self.seeds :] if order.index(c) < min(map(order.index, board.adjacency[c])))
            error = WrongGrid(f"cell {board.label(cell)} holds {grid[cell]}, but no neighbour can have come before it")
            return error.about(cell=board.cells[cell])
        return next((wrong_cell(board, c, grid[c], played[c]) for c in order if played[c] != grid[c]), order)

    def grid_shows(self, order: Order, values: Sequence[int | None]) -> bool:
        return not self.scores_last or values[order[-1]] == max(value or 0 for value in values)

    def keeps(self, board: Board, symmetry: Permutation) -> bool:
        return not self.first_cell_starts or symmetry[0] == 0

    def explain_move(self, value: int, around: Sequence[int]) -> str:
        return f" = {spelt_out(around, ' + ')}" if len(around) > 1 and sum(around) == value else ""


def _below(board: Board, values: list[int], cell: int) -> int:
    return sum(values[other] for other in board.adjacency[cell] if values[other] < values[cell])


def _fits(board: Board, values: list[int], cell: int) -> bool:
    """Whether the cell could be a source, a copy or a 1."""
    below = _below(board, values, cell)
    return below == values[cell] or (below == 0 and values[cell] in (1, *(values[c] for c in board.adjacency[cell])))


def _plateau(board: Board, values: list[int], sources: list[int]) -> list[int]:
    """The sources, and then each copy after the cell that it copies."""
    plateau, seen = list(sources), set(sources)
    for cell in plateau:
        plateau += (fresh := [c for c in board.adjacency[cell] if values[c] == values[cell] and c not in seen])
        seen.update(fresh)
    return plateau


def _seeds(board: Board, values: list[int], count: int) -> list[int]:
    """One 1 from each plateau, or two neighbours if there is one plateau. Seeds come first, so touch no 0."""
    free = [cell for cell, value in enumerate(values) if value == 1 and all(values[c] for c in board.adjacency[cell])]
    if count == 2 and free:
        plateau = set(_plateau(board, values, free[:1]))
        pairs = [[free[0], cell] for cell in free if cell not in plateau]
        pairs += [[cell, other] for cell in free for other in board.adjacency[cell] if other in free]
        return next(iter(pairs), free[:1])
    return free[:count]


def _order(board: Board, values: list[int], seeds: list[int]) -> Order:
    filled = dict.fromkeys([*seeds, *(cell for cell, value in enumerate(values) if value == 0)])
    filled |= dict.fromkeys(_plateau(board, values, seeds))
    for cell in sorted(range(board.size), key=lambda cell: (values[cell], _below(board, values, cell) != values[cell])):
        if cell not in filled:
            filled |= dict.fromkeys(_plateau(board, values, [cell]))
    return tuple(filled)


def _changes(board: Board, values: list[int], misfits: list[int]) -> Iterator[tuple[int, int]]:
    """Changes of one cell after which its neighbours fit. That cell is, or touches, every misfit."""
    for cell in dict.fromkeys([*misfits, *sorted(range(board.size), key=values.__getitem__)]):
        held, around, below = values[cell], board.adjacency[cell], _below(board, values, cell)
        if all(other == cell or other in around for other in misfits):
            sums = accumulate(sorted(values[other] for other in around))
            for due in sorted({0, 1, *sums} - {held}, key=lambda due: (due != below, abs(due - held))):
                if all(_fits(board, [*values[:cell], due, *values[cell + 1 :]], other) for other in around):
                    yield cell, due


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
