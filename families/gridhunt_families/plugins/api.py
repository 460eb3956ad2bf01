"""What a plug-in subclasses and is given. docs/plugins.md teaches it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from gridhunt_puzzles.boards import Board
from gridhunt_puzzles.rules import Published

__all__ = ["GameForTwo", "Placement", "Position", "Published", "Puzzle", "Solitaire"]


class Puzzle(ABC):
    """A solitaire whose rules are compiled. A move fills one empty cell, which is a number from 0 in reading order.

    What `__init__` sets never changes, and what `start` sets is the state. Both are numbers or lists of them.
    The first line of the class's docstring is the puzzle's summary, and the rest says how to play.
    """

    maximise = True
    neighbours = "king"  # on square cells, unless the user chooses others
    symmetric = False  # whether the board's turns, reflections and shifts all keep every game's score
    sequence: str | None = None  # its OEIS entry
    published: Sequence[Published] = ()
    version = 1  # raise it to set aside the records and proofs of earlier rules

    def __init__(self, board: Board) -> None:
        """A second argument is the puzzle's parameter. Raises InputError to refuse the board or the parameter."""
        self.board = board

    @abstractmethod
    def start(self) -> None:
        """Sets the state before the first move."""

    @abstractmethod
    def moves(self) -> Iterable[int] | Iterable[tuple[int, int]]:
        """The empty cells that may be filled now or, if a move chooses its value, pairs of a cell and a value."""

    @abstractmethod
    def play(self, *move: Any, **_: Any) -> int | None:
        """Takes `cell`, or `cell, value`, and changes the state. It may return the number that the cell shows."""

    @abstractmethod
    def score(self) -> int:
        """So far."""

    def finished(self) -> bool:
        """Whether the moves so far count as a game. Where they do not, and none is left, is a dead end."""
        return not list(self.moves())

    def bound(self) -> int | None:
        """A score that no game can beat which ends here or goes on from here."""
        return None

    def guess(self) -> float:
        """Ranks states that have had equally many moves, in the score's direction. It need not be right."""
        return self.score() if (bound := self.bound()) is None else bound

    def keeps(self, symmetry: Sequence[int]) -> bool:
        """Whether moving every cell to `symmetry[cell]` keeps every game's score."""
        return self.symmetric


class Placement(Puzzle):
    """A set of pieces, which is legal in whatever order they are put down. The usual score is their number."""

    colours = 1  # if there are more, `fits`, `add` and `remove` take `cell, colour`
    grid: list[int]  # each cell's colour, from 1, or 0 if it is empty
    placed: int  # how many pieces there are
    undecided: int  # for `bound`: no cell below this one will be filled
    _chooses: bool

    @abstractmethod
    def fits(self, *piece: Any, **_: Any) -> bool:
        """Whether a piece may be added in this empty cell."""

    def start(self) -> None:
        """Sets any state of your own, which `add` and `remove` keep up."""

    def add(self, *piece: Any, **_: Any) -> None:
        """Called when `grid` already holds the piece."""

    def remove(self, *piece: Any, **_: Any) -> None:
        """Undoes `add`, for any of the pieces. Called when `grid` no longer holds it."""

    def score(self) -> int:
        return self.placed

    def finished(self) -> bool:
        return True

    def moves(self) -> Iterator[Any]:
        for cell in range(self.undecided, self.board.size):
            for colour in range(1, self.colours + 1):
                if self._fits(cell, colour):
                    yield (cell, colour) if self._chooses else cell

    def play(self, cell: int, colour: int = 1) -> int:
        self.undecided = cell + 1
        self._put(cell, colour)
        return colour

    def _put(self, cell: int, colour: int = 1) -> None:
        self.grid[cell] = colour
        self.placed += 1
        self.add(cell, colour) if self._chooses else self.add(cell)

    def _lift(self, cell: int, colour: int = 1) -> None:
        self.grid[cell] = 0
        self.placed -= 1
        self.remove(cell, colour) if self._chooses else self.remove(cell)

    def _fits(self, cell: int, colour: int = 1) -> bool:
        if self.grid[cell] != 0 or not 1 <= colour <= self.colours:
            return False
        return self.fits(cell, colour) if self._chooses else self.fits(cell)

    def _count_bound(self) -> int:
        """For the usual score. A piece that does not fit now never will, since it could have been put down now."""
        count = self.placed
        if self.maximise:
            for cell in range(self.undecided, self.board.size):
                count += any(self._fits(cell, colour) for colour in range(1, self.colours + 1))
        return count


class Position:
    """A board after some moves. A cell is a number, from 0 in reading order."""

    __slots__ = ("_order", "_uses_order", "board", "played", "values")

    def __init__(self, board: Board, values: tuple[int | None, ...], order: tuple[int, ...], uses_order: bool) -> None:
        self.board = board
        self.values = values  # by cell; None is an empty cell
        self.played = len(order)  # how many moves have been made
        self._order, self._uses_order = order, uses_order

    @property
    def order(self) -> tuple[int, ...]:
        """The cells in the order that they were filled."""
        if not self._uses_order:
            raise AttributeError("set uses_order = True in the class to read position.order")
        return self._order

    @property
    def empty(self) -> list[int]:
        return [cell for cell, value in enumerate(self.values) if value is None]

    def around(self, cell: int) -> list[int]:
        """The values of the cell's filled neighbours."""
        values = self.values
        return [value for other in self.board.adjacency[cell] if (value := values[other]) is not None]


class GridPuzzle(ABC):
    """A move fills one empty cell, and a game ends when there is no legal move.

    The first line of the class's docstring is the puzzle's summary, and the rest says how to play.
    """

    neighbours = "king"  # on square cells, unless the user chooses others
    uses_order = False  # whether the rules read `position.order`. If not, equal grids are searched once
    version = 1  # raise it to set aside the records and proofs of earlier rules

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


class Solitaire(GridPuzzle):
    """Its rules read the whole position, and run uncompiled."""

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


class GameForTwo(GridPuzzle):
    """The players take turns, so the first is to move when `position.played` is even."""

    @abstractmethod
    def scores(self, position: Position) -> tuple[int, int]:
        """The first and the second player's, so far. Each plays for the largest lead at the end."""
