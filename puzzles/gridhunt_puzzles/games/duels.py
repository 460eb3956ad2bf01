"""The Grid of Sums and the Game of Differences, with two players writing the numbers in turn."""

from dataclasses import dataclass

from gridhunt_puzzles.boards import Board, Order
from gridhunt_puzzles.differences import DIFFERENCES
from gridhunt_puzzles.errors import InputError
from gridhunt_puzzles.games.positions import FIRST, SECOND, GameRules, Position
from gridhunt_puzzles.sums import SUMS


@dataclass(frozen=True)
class SumsDuel(GameRules):
    """Each player scores the highest number that they wrote."""

    def position(self, board: Board, order: Order) -> Position:
        values = SUMS[0].play(board, order)
        first, second = (max((values[cell] or 0 for cell in order[side::2]), default=0) for side in (FIRST, SECOND))
        moves = tuple(cell for cell, value in enumerate(values) if value is None)
        return Position(order, tuple(values), len(order) % 2 if moves else None, moves, (first, second))


@dataclass(frozen=True)
class DifferencesDuel(GameRules):
    """The first player scores the differences of horizontal pairs, and the second those of vertical pairs."""

    default_neighbours: str = "edge"

    def prepare(self, board: Board) -> Board:
        if board.kind != "rectangle":
            raise InputError(f"{self.name} is played on a rectangle, such as 5x5, not on a {board.kind} board")
        if board.neighbours != "edge":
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
