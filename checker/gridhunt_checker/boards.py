"""Builds a board from its name, as rules.md defines it, and finds its symmetries."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product

from gridhunt_checker.errors import Unusable

Cell = tuple[int, int]
Symmetry = tuple[int, ...]

MAX_CELLS = 1024
MAX_SYMMETRIES = 1024

_EDGE = [(-1, 0), (0, -1), (0, 1), (1, 0)]
_STEPS: dict[str, list[Cell]] = {
    "edge": _EDGE,
    "king": [*_EDGE, *product((-1, 1), (-1, 1))],
    "knight": [*product((-1, 1), (-2, 2)), *product((-2, 2), (-1, 1))],
}


@dataclass(frozen=True)
class Board:
    cells: list[Cell]  # in reading order
    near: list[list[int]]  # each cell's neighbours, by their place in `cells`

    @property
    def size(self) -> int:
        return len(self.cells)

    def distances(self, starts: Sequence[int]) -> dict[int, int]:
        """The steps from the nearest start to each cell, nearest first."""
        steps, queue = dict.fromkeys(starts, 0), list(starts)
        for cell in queue:
            for other in self.near[cell]:
                if other not in steps:
                    steps[other] = steps[cell] + 1
                    queue.append(other)
        return steps

    def symmetries(self) -> list[Symmetry]:
        """A group, with the identity first: every renumbering that keeps the edges, unless there are too many."""
        order, near = list(self.distances([0])), [set(around) for around in self.near]
        profile = [sorted(self.distances([cell]).values()) for cell in range(self.size)]

        def extend(image: dict[int, int]) -> Iterator[Symmetry]:
            if len(image) == self.size:
                yield tuple(image[cell] for cell in range(self.size))
                return
            cell, used = order[len(image)], set(image.values())
            placed = {image[other] for other in near[cell] if other in image}
            for target in near[min(placed)] - used if placed else range(self.size):
                if profile[target] == profile[cell] and near[target] & used == placed:
                    yield from extend({**image, cell: target})

        found = sorted(islice(extend({}), MAX_SYMMETRIES + 1))
        return found if len(found) <= MAX_SYMMETRIES else [tuple(range(self.size))]

    def text(self, symmetries: Sequence[Symmetry]) -> str:
        """For `Board` in cells.hpp."""
        rows = [[self.size], *([len(around), *around] for around in self.near), [len(symmetries)], *symmetries]
        return "".join(" ".join(map(str, row)) + "\n" for row in rows)

    def moves_text(self, order: Iterable[int]) -> str:
        return " ".join("{},{}".format(*self.cells[cell]) for cell in order)


def build(name: str, neighbours: str | None) -> Board:
    cells, pairs = _cells_and_pairs(name, neighbours)
    if not 0 < len(cells) <= MAX_CELLS:
        raise Unusable(f"a board must have 1 to {MAX_CELLS} cells")
    index = {cell: i for i, cell in enumerate(cells)}
    near: list[set[int]] = [set() for _ in cells]
    for a, b in pairs:
        if a != b and a in index and b in index:
            near[index[a]].add(index[b])
            near[index[b]].add(index[a])
    board = Board(cells, [sorted(around) for around in near])
    if len(board.distances([0])) < board.size:
        raise Unusable(f"the board {name} is not in one piece")
    return board


def _cells_and_pairs(name: str, neighbours: str | None) -> tuple[list[Cell], list[tuple[Cell, Cell]]]:
    """The cells, and pairs of places that are neighbours if both are cells."""
    if neighbours in _STEPS:
        steps = _STEPS[neighbours]
        if found := re.fullmatch(r"(|torus:|cylinder:)([0-9]{1,4})x([0-9]{1,4})", name):
            kind, rows, columns = found[1], int(found[2]), int(found[3])
            cells = list(islice(product(range(rows), range(columns)), MAX_CELLS + 1))
            return cells, [
                ((r, c), ((r + down) % rows if kind == "torus:" else r + down, (c + by) % columns if kind else c + by))
                for (r, c), (down, by) in product(cells, steps)
            ]
        if found := re.fullmatch(r"shape:\[([#.,]*)\]", name):
            cells = [(r, c) for r, row in enumerate(found[1].split(",")) for c, mark in enumerate(row) if mark == "#"]
            return cells, _stepping(cells, steps)
    elif neighbours is None:
        if found := re.fullmatch(r"hex:([0-9]{1,2})", name):
            side = int(found[1])
            cells = [(r, c) for r, c in product(range(2 * side - 1), repeat=2) if abs(r - c) < side]
            return cells, _stepping(cells, [(0, 1), (1, 0), (1, 1)])
        if found := re.fullmatch(r"tri:([0-9]{1,2})", name):
            cells = [(r, c) for r in range(int(found[1])) for c in range(2 * r + 1)]
            return cells, _stepping(cells, [(0, 1)]) + _stepping([(r, c) for r, c in cells if c % 2 == 0], [(1, 1)])
        if re.fullmatch(r"graph:\[([0-9]{1,4}-[0-9]{1,4}(,|(?=\])))+\]", name):
            pairs = [((0, int(a)), (0, int(b))) for a, b in re.findall(r"([0-9]+)-([0-9]+)", name)]
            return sorted({cell for pair in pairs for cell in pair}), pairs
    raise Unusable(f"unknown board {name!r:.60} with the neighbours {neighbours!r:.20}")


def _stepping(cells: list[Cell], steps: list[Cell]) -> list[tuple[Cell, Cell]]:
    return [((r, c), (r + down, c + by)) for (r, c), (down, by) in product(cells, steps)]
