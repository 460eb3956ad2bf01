"""Upper bounds for the Game of Differences by formula, in exact integers. docs/proofs/differences.md has the arguments.

A chord is an edge between two cells of the path that are not consecutive in it.
"""

import math
from bisect import bisect_right
from collections.abc import Collection
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from gridhunt_families.differences.paths import colours
from gridhunt_families.differences.rules import DifferencesRules
from gridhunt_puzzles.boards import Board
from gridhunt_puzzles.referee import Problem

_SHARES = 32  # into which each edge is divided between its two cells
# By lattice: the other corners of each smallest face, as steps from its first.
_FACES = {"edge": [[(0, 1), (1, 0), (1, 1)]], "hex": [[(0, 1), (1, 1)], [(1, 0), (1, 1)]]}


class LengthBound(NamedTuple):
    """What holds for every path of one length."""

    score: int
    caps: list[int]  # ascending: the chords can be given different caps, each no less than its difference
    level: int  # the best product would have its differences here, or at their caps below


def length_bound(problem: Problem, length: int, empty: Collection[int] = (), planar: bool = True) -> LengthBound:
    """The bound on the paths through `length` cells that avoid the `empty` ones."""
    board = problem.board
    degrees = list(map(len, board.adjacency))
    for cell in empty:
        for other in board.adjacency[cell]:
            degrees[other] -= 1
    degrees = sorted((degree for cell, degree in enumerate(degrees) if cell not in empty), reverse=True)
    edges = min(sum(degrees[:length]) // 2, _most_edges(board)[length])
    caps = _caps(board, length, edges - (length - 1), planar)
    chord_total = max(0, min(_cut_total(degrees[:length]) - (length - 1), sum(caps)))
    level, product = _best_product(caps, chord_total)
    score = product if is_product(problem) else length - 1 + chord_total
    return LengthBound(score if length <= _longest_path(board) else 0, caps, level)


def is_product(problem: Problem) -> bool:
    return problem.rules_as(DifferencesRules).product


def upper_bound(problem: Problem) -> int:
    return max(length_bound(problem, length).score for length in range(1, problem.board.size + 1))


@lru_cache(maxsize=16)
def _longest_path(board: Board) -> int:
    """Only its two ends can be cells with one neighbour, and on a chequered board it alternates in colour."""
    colour = colours(board)
    by_colour = 2 * min(colour.count(0), colour.count(1)) + 1 if colour else board.size
    return min(by_colour, 2 + sum(len(around) > 1 for around in board.adjacency))


def _cut_total(degrees: list[int]) -> int:
    """The first j cells have at most 2 + the sum of (degree - 2) edges to the others, and so have the last j."""
    length = len(degrees)
    return 2 * (length - 1) + sum((degree - 2) * ((length - rank) // 2) for rank, degree in enumerate(degrees))


@lru_cache(maxsize=16)
def _most_edges(board: Board) -> list[int]:
    """By number of cells. However the edges are shared out, a set has no more of them than its cells own."""
    owned = [0] * board.size
    for _ in range(_SHARES):
        for a, b in board.edges:
            owned[a if owned[a] <= owned[b] else b] += 1
    return [total // _SHARES for total in accumulate(sorted(owned, reverse=True), initial=0)]


@lru_cache(maxsize=16)
def _unit_faces(board: Board) -> int:
    """The number of faces, if the board lies flat and they are all unit squares or all triangles. Otherwise 0."""
    shapes = [] if any(board.kind.wraps) else _FACES.get(board.lattice or "", [])
    faces = sum(all((r + dr, c + dc) in board.index for dr, dc in shape) for shape in shapes for r, c in board.cells)
    return faces if faces == len(board.edges) - board.size + 1 else 0


def _caps(board: Board, length: int, chords: int, planar: bool) -> list[int]:
    """A difference d fits into the path only length - d times, and is odd on a chequered board."""
    odd_only = colours(board) is not None
    caps: list[int] = []
    for difference in range(length - 1, 1, -1):
        if difference % 2 or not odd_only:
            caps += [difference] * min(length - difference, chords - len(caps))
    if planar and (faces := _unit_faces(board)):
        # The j-th longest chord, from 0, leaves j faces or more outside the loop that it closes.
        caps = [min(cap, (2 if odd_only else 1) * (faces - rank) + 1) for rank, cap in enumerate(caps[:faces])]
    return caps[::-1]


def _best_product(caps: list[int], total: int) -> tuple[int, int]:
    """A level, and the most that a product of differences under these caps can be, if their sum is at most `total`.

    With r = 1 + 1 / level, d / r^d peaks at d = level. So each cap's factor is at most r^d times the value of that at
    min(cap, level), which is no less than 1 from level 3 up: a cap may go unused.
    """
    higher = range(4, max(caps, default=0) + 1)
    level = 3 + bisect_right(higher, total, key=lambda level: sum(min(cap, level) for cap in caps))
    factors = [min(cap, level) for cap in caps]
    product, spare = math.prod(factors), total - sum(factors)
    rise, fall = (level + 1, level) if spare >= 0 else (level, level + 1)
    return level, max(1, product * int(rise ** abs(spare)) // int(fall ** abs(spare)))
