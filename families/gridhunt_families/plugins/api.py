"""What a plug-in subclasses and is given. `gridhunt` exports Position, Solitaire and GameForTwo."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence

from gridhunt_puzzles.boards import Board


class Position:
    """A board after some moves. A cell is a number, from 0 in reading order."""

    __slots__ = ("_order", "board", "played", "values")

    def __init__(
        self, board: Board, values: tuple[int | None, ...], played: int, order: tuple[int, ...] | None
    ) -> None:
        self.board = board
        self.values = values  # by cell; None is an empty cell
        self.played = played  # how many moves have been made
        self._order = order

    @property
    def order(self) -> tuple[int, ...]:
        """The cells in the order that they were filled."""
        if self._order is None:
            raise AttributeError("set uses_order = True in the class to read position.order")
        return self._order

    @property
    def empty(self) -> list[int]:
        return [cell for cell, value in enumerate(self.values) if value is None]

    def around(self, cell: int) -> list[int]:
        """The values of the cell's filled neighbours."""
        values = self.values
        return [value for other in self.board.adjacency[cell] if (value := values[other]) is not None]


class Puzzle(ABC):
    """A move fills one empty cell, and a game ends when there is no legal move.

    The first line of the class's docstring is the puzzle's summary, and the rest says how to play.
    """

    neighbours = "king"  # on square cells, unless the user chooses others
    uses_order = False  # whether the rules read `position.order`. If not, equal grids are searched once
    version = 1  # raise it when the rules change, to set aside the records and proofs of the old ones

    @abstractmethod
    def value(self, position: Position, cell: int) -> int:
        """The number that this legal move writes."""

    def moves(self, position: Position) -> Iterable[int]:
        """The empty cells that may be filled now."""
        return position.empty

    def check_board(self, board: Board) -> None:  # noqa: B027 (optional)
        """Raises InputError if the puzzle cannot be played on this board."""

    turnable = False
    """Whether `keeps` also speaks for a map onto the same board turned or mirrored, such as 3x7 onto 7x3."""

    def keeps(self, board: Board, symmetry: Sequence[int]) -> bool:
        """Whether moving every cell to `symmetry[cell]`, which keeps neighbours together, keeps every game's score."""
        return False


class Solitaire(Puzzle):
    maximise = True

    @abstractmethod
    def score(self, position: Position) -> int:
        """Of a finished game."""

    def bound(self, position: Position) -> int | None:
        """A score that no game which goes on from here can beat, or None. A proof trusts it."""
        return None

    def search(
        self, board: Board, prefix: Sequence[int], start: Sequence[int] | None, seed: int
    ) -> Iterator[Iterable[int]]:
        """Replaces the general record search. Yields a finished game that begins with `prefix` every 0.2 s or sooner.

        `start` is a game to improve, if there is one. The referee replays whatever is yielded.
        """
        raise NotImplementedError


class GameForTwo(Puzzle):
    """The players take turns, so the first is to move when `position.played` is even."""

    @abstractmethod
    def scores(self, position: Position) -> tuple[int, int]:
        """The first and the second player's, so far. Each plays for the largest lead at the end."""
