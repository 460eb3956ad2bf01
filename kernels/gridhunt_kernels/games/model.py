"""What the search and the sampler need from a game.

A game is a named tuple of arrays with a row for each ply. Each has `movers[ply]`, which is FIRST, SECOND or OVER, and
`scores[ply, player]`. Scores are floats: exact below 2^53, where the solver keeps them, and rounded on the large
boards that are only played. A move is a number, which in most games is its cell.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from gridhunt_kernels.jit import Array, bare_kernel, inline, operation
from gridhunt_puzzles.boards import Order
from gridhunt_puzzles.game_rules import FIRST, SECOND, Position
from gridhunt_puzzles.referee import Problem

Game = Any
Key = tuple[Any, Any]  # two 64-bit words
OVER = 2
_SPARE_PLIES = 4  # rows past the last move, for trial moves and playouts. The very last holds the empty board

# Compiled code passes integers through this, so that a callee is compiled once, not for each constant and each width.
integer: Callable[[Any], int] = np.int64  # type: ignore[assignment]


class Model:
    """A game's arrays, and the settings that suit it."""

    game: Game
    node_cost: float  # in rough microseconds
    playout_cost: float
    remembered_from = 2  # positions with fewer moves than this are not worth a look in the table
    order_free = False  # a cell is worth about the same to a player whenever they take it
    only_sampled_from = np.inf  # see `Analysis`

    def __init__(self, problem: Problem, pairs: tuple[Order, ...] = ()) -> None:
        self.problem = problem
        self.turns = [*((cell,) for cell in range(problem.board.size)), *pairs]  # what each move's number stands for
        self.plies = len(self.turns) + _SPARE_PLIES
        self.movers, self.scores = np.zeros(self.plies, np.int64), np.zeros((self.plies, 2))

    def set_up(self, position: Position) -> None:
        """Fills ply 0."""
        replay(self.game, np.array(position.order, np.int64))


@operation
def copy_board(game: Game, ply: int) -> None:
    """Copies a ply to the next, but for its mover and scores."""


@operation
def play(game: Game, ply: int, move: int) -> None:
    """Makes a legal move in place."""


@operation
def next_outcome(game: Game, ply: int, move: int) -> bool:
    """Rewrites the next ply with another outcome of the move that led to it, if there is one."""
    return False


@operation
def list_moves(game: Game, ply: int, moves: Array, ranks: Array) -> int:
    """Lists legal moves in this ply's row, a best one among them, with guesses at their worth. Spoils the next ply."""
    raise NotImplementedError


@operation
def random_move(game: Game, ply: int, rng: Array) -> int:
    raise NotImplementedError


@operation
def position_key(game: Game, ply: int) -> Key:
    """Positions that share the first word and the top half of the second have the same value."""
    raise NotImplementedError


@inline
def copy_ply(game: Game, ply: int) -> None:
    game.movers[ply + 1] = game.movers[ply]
    game.scores[ply + 1, FIRST] = game.scores[ply, FIRST]
    game.scores[ply + 1, SECOND] = game.scores[ply, SECOND]
    copy_board(game, ply)


@bare_kernel
def replay(game: Game, moves: Array) -> None:
    copy_ply(game, integer(-1))
    for move in moves:
        play(game, integer(0), move)
