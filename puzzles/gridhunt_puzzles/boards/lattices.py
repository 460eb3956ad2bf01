"""Boards of squares, on which the user chooses the neighbours, and boards of hexagons and of triangles."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import permutations, product
from typing import NamedTuple

from gridhunt_puzzles.boards.board import Board, BoardKind, Cell, Permutation, Point
from gridhunt_puzzles.boards.shape_files import shape_spec
from gridhunt_puzzles.errors import InputError, quoted

MAX_SHAPE_AREA = 65_536  # of the paper that a shape is drawn on
_MAX_SHIFTED_CELLS = 128  # on a larger board, shifts along a glued edge are too many to list as symmetries
_HEX_STEPS = ((-1, -1), (-1, 0), (0, -1), (0, 1), (1, 0), (1, 1))
_HALF_ROOT_3 = math.sqrt(3) / 2


class Neighbours(NamedTuple):
    steps: tuple[Cell, ...]  # every turn and reflection of the paper must keep them
    meaning: str


_SIDES = ((-1, 0), (0, -1), (0, 1), (1, 0))
NEIGHBOURS = {
    "king": Neighbours((*_SIDES, *product((-1, 1), (-1, 1))), "cells that share a side or a corner"),
    "edge": Neighbours(_SIDES, "cells that share a side"),
    "knight": Neighbours((*product((-1, 1), (-2, 2)), *product((-2, 2), (-1, 1))), "cells a knight's move apart"),
}


def _in_columns(texts: dict[Cell, str]) -> str:
    rows, columns = zip(*texts, strict=True)
    table = [[texts.get((r, c), "") for c in range(max(columns) + 1)] for r in range(min(rows), max(rows) + 1)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    if max(widths) <= 4:  # short numbers look best in square cells, and long ones need the room
        widths = [max(widths)] * len(widths)
    return "\n".join("  ".join(map(str.rjust, line, widths)).rstrip() for line in table)


class _Squares(BoardKind):
    chooses_neighbours = True
    outlines = ('rect x="-34" y="-34" width="68" height="68" rx="8"',)

    def _board(self, spec: str, cells: list[Cell], neighbours: str) -> Board:
        steps, last = NEIGHBOURS[neighbours].steps, cells[-1]
        return self.board(spec, cells, lambda r, c: [self._wrapped(r + a, c + b, last) for a, b in steps], neighbours)

    def _wrapped(self, row: int, column: int, last: Cell) -> Cell:
        return row % (last[0] + 1) if self.wraps[0] else row, column % (last[1] + 1) if self.wraps[1] else column

    def _images(self, board: Board) -> Iterator[list[Cell]]:
        """Its cells after each turn or reflection that keeps its glued edges, moved into the paper's corner."""
        for down, across in product((1, -1), repeat=2):
            top, left = min(down * r for r, _ in board.cells), min(across * c for _, c in board.cells)
            yield (flipped := [(down * r - top, across * c - left) for r, c in board.cells])
            if self.wraps[0] == self.wraps[1]:
                yield [(c, r) for r, c in flipped]

    def symmetries(self, board: Board) -> Iterator[Permutation]:
        """Each turn or reflection that lands on the board, followed by each shift along its glued edges."""
        shifting = board.size <= _MAX_SHIFTED_CELLS
        sides = zip((board.rows, board.columns), self.wraps, strict=True)
        shifts = list(product(*(range(side if glued and shifting else 1) for side, glued in sides)))
        images = list(self._images(board))
        index = {cell: number for number, cell in enumerate(images[0])}
        for image, (a, b) in product((image for image in images if index.keys() == set(image)), shifts):
            yield tuple(index[self._wrapped(r + a, c + b, board.cells[-1])] for r, c in image)

    def centres(self, board: Board) -> list[Point]:
        return [(column, row) for row, column in board.cells]

    def grid_text(self, board: Board, texts: Sequence[str]) -> str:
        return _in_columns(dict(zip(board.cells, texts, strict=True)))

    def labelled_text(self, board: Board, texts: Sequence[str | None], marked: Sequence[int]) -> str:
        shown = {
            board.cells[cell]: f"[{text}]" if cell in marked else f" {text or '.'} " for cell, text in enumerate(texts)
        }
        rows, columns = (sorted({place[axis] for place in board.cells}) for axis in (0, 1))
        table = [["", *(f" {column} " for column in columns)]]
        table += [[f"{row} |", *(shown.get((row, column), "") for column in columns)] for row in rows]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        return "\n".join("".join(map(str.rjust, line, widths)).rstrip() for line in table)


class Rectangle(_Squares):
    name, example, pattern = "rectangle", "8x8, 8", r"[0-9]++ ?x ?[0-9]++"
    prefix = ""

    def build(self, body: str, neighbours: str) -> Board | None:
        sides = re.fullmatch(r"([0-9]{1,30})(?:[xX\u00d7]([0-9]{1,30}))?", body)
        if not sides:
            return None
        rows, columns = int(sides[1]), int(sides[2] or sides[1])
        least_rows, least_columns = (3 if glued else 1 for glued in self.wraps)
        if rows < least_rows or columns < least_columns:
            raise InputError(f"bad board {rows}x{columns}: a {self.name} must be at least {least_rows}x{least_columns}")
        self.check_size(rows * columns)
        return self._board(f"{self.prefix}{rows}x{columns}", list(product(range(rows), range(columns))), neighbours)

    def turned(self, board: Board) -> Iterator[tuple[str, Sequence[Cell]]]:
        if self.wraps[0] == self.wraps[1]:
            yield f"{self.prefix}{board.columns}x{board.rows}", [(column, row) for row, column in board.cells]


class Torus(Rectangle):
    name, example, pattern = "torus", "torus:5x5", f"torus:{Rectangle.pattern}"
    prefix, wraps, remark = "torus:", (True, True), "opposite edges glued"


class Cylinder(Rectangle):
    name, example, pattern = "cylinder", "cylinder:4x6", f"cylinder:{Rectangle.pattern}"
    prefix, wraps, remark = "cylinder:", (False, True), "left and right edges glued"


class Shape(_Squares):
    name, example, pattern = "shape", "shape:FILE", r"shape:\[[#.,\s]*+\]"
    solid, ragged = False, True
    read_file = staticmethod(shape_spec)

    def build(self, body: str, neighbours: str) -> Board | None:
        if not re.fullmatch(r"\[[#.,]*\]", body):
            return None
        self.check_size(body.count("#"))
        drawing = ",".join(line.rstrip(".") for line in body[1:-1].split(",")).rstrip(",")
        lines = drawing.split(",")
        if len(lines) * max(map(len, lines)) > MAX_SHAPE_AREA:
            raise InputError(f"the shape spreads over more than {MAX_SHAPE_AREA:,} squares of paper")
        cells = [(r, c) for r, line in enumerate(lines) for c, mark in enumerate(line) if mark == "#"]
        return self._board(f"shape:[{drawing}]", cells, neighbours)

    def turned(self, board: Board) -> Iterator[tuple[str, Sequence[Cell]]]:
        for cells in self._images(board):
            marks = [["."] * (max(c for _, c in cells) + 1) for _ in range(max(r for r, _ in cells) + 1)]
            for r, c in cells:
                marks[r][c] = "#"
            yield "shape:[" + ",".join("".join(row).rstrip(".") for row in marks) + "]", cells


def _side(body: str, shape: str, example: str) -> int:
    if not re.fullmatch(r"[0-9]{1,30}", body) or int(body) < 1:
        raise InputError(f"bad {shape} {quoted(body)}: give a side of at least 1, as in {example}")
    return int(body)


class Hexagon(BoardKind):
    name, example, pattern = "hex", "hex:3", r"hex:[0-9]++"
    lattice, ragged, reach = "hex", True, 3**-0.5
    outlines = ('polygon points="0,-39.3 34,-19.6 34,19.6 0,39.3 -34,19.6 -34,-19.6"',)

    def build(self, body: str, neighbours: str) -> Board:
        side = _side(body, "hexagon", self.example)
        self.check_size(3 * side * (side - 1) + 1)
        cells = [(r, c) for r, c in product(range(2 * side - 1), repeat=2) if abs(r - c) < side]
        return self.board(f"hex:{side}", cells, lambda r, c: [(r + down, c + across) for down, across in _HEX_STEPS])

    def symmetries(self, board: Board) -> Iterator[Permutation]:
        cells = list(board.cells)
        for _ in range(6):
            cells = [(c, c - r + board.rows // 2) for r, c in cells]
            yield tuple(board.index[r, c] for r, c in cells)
            yield tuple(board.index[c, r] for r, c in cells)

    def centres(self, board: Board) -> list[Point]:
        return [(column - row / 2, row * _HALF_ROOT_3) for row, column in board.cells]

    def grid_text(self, board: Board, texts: Sequence[str]) -> str:
        half = max(map(len, texts)) // 2 + 2
        rows = [" " * (half * abs(row - board.rows // 2)) for row in range(board.rows)]
        for (row, _), text in zip(board.cells, texts, strict=True):
            rows[row] += text.center(2 * half)
        margin = min(len(row) - len(row.lstrip()) for row in rows)
        return "\n".join(row[margin:].rstrip() for row in rows)

    def spec_with_rows(self, lengths: list[int]) -> str | None:
        side = (len(lengths) + 1) // 2
        return f"hex:{side}" if lengths == [2 * side - 1 - abs(row - side + 1) for row in range(2 * side - 1)] else None


class Triangle(BoardKind):
    """Row r has the columns 0 to 2r, and the cells in even columns point up."""

    name, example, pattern = "tri", "tri:4", r"tri:[0-9]++"
    lattice, ragged, reach = "tri", True, 1.0
    outlines = ('polygon points="0,-68 58.9,34 -58.9,34"', 'polygon points="0,68 58.9,-34 -58.9,-34"')

    def build(self, body: str, neighbours: str) -> Board:
        side = _side(body, "triangle", self.example)
        self.check_size(side * side)
        cells = [(row, column) for row in range(side) for column in range(2 * row + 1)]
        return self.board(
            f"tri:{side}", cells, lambda r, c: [(r, c - 1), (r, c + 1), (r - 1, c - 1) if c % 2 else (r + 1, c + 1)]
        )

    def symmetries(self, board: Board) -> Iterator[Permutation]:
        """A cell is known by the strips of cells between it and each side, and a symmetry permutes the sides."""
        strips = [(board.rows - 1 - row, column // 2, (2 * row - column) // 2) for row, column in board.cells]
        cell_at = {place: cell for cell, place in enumerate(strips)}
        for a, b, c in permutations(range(3)):
            yield tuple(cell_at[place[a], place[b], place[c]] for place in strips)

    def centres(self, board: Board) -> list[Point]:
        return [((column - row) * _HALF_ROOT_3, 1.5 * row - column % 2 / 2) for row, column in board.cells]

    def grid_text(self, board: Board, texts: Sequence[str]) -> str:
        """A cell that points up stands over its neighbour below."""
        return _in_columns({(r, c + board.rows - 1 - r): text for (r, c), text in zip(board.cells, texts, strict=True)})

    def spec_with_rows(self, lengths: list[int]) -> str | None:
        return f"tri:{len(lengths)}" if lengths == list(range(1, 2 * len(lengths), 2)) else None
