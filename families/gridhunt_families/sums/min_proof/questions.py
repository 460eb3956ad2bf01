"""What a SAT job is asked: can these cells be filled with no number above a limit?"""

from math import isqrt
from typing import Annotated, Literal

from pydantic import BaseModel, Field, NonNegativeInt

from gridhunt_puzzles.boards import Board
from gridhunt_puzzles.errors import InputError

SOLVER = "sums.sat"

_MAX_LIMIT = 40
_MAX_CLAUSES = 3_000_000
_FIRST_CELLS = 40  # the least in a window

Cube = tuple[Literal[0, 1], ...]  # a job's scope: the directions of the question's first edges


class Question(BaseModel, extra="forbid"):
    limit: Annotated[int, Field(ge=1, le=_MAX_LIMIT)]
    cells: list[NonNegativeInt]  # their order gives that of the edges

    def edges(self, board: Board) -> list[tuple[int, int]]:
        """Between its cells. Raises InputError if it is no question about this board."""
        place = {cell: i for i, cell in enumerate(self.cells)}
        if not place or len(place) < len(self.cells) or max(place) >= board.size:
            raise InputError("a question must name cells of the board, each once")
        if self.limit > max_limit(board):
            raise InputError(f"a question about this board may have a limit of at most {max_limit(board)}")
        return [(a, b) for b in self.cells for a in board.adjacency[b] if place.get(a, board.size) < place[b]]


def max_limit(board: Board) -> int:
    """The formula has about limit² clauses for each edge."""
    return min(_MAX_LIMIT, isqrt(_MAX_CLAUSES // max(len(board.edges), 1)))


def windows(board: Board) -> list[list[int]]:
    """Sets of cells, each about twice the last, ending with the board. A small one often refutes a limit soonest."""
    order, found = board.inmost_first(), list[list[int]]()
    middle = [i for (r, c), i in board.index.items() if {board.rows // 2 - r, board.columns // 2 - c} <= {0, 1}]
    steps = board.distances(*(middle if board.kind.chooses_neighbours and board.kind.solid else order[:1]))
    for radius in range(max(steps.values())):
        ball = [cell for cell in order if steps[cell] <= radius]
        if len(ball) >= (2 * len(found[-1]) if found else _FIRST_CELLS):
            found.append(ball)
    return [*found, order]
