"""Boards: which cells there are, and which of them touch."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import product

from gridhunt_puzzles.errors import IllegalGame, InputError, quoted

Cell = tuple[int, int]  # row, column
Order = tuple[int, ...]  # cells by their index in `Board.cells`

MAX_CELLS = 1024
MAX_EDGES = 32_768
MAX_SHAPE_AREA = 65_536  # of the paper that a shape is drawn on

_EDGE_STEPS = ((-1, 0), (0, -1), (0, 1), (1, 0))
_STEPS = {"edge": _EDGE_STEPS, "king": (*_EDGE_STEPS, (-1, -1), (-1, 1), (1, -1), (1, 1))}
_HEX_STEPS = (*_EDGE_STEPS, (-1, -1), (1, 1))
_FORMS = "8x8, 8, torus:5x5, hex:3, shape:FILE or graph:FILE"


@dataclass(frozen=True)
class Board:
    """A connected set of cells. `parse_board(board.spec, board.neighbours)` rebuilds it, on any machine."""

    kind: str  # rectangle, torus, hex, shape or graph
    spec: str
    neighbours: str | None  # king or edge; None on a hexagon or a graph
    cells: tuple[Cell, ...] = field(compare=False, repr=False)  # in reading order
    adjacency: tuple[tuple[int, ...], ...] = field(compare=False, repr=False)  # each cell's neighbours, ascending

    @cached_property
    def name(self) -> str:
        """The spec, with a shape's or a graph's content shortened to a digest."""
        if self.kind not in ("shape", "graph"):
            return self.spec
        return f"{self.kind}:{hashlib.sha256(self.spec.encode()).hexdigest()[:12]}"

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
    def index(self) -> dict[Cell, int]:
        return {cell: i for i, cell in enumerate(self.cells)}

    @cached_property
    def edges(self) -> tuple[tuple[int, int], ...]:
        return tuple((a, b) for a, around in enumerate(self.adjacency) for b in around if a < b)

    def label(self, cell: int) -> str:
        return "({},{})".format(*self.cells[cell])

    def order_of(self, cells: Iterable[Sequence[int]]) -> Order:
        """The indices of cells given as row and column."""
        order: list[int] = []
        for row, column in cells:
            if (row, column) not in self.index:
                raise IllegalGame(f"move {len(order) + 1}: cell ({row},{column}) is not on the board {self.name}")
            order.append(self.index[row, column])
        return tuple(order)

    def moves_text(self, order: Iterable[int]) -> str:
        return " ".join("{},{}".format(*self.cells[cell]) for cell in order)


def parse_moves(text: str) -> list[Cell]:
    """Reads cells in order, as in `0,0 0,2 1,1`."""
    words = re.sub(r" ?, ?", ",", " ".join(text.split())).split()
    for word in words:
        if not re.fullmatch(r"[0-9]{1,6},[0-9]{1,6}", word):
            raise InputError(f'{quoted(word)} is not a move: write cells as row,column, as in "0,0 0,2 1,1"')
    return [(int(row), int(column)) for row, column in (word.split(",") for word in words)]


@lru_cache(maxsize=256)
def parse_board(spec: str, neighbours: str | None = None, default: str = "king") -> Board:
    """Builds a board without reading any file. A shape is `shape:[##.,###]` and a graph `graph:[0-1,1-2]`."""
    if neighbours not in (None, *_STEPS):
        raise InputError(f"unknown neighbours {quoted(str(neighbours))}: use king or edge")
    kind, colon, body = spec.strip().partition(":")
    kind, body = (kind.lower(), body) if colon else ("rectangle", kind)
    if kind in ("hex", "graph") and neighbours:
        raise InputError(f"neighbours can be chosen only on square cells, not on a {kind} board")
    if kind in ("rectangle", "torus"):
        return _rectangle(kind, body, neighbours or default)
    if kind == "hex":
        return _hexagon(body)
    if kind == "shape" and re.fullmatch(r"\[[#.,]*\]", body):
        return _shape(body[1:-1].split(","), neighbours or default)
    if kind == "graph" and re.fullmatch(r"\[(?:[0-9]{1,9}-[0-9]{1,9},?)*\]", body):
        return _graph((int(a), int(b)) for a, b in re.findall(r"([0-9]+)-([0-9]+)", body))
    raise InputError(f"unknown board {quoted(spec)}: write {_FORMS}")


def _check_size(cells: int) -> None:
    if cells > MAX_CELLS:
        raise InputError(f"the board has {cells:,} cells, and the limit is {MAX_CELLS:,}")
    if cells < 1:
        raise InputError("the board has no cells")


def _rectangle(kind: str, body: str, neighbours: str) -> Board:
    sides = re.fullmatch(r"([0-9]{1,30})(?:[xX\u00d7]([0-9]{1,30}))?", body)
    if not sides:
        raise InputError(f"unknown board {quoted(body)}: write {_FORMS}")
    rows, columns = int(sides[1]), int(sides[2] or sides[1])
    least = 3 if kind == "torus" else 1
    if min(rows, columns) < least:
        raise InputError(f"bad board {rows}x{columns}: each side of a {kind} must be at least {least}")
    _check_size(rows * columns)
    cells = list(product(range(rows), range(columns)))
    if kind == "torus":
        adjacency = _lattice(cells, _STEPS[neighbours], wrap=(rows, columns))
        return Board(kind, f"torus:{rows}x{columns}", neighbours, tuple(cells), adjacency)
    return Board(kind, f"{rows}x{columns}", neighbours, tuple(cells), _lattice(cells, _STEPS[neighbours]))


def _hexagon(body: str) -> Board:
    if not re.fullmatch(r"[0-9]{1,30}", body) or int(body) < 1:
        raise InputError(f"bad hexagon {quoted(body)}: give a side of at least 1, as in hex:3")
    side = int(body)
    _check_size(3 * side * (side - 1) + 1)
    cells = [(r, c) for r, c in product(range(2 * side - 1), repeat=2) if abs(r - c) < side]
    return Board("hex", f"hex:{side}", None, tuple(cells), _lattice(cells, _HEX_STEPS))


def _shape(drawing: list[str], neighbours: str) -> Board:
    _check_size(sum(line.count("#") for line in drawing))
    body = ",".join(line.rstrip(".") for line in drawing).rstrip(",")
    lines = body.split(",")
    if len(lines) * max(map(len, lines)) > MAX_SHAPE_AREA:
        raise InputError(f"the shape spreads over more than {MAX_SHAPE_AREA:,} squares of paper")
    cells = [(r, c) for r, line in enumerate(lines) for c, mark in enumerate(line) if mark == "#"]
    return _in_one_piece(
        Board("shape", f"shape:[{body}]", neighbours, tuple(cells), _lattice(cells, _STEPS[neighbours]))
    )


def _graph(pairs: Iterable[tuple[int, int]]) -> Board:
    edges = sorted({(min(pair), max(pair)) for pair in pairs})
    used = {cell for edge in edges for cell in edge}
    _check_size(len(used))
    if len(edges) > MAX_EDGES:
        raise InputError(f"the graph has {len(edges):,} edges, and the limit is {MAX_EDGES:,}")
    if gaps := set(range(len(used))) - used:
        raise InputError(f"the graph has a gap in its numbers: cell {min(gaps)} has no edge")
    around: list[list[int]] = [[] for _ in used]
    for a, b in edges:
        if a == b:
            raise InputError(f"the graph has a loop: cell {a} is joined to itself")
        around[a].append(b)
        around[b].append(a)
    spec = "graph:[" + ",".join(f"{a}-{b}" for a, b in edges) + "]"
    cells = tuple((0, i) for i in range(len(used)))
    return _in_one_piece(Board("graph", spec, None, cells, tuple(map(tuple, around))))


def _lattice(cells: list[Cell], steps: Sequence[Cell], wrap: Cell | None = None) -> tuple[tuple[int, ...], ...]:
    index = {cell: i for i, cell in enumerate(cells)}

    def around(row: int, column: int) -> tuple[int, ...]:
        near = [(row + down, column + across) for down, across in steps]
        if wrap:
            near = [(r % wrap[0], c % wrap[1]) for r, c in near]
        return tuple(sorted(index[cell] for cell in near if cell in index))

    return tuple(around(*cell) for cell in cells)


def _in_one_piece(board: Board) -> Board:
    reached, pending = {0}, [0]
    while pending:
        fresh = set(board.adjacency[pending.pop()]) - reached
        reached |= fresh
        pending.extend(fresh)
    if cut_off := set(range(board.size)) - reached:
        under = f" with {board.neighbours} neighbours" if board.neighbours else ""
        raise InputError(
            f"the {board.kind} is not in one piece{under}: "
            f"cell {board.label(min(cut_off))} is not connected to cell {board.label(0)}"
        )
    return board
