"""What the record searches for the Game of Differences share: the board as arrays, and a path's worth."""

import random
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gridhunt_families.differences.paths import finished
from gridhunt_families.differences.rules import DifferencesRules
from gridhunt_families.distances import inmost_first
from gridhunt_kernels.arrays import degrees, neighbour_table
from gridhunt_kernels.bits import Array, random_state
from gridhunt_kernels.jit import inline
from gridhunt_plans.protocol import Outcome, Task
from gridhunt_plans.search_args import SearchArgs
from gridhunt_puzzles.boards import MAX_CELLS
from gridhunt_puzzles.referee import Game, Problem

EMPTY = -MAX_CELLS  # an empty cell's place in the path: so far from any other that their difference is worth 0
SECOND = 10**9  # work is counted in rough nanoseconds
STEP = SECOND // 5


class PathBoard(NamedTuple):
    neighbours: Array
    degrees: Array
    touching: Array  # by two cells
    edges: Array  # rows of two cells
    worth: Array  # by difference: its logarithm for the product, and `slope` times it for the sum
    slope: float  # the slope of the logarithm at a typical difference, so that one scale suits both puzzles


def path_board(problem: Problem) -> PathBoard:
    board = problem.board
    edges = np.array(board.edges, np.uint16).reshape(-1, 2)
    touching = np.zeros((board.size, board.size), np.bool_)
    touching[edges[:, 0], edges[:, 1]] = touching[edges[:, 1], edges[:, 0]] = True
    slope, differences = 1 / (0.7 * board.size), np.arange(1, board.size)
    worth = np.zeros(2 * MAX_CELLS)
    worth[differences] = np.log(differences) if problem.rules_as(DifferencesRules).product else slope * differences
    return PathBoard(neighbour_table(board), degrees(board), touching, edges, worth, slope)


@inline
def path_worth(board: PathBoard, places: Array) -> float:
    """Rises with the score of the path that has each cell at these places."""
    even = odd = 0.0  # two totals, so that the additions overlap
    for edge in range(len(board.edges)):
        difference = abs(np.int64(places[board.edges[edge, 0]]) - np.int64(places[board.edges[edge, 1]]))
        even, odd = odd, even + board.worth[np.uint64(difference)]
    return even + odd


class PathSearch(ABC):
    """A solver that spends its effort in pieces, and keeps the best game that the referee has scored."""

    args_type, scope_type = SearchArgs, None

    def __init__(self, task: Task[SearchArgs]) -> None:
        self.problem, self.board = task.problem, path_board(task.problem)
        self.prefix = task.args.prefix
        self.random, self.rng = random.Random(task.args.seed), random_state(task.args.seed)
        self.work_left = task.args.effort * SECOND
        self.nodes = 0
        self.best = self._finish(task.args.start or self.prefix or inmost_first(task.problem.board)[-1:])

    @abstractmethod
    def work(self, allowance: int) -> int:
        """Does about this much work or less, offers what it finds, and returns the work done besides offering."""

    def offer(self, path: Array) -> None:
        """Finishes the path, and keeps it if it is no worse than the best."""
        game = self._finish(path.tolist())
        self.work_left -= (
            500 * (len(path) + len(self.board.edges)) + len(self.board.edges) * game.score.bit_length() // 50
        )
        if game.score >= self.best.score:
            self.best = game

    def step(self, to_beat: int | None) -> bool:
        pause = max(0, self.work_left - STEP)
        while self.work_left > pause:
            done = self.work(int(min(STEP, self.work_left)) + 1)
            self.work_left -= done
        return self.work_left > 0

    def outcome(self) -> Outcome:
        return Outcome(games=[self.best.order], nodes=self.nodes)

    def _finish(self, path: Sequence[int]) -> Game:
        if not self.prefix:  # then the path may grow at its start too
            path = finished(self.problem.board, path[::-1])[::-1]
        return self.problem.replay(finished(self.problem.board, path))
