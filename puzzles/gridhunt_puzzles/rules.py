"""What every puzzle and game must say about itself."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, NamedTuple

from gridhunt_puzzles.boards import Board, Order, Permutation
from gridhunt_puzzles.digits import to_text
from gridhunt_puzzles.errors import IllegalGame, InputError

Values = list[int | None]  # by cell; None is an empty cell


class Published(NamedTuple):
    """Scores from the literature, by the side of the square board or, if the puzzle takes one, by its parameter."""

    values: Mapping[int, int]
    credit: str


class Source(NamedTuple):
    """Where a plug-in's rules are written."""

    definition: type
    files: Sequence[Path]  # all that its digest covers


@dataclass(frozen=True)
class Rules(ABC):
    kind: ClassVar[str] = "a solitaire"
    commands: ClassVar[tuple[str, str]] = ("search", "prove")  # the first finds its result
    proof_command: ClassVar[str] = "prove"
    score_name: ClassVar[str] = "best score"
    proved_text: ClassVar[str] = "proved optimal"
    has_records: ClassVar[bool] = True  # any game that is played shows that the result is at least as good
    symmetric: ClassVar[bool] = False  # turns and mirrors keep its games, except those that `keeps` refuses

    name: str
    summary: str
    maximise: bool = True
    default_neighbours: str = "king"
    sequence: str | None = None  # the OEIS entry for n x n boards
    bounded_by: str | None = None  # a puzzle whose bound, on the same board, holds here too
    bounds_carry: bool = False  # a bound holds on every board that contains the one it was proved on
    repeats_cells: bool = False  # a move may name a cell that an earlier one named
    how_to_play: str = ""
    plugin: bool = False  # another package adds it, so a worker may lack it
    version: int = 1  # of a plug-in's rules
    digest: str = ""  # of a plug-in's source
    source: Source | None = field(default=None, compare=False)
    takes_parameter: bool = False
    parameter: int | None = None  # the 4 of `stones:4`, which is the whole of `name`
    published: Sequence[Published] = field(default=(), compare=False)  # a plug-in's; the atlas has the others
    chooses_values: bool = False  # every move names the value that it writes
    is_placement: bool = False  # the order of the moves does not matter, and a grid holds no zero

    def published_for(self, board: Board) -> tuple[int, str] | None:
        """The best of `published` for this board, and its credit."""
        has_shape = board.is_rectangle and (board.rows == board.columns or self.parameter is not None)
        index = board.rows if self.parameter is None else self.parameter
        if board.neighbours != self.default_neighbours or not has_shape:
            return None
        found = [(each.values[index], each.credit) for each in self.published if index in each.values]
        return (max if self.maximise else min)(found, default=None)

    def prepare(self, board: Board) -> Board:
        """The board that these rules are played on when a user names `board`. Raises InputError if there is none."""
        return board

    @abstractmethod
    def play(self, board: Board, order: Order) -> Values:
        """The values after these moves, which need not finish the game. Raises IllegalGame at the first bad move.

        The referee has checked that the cells are on the board and, unless `repeats_cells`, distinct.
        """

    @abstractmethod
    def score(self, board: Board, order: Order, values: Values) -> int:
        """The score of what `play` accepted. Raises IllegalGame if the game is not finished."""

    def next_moves(self, board: Board, order: Order) -> Iterable[int]:
        """Ascending. They include every legal one, after these legal moves."""
        return range(board.size)

    def find_order(self, board: Board, values: Sequence[int | None]) -> Order:
        """The best order that leaves these values. Raises WrongGrid if there is none."""
        raise InputError(f"a grid does not show a game of {self.name}: give its moves")

    def grid_shows(self, order: Order, values: Sequence[int | None]) -> bool:
        """Whether the grid alone is sure to be read back as a game with this one's score."""
        return False

    def keeps(self, board: Board, symmetry: Permutation) -> bool:
        """Whether this symmetry of the board takes every game to a game with the same score."""
        return self.symmetric

    def turns_onto(self, board: Board, spec: str, image: Permutation) -> bool:
        """Whether this map onto `spec`, which is the board turned or mirrored, keeps every game and its score."""
        return self.symmetric and self.keeps(board, image)

    def explain_move(self, value: int, around: Sequence[int]) -> str:
        """What a replay says after "(0,0) gets 5", given the values of the neighbours that were filled before."""
        return ""

    def score_text(self, score: int) -> str:
        return to_text(score)

    def value_text(self, value: int) -> str:
        return to_text(value)


def spelt_out(terms: Sequence[int], sign: str) -> str:
    text = sign.join(map(to_text, terms))
    return text if len(text) <= 70 else f"its {len(terms)} filled neighbours"


class WrongGrid(IllegalGame):
    """No order produces the grid."""

    def __init__(self, message: str, faults: int = 1, slip: tuple[int, int] | None = None) -> None:
        super().__init__(message)
        self.faults = faults  # about how many cells are wrong: the reading with fewest is the one to report
        self.slip = slip  # what the cell holds and what it should


class Undecided(InputError):
    """The search for an order gave up, so the grid may or may not be legal."""


def wrong_cell(board: Board, cell: int, held: int | None, due: int | None, faults: int = 1) -> WrongGrid:
    holds = "is empty" if held is None else f"holds {to_text(held)}"
    should = "be empty" if due is None else f"hold {to_text(due)}"
    slip = None if held is None or due is None else (held, due)
    error = WrongGrid(f"cell {board.label(cell)} {holds}, but should {should}", faults, slip)
    return error.about(cell=board.cells[cell], due=None if due is None else to_text(due))
