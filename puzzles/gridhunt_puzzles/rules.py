"""What every puzzle and game must say about itself."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from gridhunt_puzzles.boards import Board, Order
from gridhunt_puzzles.digits import to_text

Values = list[int | None]  # by cell; None is an empty cell


@dataclass(frozen=True)
class Rules(ABC):
    name: str
    summary: str
    maximise: bool = True
    default_neighbours: str = "king"
    players: int = 1
    sequence: str | None = None  # the OEIS entry for n x n boards
    bounded_by: str | None = None  # a puzzle whose bound, on the same board, holds here too

    def prepare(self, board: Board) -> Board:
        """The board that these rules are played on when a user names `board`. Raises InputError if there is none."""
        return board

    @abstractmethod
    def play(self, board: Board, order: Order) -> Values:
        """The values after these moves, which need not finish the game. Raises IllegalGame at the first bad move.

        The referee has checked that the cells are on the board and distinct.
        """

    @abstractmethod
    def score(self, board: Board, order: Order, values: Values) -> int:
        """The score of what `play` accepted. Raises IllegalGame if the game is not finished."""

    def score_text(self, score: int) -> str:
        return to_text(score)

    def value_text(self, value: int) -> str:
        return to_text(value)
