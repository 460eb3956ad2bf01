"""Boards that are given by one side: a hexagon of hexagons, and a triangle of triangles."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import permutations, product

from gridhunt_puzzles.boards.board import Board, BoardKind, Outline, Permutation, Point
from gridhunt_puzzles.errors import InputError, quoted

_HEX_STEPS = ((-1, -1), (-1, 0), (0, -1), (0, 1), (1, 0), (1, 1))
_HALF_SIDE = math.sqrt(3) / 2
_UP = Outline('polygon points="0,-68 58.9,34 -58.9,34"', _HALF_SIDE, above=1.0, below=0.5)
_DOWN = Outline('polygon points="0,68 58.9,-34 -58.9,-34"', _HALF_SIDE, above=0.5, below=1.0)


def _side(body: str, shape: str, example: str) -> int:
    if not re.fullmatch(r"[0-9]{1,30}", body) or int(body) < 1:
        raise InputError(f"bad {shape} {quoted(body)}: give a side of at least 1, as in {example}")
    return int(body)


class Hexagon(BoardKind):
    name, example, pattern = "hex", "hex:3", r"hex:[0-9]++"
    lattice, ragged = "hex", True
    outlines = (Outline('polygon points="0,-39.3 34,-19.6 34,19.6 0,39.3 -34,19.6 -34,-19.6"', 0.5, 3**-0.5, 3**-0.5),)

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
        return [(column - row / 2, row * math.sqrt(3) / 2) for row, column in board.cells]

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
    lattice, ragged, outlines = "tri", True, (_UP, _DOWN)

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
        return [((column - row) * _HALF_SIDE, 1.5 * row - column % 2 / 2) for row, column in board.cells]

    def grid_text(self, board: Board, texts: Sequence[str]) -> str:
        """A cell that points up stands over its neighbour below."""
        width = max(map(len, texts))
        rows = [[" " * width] * (board.rows - 1 - row) for row in range(board.rows)]
        for (row, _), text in zip(board.cells, texts, strict=True):
            rows[row].append(text.rjust(width))
        return "\n".join("  ".join(row) for row in rows)

    def spec_with_rows(self, lengths: list[int]) -> str | None:
        return f"tri:{len(lengths)}" if lengths == list(range(1, 2 * len(lengths), 2)) else None
