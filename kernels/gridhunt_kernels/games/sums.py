"""The Sums duel. What is left of a game depends only on what each empty cell would get now, and on the scores."""

from typing import Any, NamedTuple

import numpy as np

from gridhunt_kernels.arrays import degrees, neighbour_table
from gridhunt_kernels.bits import Array, random_below
from gridhunt_kernels.games import model
from gridhunt_kernels.games.model import OVER, SPARE_PLIES, Model, copy_turn, implements, integer
from gridhunt_kernels.games.table import mix
from gridhunt_kernels.jit import inline
from gridhunt_puzzles.game_rules import FIRST, SECOND, Position
from gridhunt_puzzles.referee import Problem


class SumsDuelGame(NamedTuple):
    movers: Array
    scores: Array
    offers: Array  # [ply, cell]: the sum of an empty cell's filled neighbours; stale in a filled cell
    empties: Array  # [ply]: the empty cells, ascending
    counts: Array  # [ply]: how many there are
    neighbours: Array
    degrees: Array


def build(problem: Problem) -> SumsDuelGame:
    board, plies = problem.board, problem.board.size + SPARE_PLIES
    return SumsDuelGame(
        movers=np.zeros(plies, np.int64),
        scores=np.zeros((plies, 2)),
        offers=np.zeros((plies, board.size)),
        empties=np.zeros((plies, board.size), np.uint16),
        counts=np.zeros(plies, np.int64),
        neighbours=neighbour_table(board).astype(np.uint16),
        degrees=degrees(board),
    )


def set_up(game: SumsDuelGame, position: Position) -> None:
    values = np.array([value or 0 for value in (*position.values, None)], np.float64)
    game.offers[0] = values[game.neighbours].sum(axis=1)
    game.counts[0] = len(position.moves)
    game.empties[0, : len(position.moves)] = position.moves


@implements(model.copy_ply, SumsDuelGame)
def copy_ply(game: SumsDuelGame, ply: int) -> None:
    copy_turn(game, ply)
    game.counts[ply + 1] = game.counts[ply]
    for i in range(game.counts[ply]):
        cell = game.empties[ply + 1, i] = game.empties[ply, i]
        game.offers[ply + 1, cell] = game.offers[ply, cell]


@implements(model.play, SumsDuelGame)
def play(game: SumsDuelGame, ply: int, cell: int) -> None:
    mover, number = game.movers[ply], max(game.offers[ply, cell], 1.0)
    game.scores[ply, mover] = max(game.scores[ply, mover], number)
    for i in range(game.degrees[cell]):
        game.offers[ply, game.neighbours[cell, i]] += number
    left = 0
    for i in range(game.counts[ply]):
        empty = game.empties[ply, left] = game.empties[ply, i]
        left += empty != cell
    game.counts[ply] = left
    game.movers[ply] = 1 - mover if left else OVER


@implements(model.next_outcome, SumsDuelGame)
def next_outcome(game: SumsDuelGame, ply: int, cell: int) -> bool:
    return False


@implements(model.list_moves, SumsDuelGame)
def list_moves(game: SumsDuelGame, ply: int, cells: Array, ranks: Array) -> int:
    scale = 1.0 / (1.0 + game.scores[ply, FIRST] + game.scores[ply, SECOND])
    for i in range(game.counts[ply]):
        cell = cells[ply, i] = game.empties[ply, i]
        ranks[ply, i] = game.offers[ply, cell] * scale * 0.1
    return game.counts[ply]


@implements(model.random_move, SumsDuelGame)
def random_move(game: SumsDuelGame, ply: int, rng: Array) -> int:
    """The richer of two empty cells."""
    a = game.empties[ply, random_below(rng, game.counts[ply])]
    b = game.empties[ply, random_below(rng, game.counts[ply])]
    return integer(a if game.offers[ply, a] >= game.offers[ply, b] else b)


@implements(model.position_key, SumsDuelGame)
def position_key(game: SumsDuelGame, ply: int) -> tuple[Any, Any]:
    """The empty cells fix whose turn it is."""
    key = mix((np.uint64(0), np.uint64(0)), _word(game.scores[ply, FIRST], 0))
    key = mix(key, _word(game.scores[ply, SECOND], 0))
    for i in range(game.counts[ply]):
        cell = game.empties[ply, i]
        key = mix(key, _word(game.offers[ply, cell], cell))
    return key


@inline
def _word(number: float, cell: int) -> np.uint64:
    return np.uint64(np.int64(number)) << np.uint64(10) | np.uint64(cell)


MODEL = Model(
    build,
    set_up,
    remembered_from=5,
    order_free=False,
    node_cost=lambda cells: 0.06 + cells / 2000,
    playout_cost=lambda cells: cells * (0.06 + cells / 2000),
    only_sampled_from=18,
)
