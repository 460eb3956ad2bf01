"""A board, and what each kind of board must say about itself."""

import hashlib
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile

from gridhunt_puzzles.errors import IllegalGame, InputError
from gridhunt_puzzles.moves import VALUES, WrittenMove, cell_of, choosing

Cell = tuple[int, int]  # row, column
Order = tuple[int, ...]  # cells by their index in `Board.cells`
Permutation = tuple[int, ...]  # each cell's image
Point = tuple[float, float]  # x to the right, y down; the centres of touching cells are one unit apart
Around = Callable[[int, int], Iterable[Cell]]  # the places next to a row and column, on the board or off it

MAX_CELLS = 1024
MAX_EDGES = 32_768


class NamedSpec(str):
    """A spec from a file that has its own names for the cells. They are for display, and no part of the board."""

    names: tuple[str, ...] = ()


class BoardKind(ABC):
    """Everything that depends on a board's kind. `KINDS` lists one of each."""

    name: str
    example: str  # how a user writes one
    pattern: str  # a regular expression for its specs
    outlines: tuple[str, ...]  # SVG elements' names and attributes, at 72 pixels a unit, taken in turn along a row
    reach = 0.5  # how far an outline may lie from its centre, across or down
    remark: str = ""  # what a picture of it does not show
    lattice: str | None = None  # the pattern of its neighbours, unless the user chooses them
    chooses_neighbours = False
    wraps = (False, False)  # whether the last row touches the first, and the last column the first
    solid = True  # it has no holes or necks
    ragged = False  # its rows may differ in length
    read_file: Callable[[bytes], str] | None = None  # a spec from a file. Such boards are named by a digest

    @abstractmethod
    def build(self, body: str, neighbours: str) -> "Board | None":
        """From what follows the colon of a spec; None if that is not in this kind's form. Raises InputError."""

    @staticmethod
    def check_size(cells: int) -> None:
        if cells > MAX_CELLS:
            raise InputError(f"the board has {cells:,} cells, and the limit is {MAX_CELLS:,}")
        if cells < 1:
            raise InputError("the board has no cells")

    def board(self, spec: str, cells: Sequence[Cell], around: Around, neighbours: str | None = None) -> "Board":
        """Raises InputError unless the cells are in one piece."""
        index = {cell: i for i, cell in enumerate(cells)}
        adjacency = tuple(tuple(sorted({index[near] for near in around(*cell) if near in index})) for cell in cells)
        board = Board(self, spec, neighbours, tuple(cells), adjacency)
        if cut_off := set(range(board.size)) - board.distances(0).keys():
            raise InputError(
                f"the {self.name} is not in one piece{f' with {neighbours} neighbours' if neighbours else ''}: "
                f"cell {board.label(min(cut_off))} is not connected to cell {board.label(0)}"
            )
        return board

    @abstractmethod
    def symmetries(self, board: "Board") -> Iterable[Permutation]:
        """A group of permutations that keep neighbours together. Proofs rest on exactly which."""

    def turned(self, board: "Board") -> Iterable[tuple[str, Sequence[Cell]]]:
        """Boards that this one becomes when it is turned or mirrored: each one's spec, and where the cells land."""
        return ()

    @abstractmethod
    def centres(self, board: "Board") -> list[Point]: ...

    @abstractmethod
    def grid_text(self, board: "Board", texts: Sequence[str]) -> str:
        """The cells' texts in aligned rows, which `gridhunt_puzzles.reading` reads back."""

    def labelled_text(self, board: "Board", texts: Sequence[str | None], marked: Sequence[int]) -> str:
        """The same for a player, who must see each empty cell's coordinates. Marked cells may be set off."""
        return self.grid_text(board, [text or board.label(cell) for cell, text in enumerate(texts)])

    def spec_with_rows(self, lengths: list[int]) -> str | None:
        """The board that a grid with uneven rows of these lengths shows, if any."""
        return None


@dataclass(frozen=True)
class Board:
    """A connected set of cells. `parse_board(board.spec, board.neighbours)` rebuilds it, on any machine."""

    kind: BoardKind = field(compare=False, repr=False)
    spec: str
    neighbours: str | None  # a name in NEIGHBOURS; None unless the cells are squares
    cells: tuple[Cell, ...] = field(compare=False, repr=False)  # in reading order
    adjacency: tuple[tuple[int, ...], ...] = field(compare=False, repr=False)  # each cell's neighbours, ascending

    @cached_property
    def name(self) -> str:
        """The spec, with a shape's or a graph's content shortened to a digest."""
        if self.kind.read_file is None:
            return self.spec
        return f"{self.kind.name}:{hashlib.sha256(self.spec.encode()).hexdigest()[:12]}"

    @property
    def lattice(self) -> str | None:
        """The pattern that gives every cell its neighbours, such as king or hex. None on a graph."""
        return self.neighbours or self.kind.lattice

    @property
    def is_rectangle(self) -> bool:
        """Whether it is whole rows of squares, with no edges glued."""
        return self.kind.chooses_neighbours and self.kind.solid and not any(self.kind.wraps)

    @property
    def size(self) -> int:
        return len(self.cells)

    @cached_property
    def rows(self) -> int:
        return self.cells[-1][0] + 1

    @cached_property
    def columns(self) -> int:
        return max(column for _, column in self.cells) + 1

    @cached_property
    def row_lengths(self) -> list[int]:
        return list(Counter(row for row, _ in self.cells).values())

    @cached_property
    def index(self) -> dict[Cell, int]:
        return {cell: i for i, cell in enumerate(self.cells)}

    @cached_property
    def edges(self) -> tuple[tuple[int, int], ...]:
        return tuple((a, b) for a, around in enumerate(self.adjacency) for b in around if a < b)

    def distances(self, *starts: int) -> dict[int, int]:
        """Steps from the nearest of these cells to each cell, nearest first."""
        steps, queue = dict.fromkeys(starts, 0), list(starts)
        for cell in takewhile(lambda _: len(queue) < len(self.cells), queue):  # on a dense graph, most need no visit
            for other in self.adjacency[cell]:
                if other not in steps:
                    steps[other] = steps[cell] + 1
                    queue.append(other)
        return steps

    def inmost_first(self) -> list[int]:
        """The cells by falling distance from those with fewer neighbours than the most. Proofs' keys depend on it."""
        most = max(map(len, self.adjacency))
        rim = [cell for cell, around in enumerate(self.adjacency) if len(around) < most]
        return list(self.distances(*rim or [0]))[::-1]

    def label(self, cell: int) -> str:
        return "({},{})".format(*self.cells[cell])

    def order_of(self, cells: Iterable[Sequence[int]]) -> Order:
        """From moves given as row and column, and the value if they choose one."""
        order: list[int] = []
        for row, column, *chosen in cells:
            if (row, column) not in self.index:
                raise IllegalGame(f"move {len(order) + 1}: cell ({row},{column}) is not on the board {self.name}")
            if chosen and not (len(chosen) == 1 and 0 <= chosen[0] < VALUES):
                raise IllegalGame(f"move {len(order) + 1}: a move may choose one value, from 0 to {VALUES - 1:,}")
            order.append(choosing(self.index[row, column], *chosen) if chosen else self.index[row, column])
        return tuple(order)

    def moves_of(self, order: Iterable[int]) -> list[WrittenMove]:
        return [self.cells[move] if move < VALUES else (*self.cells[cell_of(move)], move % VALUES) for move in order]

    def moves_text(self, order: Iterable[int]) -> str:
        return " ".join(("{},{}={}" if move[2:] else "{},{}").format(*move) for move in self.moves_of(order))
