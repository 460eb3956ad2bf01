"""The Grid of Sums and the Game of Differences, with two players writing the numbers in turn."""

from dataclasses import dataclass

from gridhunt_families.differences.rules import DIFFERENCES
from gridhunt_families.sums.rules import SUMS
from gridhunt_puzzles.boards import Board, Order, Permutation
from gridhunt_puzzles.errors import InputError
from gridhunt_puzzles.game_rules import FIRST, SECOND, GameRules, Position

MAX_SUMS_BITS = 53


@dataclass(frozen=True)
class SumsDuel(GameRules):
    """Each player scores the highest number that they wrote."""

    symmetric = True

    def past_limit(self, position: Position) -> str | None:
        """A move at most doubles the total of the numbers written, or adds 1 to it."""
        empty = len(position.moves)
        if sum(value or 0 for value in position.values).bit_length() + empty > MAX_SUMS_BITS:
            return f"with {empty:,} empty cells its numbers could pass 2^{MAX_SUMS_BITS}, which is the limit"
        return None

    def position(self, board: Board, order: Order) -> Position:
        values = SUMS[0].play(board, order)
        first, second = (max((values[cell] or 0 for cell in order[side::2]), default=0) for side in (FIRST, SECOND))
        moves = tuple(cell for cell, value in enumerate(values) if value is None)
        return Position(order, tuple(values), len(order) % 2 if moves else None, moves, (first, second))


@dataclass(frozen=True)
class DifferencesDuel(GameRules):
    """The first player scores the differences of horizontal pairs, and the second those of vertical pairs."""

    default_neighbours: str = "edge"

    def keeps(self, board: Board, symmetry: Permutation) -> bool:
        """A transposition swaps the players."""
        return board.columns == 1 or board.cells[symmetry[0]][0] == board.cells[symmetry[1]][0]

    def prepare(self, board: Board) -> Board:
        if not board.is_rectangle:
            raise InputError(f"{self.name} is played on a rectangle, such as 5x5, not on a {board.kind.name} board")
        if board.lattice != "edge":
            raise InputError(f"{self.name} is played with edge neighbours only")
        return board

    def position(self, board: Board, order: Order) -> Position:
        values = DIFFERENCES[0].play(board, order)
        scores = [0, 0]
        for a, b in board.edges:
            if (x := values[a]) and (y := values[b]):
                scores[FIRST if board.cells[a][0] == board.cells[b][0] else SECOND] += abs(x - y)
        moves = tuple(
            cell for cell in (board.adjacency[order[-1]] if order else range(board.size)) if values[cell] is None
        )
        return Position(order, tuple(values), len(order) % 2 if moves else None, moves, (scores[FIRST], scores[SECOND]))
