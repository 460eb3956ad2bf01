"""Where each cell of a board is drawn. Neighbouring squares and hexagons have their centres one unit apart."""

import cmath
import math
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from gridhunt_puzzles.boards import Board

Point = tuple[float, float]  # x to the right, y down

_NODE_SPACING = 1.45
_MAX_RELAXED = 100  # relaxing a graph takes quadratic time
_SWEEPS = 60


class Layout(NamedTuple):
    outline: str  # square, hexagon (with a corner at the top) or node
    centres: tuple[Point, ...]  # by cell
    width: float
    height: float


@lru_cache(maxsize=64)
def layout(board: Board) -> Layout:
    if board.kind == "graph":
        outline, points = "node", [(place.real, place.imag) for place in _graph_places(board)]
    elif board.kind == "hex":
        outline, points = "hexagon", [(column - row / 2, row * math.sqrt(3) / 2) for row, column in board.cells]
    else:
        outline, points = "square", [(column, row) for row, column in board.cells]
    half_height = 1 / math.sqrt(3) if outline == "hexagon" else 0.5
    left, top = min(x for x, _ in points) - 0.5, min(y for _, y in points) - half_height
    centres = tuple((round(x - left, 4), round(y - top, 4)) for x, y in points)
    return Layout(outline, centres, max(x for x, _ in centres) + 0.5, max(y for _, y in centres) + half_height)


def _distances(board: Board, start: int) -> dict[int, int]:
    """Steps from a cell to each other, nearest first."""
    steps, queue = {start: 0}, [start]
    for cell in queue:
        for other in board.adjacency[cell]:
            if other not in steps:
                steps[other] = steps[cell] + 1
                queue.append(other)
    return steps


def _graph_places(board: Board) -> list[complex]:
    """A sunflower round the busiest cell, relaxed if the graph is small and the result is not far larger."""
    hub = max(range(board.size), key=lambda cell: len(board.adjacency[cell]))
    rank = {cell: place for place, cell in enumerate(_distances(board, hub))}
    golden_angle = math.pi * (3 - math.sqrt(5))
    places = [
        cmath.rect(_NODE_SPACING * math.sqrt(rank[cell]), golden_angle * rank[cell]) for cell in range(board.size)
    ]
    if board.size > _MAX_RELAXED:
        return places
    relaxed = _relaxed(board, places)
    closest = min(abs(a - b) for a, b in combinations(relaxed, 2))
    if closest < 0.25:
        return places
    far_a, far_b = max(combinations(relaxed, 2), key=lambda pair: abs(pair[0] - pair[1]))
    level = abs(far_b - far_a) / (far_b - far_a)  # turns the longest span horizontal
    return [place * level * _NODE_SPACING / closest for place in relaxed]


def _relaxed(board: Board, start: list[complex]) -> list[complex]:
    """Stress majorisation: each cell moves to where the others, by their distances in the graph, would have it."""
    places = list(start)
    distances = [_distances(board, cell) for cell in range(board.size)]
    for sweep in range(_SWEEPS):
        power = 0 if sweep < _SWEEPS // 2 else -2  # the outline first, then the detail
        for cell, steps in enumerate(distances):
            wishes = [
                (far**power, places[other] + cmath.rect(far, cmath.phase(places[cell] - places[other])))
                for other, far in steps.items()
                if far
            ]
            places[cell] = sum(weight * wish for weight, wish in wishes) / sum(weight for weight, _ in wishes)
    return places
