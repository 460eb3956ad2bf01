"""What the search and the sampler need from a game.

A game is a named tuple of arrays with a row for each ply. Each has `movers[ply]`, which is FIRST, SECOND or OVER, and
`scores[ply, player]`. Scores are floats: exact below 2^53, where the solver keeps them, and rounded on the large
boards that are only played. The operations below are chosen by the tuple's type when a kernel is compiled.
A move is a number, called `cell` since in most games it is one.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba.extending import overload

from gridhunt_kernels.bits import Array
from gridhunt_kernels.jit import F, inline
from gridhunt_puzzles.boards import MAX_CELLS, Order
from gridhunt_puzzles.game_rules import FIRST, SECOND, Position
from gridhunt_puzzles.referee import Problem

Game = Any
OVER = 2
SPARE_PLIES = 4  # rows past the last move, for trial moves and playouts

# Compiled code passes integers through this, so that a callee is compiled once, not for each constant and each width.
integer: Callable[[Any], int] = np.int64  # type: ignore[assignment]

_INLINED = {"_nrt": False, "forceinline": True, "no_cfunc_wrapper": True, "error_model": "numpy"}


def single_cells(problem: Problem) -> list[Order]:
    return [(cell,) for cell in range(problem.board.size)]


@dataclass(frozen=True)
class Model:
    """A game's arrays, and the settings that suit it."""

    build: Callable[[Problem], Game]
    set_up: Callable[[Game, Position], None]  # fills ply 0, but for the mover and the scores
    remembered_from: int  # positions with fewer moves than this are not worth a look in the table
    order_free: bool  # a cell is worth about the same to a player whenever they take it
    node_cost: Callable[[int], float]  # rough microseconds, given the number of cells
    playout_cost: Callable[[int], float]
    turns: Callable[[Problem], list[Order]] = single_cells  # what each move's number stands for
    only_sampled_from: int = MAX_CELLS + 1  # with this many empty cells, exact search is a waste of thinking time
    sampled_from: int = MAX_CELLS + 1  # positions with at least this many moves have them ranked by playouts
    playout_batch: int = 0  # so many for each move past that


def copy_ply(game: Game, ply: int) -> None:
    """Copies a ply to the next."""
    raise NotImplementedError


def play(game: Game, ply: int, cell: int) -> None:
    """Makes a legal move in place."""
    raise NotImplementedError


def next_outcome(game: Game, ply: int, cell: int) -> bool:
    """Rewrites the next ply with another outcome of the move that led to it, if there is one."""
    raise NotImplementedError


def list_moves(game: Game, ply: int, cells: Array, ranks: Array) -> int:
    """Lists legal moves in this ply's row, a best one among them, with guesses from 0 to 1. Spoils the next ply."""
    raise NotImplementedError


def random_move(game: Game, ply: int, rng: Array) -> int:
    raise NotImplementedError


def position_key(game: Game, ply: int) -> tuple[Any, Any]:
    """Two 64-bit words. Positions that share the first and the top half of the second have the same value."""
    raise NotImplementedError


def implements(operation: Callable[..., Any], game_type: type) -> Callable[[F], F]:
    """Makes a function this game's version of an operation. Compiled code calls it by the operation's name."""

    def register(function: F) -> F:
        def choose(game: Any, *_: Any) -> F | None:
            return function if game.instance_class is game_type else None

        overload(operation, jit_options=_INLINED, strict=False)(choose)
        return function

    return register


@inline
def lead(game: Game, ply: int) -> float:
    return game.scores[ply, FIRST] - game.scores[ply, SECOND]


@inline
def copy_turn(game: Game, ply: int) -> None:
    game.movers[ply + 1] = game.movers[ply]
    game.scores[ply + 1, FIRST] = game.scores[ply, FIRST]
    game.scores[ply + 1, SECOND] = game.scores[ply, SECOND]
