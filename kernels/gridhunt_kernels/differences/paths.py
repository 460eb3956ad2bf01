"""What the record searches for the Game of Differences share: the board as arrays, and a path's worth."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gridhunt_families.differences.paths import finished
from gridhunt_families.differences.rules import DifferencesRules
from gridhunt_kernels.graphs import graph_of
from gridhunt_kernels.jit import Array, inline
from gridhunt_kernels.records import RecordSearch
from gridhunt_plans.protocol import SearchArgs, Task
from gridhunt_puzzles.boards import MAX_CELLS
from gridhunt_puzzles.referee import Game, Problem

EMPTY = 2 * MAX_CELLS  # an empty cell's place in the path: so far from any other that their difference is worth 0
SECOND = 10**9  # the kernels count their work in rough nanoseconds


class PathBoard(NamedTuple):
    around: Array
    degree: Array
    touches: Array
    edges: Array  # rows of two cells
    worth: Array  # by difference: its logarithm for the product, and `slope` times it for the sum
    slope: float  # the slope of the logarithm at a typical difference, so that one scale suits both puzzles


def path_board(problem: Problem) -> PathBoard:
    board = problem.board
    slope, differences, worth = 1 / (0.7 * board.size), np.arange(1, board.size), np.zeros(EMPTY + 1)
    worth[differences] = np.log(differences) if problem.rules_as(DifferencesRules).product else slope * differences
    return PathBoard(*graph_of(board), np.array(board.edges, np.uint16).reshape(-1, 2), worth, slope)


@inline
def path_worth(board: PathBoard, places: Array) -> float:
    """Rises with the score of the path that has each cell at these places."""
    even = odd = 0.0  # two totals, so that the additions overlap
    for edge in range(len(board.edges)):
        difference = abs(np.int64(places[board.edges[edge, 0]]) - np.int64(places[board.edges[edge, 1]]))
        even, odd = odd, even + board.worth[np.uint64(difference)]
    return even + odd


def path_of(places: Array) -> list[int]:
    return np.argsort(places)[: np.count_nonzero(places != EMPTY)].tolist()


class PathSearch(RecordSearch):
    best: Game

    def __init__(self, task: Task[SearchArgs]) -> None:
        super().__init__(task)
        self.arrays = path_board(task.problem)
        self.offer(task.args.start or self.prefix or self.board.inmost_first()[-1:])

    def offer(self, path: Sequence[int]) -> None:
        """Finishes the path, and keeps it if it is no worse than the best."""
        if not self.prefix:  # then the path may grow at its start too
            path = finished(self.board, path[::-1])[::-1]
        game, edges = self.problem.replay(finished(self.board, path)), len(self.board.edges)
        self.spent += (500 * (len(path) + edges) + edges * game.score.bit_length() / 50) / SECOND
        if not self.best or game.score >= self.best.score:
            self.best = game
