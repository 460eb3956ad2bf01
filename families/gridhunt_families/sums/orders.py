"""The order behind a Grid of Sums, found without search.

A cell is at least as large as each neighbour filled before it, so of two unequal neighbours the smaller came first.
A positive cell therefore equals either the sum of its smaller neighbours (it is a source), or its one earlier equal
neighbour, with nothing but zeros below it (it is a copy). A plateau, a connected set of equal positive cells, must
then be a tree that grows from one source. A plateau of 1s grows from a seed or an isolated cell instead. Zeros can all
be written straight after the seeds. So one order gives the grid if any does, and the rules judge it. It ends on the
largest number, so no order scores better.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, islice

from gridhunt_puzzles.boards import Board, Order
from gridhunt_puzzles.errors import IllegalGame
from gridhunt_puzzles.rules import Rules, WrongGrid, wrong_cell

_MAX_REPAIRS = 40  # each costs a pass over the board


def best_order(rules: Rules, board: Board, cells: Sequence[int | None], seeds: int, first_cell_starts: bool) -> Order:
    """The best order that produces these values. Raises WrongGrid if there is none."""
    values = [value for value in cells if value is not None]
    if len(values) < board.size:
        empty, faults = cells.index(None), 2 * (board.size - len(values)) + 1
        error = WrongGrid(f"the game is unfinished: cell {board.label(empty)} is empty", faults)
        raise error.about(cell=board.cells[empty])

    def judged(grid: list[int]) -> Order | WrongGrid:
        order = _order(board, grid, [0] if first_cell_starts else _seeds(board, grid, seeds))
        try:
            played = rules.play(board, order)
        except IllegalGame:  # these rules let no later cell be isolated
            cell = next(c for c in order[seeds:] if order.index(c) < min(map(order.index, board.adjacency[c])))
            error = WrongGrid(f"cell {board.label(cell)} holds {grid[cell]}, but no neighbour can have come before it")
            return error.about(cell=board.cells[cell])
        return next((wrong_cell(board, c, grid[c], played[c]) for c in order if played[c] != grid[c]), order)

    if not isinstance(first := judged(values), WrongGrid):
        return first
    # A number typed too large upsets smaller cells before its own turn, so look for the one change that mends all.
    misfits = [cell for cell in sorted(range(board.size), key=values.__getitem__) if not _fits(board, values, cell)]
    for cell, due in islice(_changes(board, values, misfits), _MAX_REPAIRS):
        if not isinstance(judged([*values[:cell], due, *values[cell + 1 :]]), WrongGrid):
            raise wrong_cell(board, cell, values[cell], due)
    first.faults = max(2, len(misfits))
    raise first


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
