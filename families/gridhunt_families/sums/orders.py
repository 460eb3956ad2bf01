"""The order behind a Grid of Sums, found without search.

A cell is at least as large as each neighbour filled before it, so of two unequal neighbours the smaller came first.
A positive cell therefore equals either the sum of its smaller neighbours (it is a source), or its one earlier equal
neighbour, with nothing but zeros below it (it is a copy). A plateau, a connected set of equal positive cells, must
then be a tree that grows from one source. A plateau of 1s grows from a seed or an isolated cell instead. Zeros can all
be written straight after the seeds. Ascending order ends on the largest number, so no order scores better.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, islice

from gridhunt_families.sums.rules import SumsRules
from gridhunt_puzzles.boards import Board, Order
from gridhunt_puzzles.wrong_grids import WrongGrid, wrong_cell

_MAX_REPAIRS = 40  # each costs a pass over the board


def find_order(rules: SumsRules, board: Board, cells: Sequence[int | None]) -> Order:
    """The best order that produces these values. Raises WrongGrid if there is none."""
    values = [value for value in cells if value is not None]
    if len(values) < board.size:
        empty, faults = cells.index(None), 2 * (board.size - len(values)) + 1
        error = WrongGrid(f"the game is unfinished: cell {board.label(empty)} is empty", faults)
        raise error.about(cell=board.cells[empty])
    grid = _Grid(rules, board, values)
    try:
        return grid.order()
    except WrongGrid as first:
        # A number typed too large upsets smaller cells before its own turn, so look for the one change that mends all.
        raise grid.single_repair() or first from None


class _Grid:
    def __init__(self, rules: SumsRules, board: Board, values: list[int]) -> None:
        self.rules, self.board, self.values = rules, board, values
        self.below = [
            sum(values[other] for other in around if values[other] < value)
            for value, around in zip(values, board.adjacency, strict=True)
        ]
        self.ascending = sorted(range(board.size), key=values.__getitem__)
        self.misfits = [cell for cell in self.ascending if not self._fits(cell)]

    def _equals(self, cell: int) -> list[int]:
        return [other for other in self.board.adjacency[cell] if self.values[other] == self.values[cell]]

    def _fits(self, cell: int) -> bool:
        value, below = self.values[cell], self.below[cell]
        if value < 1:
            return value == 0 == self.rules.isolated
        return below == value or (below == 0 and (value == 1 or bool(self._equals(cell))))

    def _wrong(self, cell: int, due: int) -> WrongGrid:
        return wrong_cell(self.board, cell, self.values[cell], due, max(2, len(self.misfits)))

    def order(self) -> Order:
        if self.misfits:
            cell = self.misfits[0]
            raise self._wrong(cell, max(self.below[cell], 0) or self._due_without_smaller_neighbours(cell))
        seeds = self._seeds()
        filled = dict.fromkeys(seeds)
        filled |= dict.fromkeys(cell for cell in self.ascending if self.values[cell] == 0)
        self._spread(seeds, filled)
        for cell in self.ascending:
            isolated = self.values[cell] == 1 == self.rules.isolated
            if cell not in filled and (isolated or self.below[cell]):
                filled[cell] = None
                self._spread([cell], filled)
        for cell in self.ascending:
            if cell not in filled:
                raise self._wrong(cell, self._due_without_smaller_neighbours(cell))
        return tuple(filled)

    def _due_without_smaller_neighbours(self, cell: int) -> int:
        """What the cell gets when isolated, or else as a copy of its smallest other neighbour."""
        value = self.values[cell]
        if self.rules.isolated == 1 or (value != 1 and self.values.count(1) < self.rules.seeds):
            return 1
        if self.rules.isolated == 0:
            return 0
        return min(
            (self.values[other] for other in self.board.adjacency[cell] if self.values[other] > value), default=1
        )

    def _spread(self, sources: list[int], filled: dict[int, None]) -> None:
        """Fills the plateaus of these cells with copies."""
        queue = list(sources)
        for cell in queue:
            for copy in self._equals(cell):
                if copy not in filled:
                    due = self.below[copy] + self.values[copy] * sum(other in filled for other in self._equals(copy))
                    if due != self.values[copy]:
                        raise self._wrong(copy, due)
                    filled[copy] = None
                    queue.append(copy)

    def _seeds(self) -> list[int]:
        """One 1 from each plateau, or two neighbours if there is one plateau. Seeds come first, so touch no 0."""
        if self.rules.first_cell_starts and self.values[0] != 1:
            raise self._wrong(0, 1)
        ones = [0] if self.rules.first_cell_starts else [cell for cell in self.ascending if self.values[cell] == 1]
        free = [cell for cell in ones if all(self.values[other] for other in self.board.adjacency[cell])]
        if self.rules.seeds < 2 and len(free) >= self.rules.seeds:
            return free[: self.rules.seeds]
        if free:
            plateau = self._plateau(free[0])
            pairs = [[free[0], cell] for cell in free if cell not in plateau]
            pairs += [[cell, other] for cell in free for other in self._equals(cell) if other in free]
            if pairs:
                return pairs[0]
        for cell in ones:
            for other in self.board.adjacency[cell]:
                if self.values[other] == 0:
                    raise self._wrong(other, 1)
        raise self._wrong(next(cell for cell in self.ascending if self.values[cell] != 1 or cell != ones[0]), 1)

    def _plateau(self, cell: int) -> set[int]:
        plateau, pending = {cell}, [cell]
        while pending:
            fresh = set(self._equals(pending.pop())) - plateau
            plateau |= fresh
            pending += fresh
        return plateau

    def single_repair(self) -> WrongGrid | None:
        for cell, due in islice(self._changes(), _MAX_REPAIRS):
            try:
                _Grid(self.rules, self.board, [*self.values[:cell], due, *self.values[cell + 1 :]]).order()
            except WrongGrid:
                continue
            return wrong_cell(self.board, cell, self.values[cell], due)
        return None

    def _changes(self) -> Iterator[tuple[int, int]]:
        """Changes of one cell after which its neighbours add up. That cell is, or touches, every misfit."""
        suspects = set(self.ascending)
        for cell in self.misfits:
            suspects &= {cell, *self.board.adjacency[cell]}
        for cell in dict.fromkeys([*self.misfits, *self.ascending]):
            if cell in suspects:
                held, around = self.values[cell], self.board.adjacency[cell]
                sums = accumulate(sorted(self.values[other] for other in around))
                for due in sorted({0, 1, *sums} - {held}, key=lambda due: (due != self.below[cell], abs(due - held))):
                    if all(self._adds_up(other, held, due) for other in around):
                        yield cell, due

    def _adds_up(self, cell: int, old: int, new: int) -> bool:
        value = self.values[cell]
        return self.below[cell] - old * (old < value) + new * (new < value) in (0, value)
