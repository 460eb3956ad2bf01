"""The Differences duel. A ply's position is the first so many cells of one shared path, so there is little to copy."""

from typing import Any, NamedTuple

import numpy as np

from gridhunt_kernels.bits import Array, random_below
from gridhunt_kernels.games import model
from gridhunt_kernels.games.model import OVER, SPARE_PLIES, Model, copy_turn, implements, integer
from gridhunt_kernels.games.table import mix
from gridhunt_kernels.jit import inline, kernel
from gridhunt_puzzles.game_rules import FIRST, SECOND, Position
from gridhunt_puzzles.referee import Problem

_STEPS = ((0, -1), (0, 1), (-1, 0), (1, 0))  # the first player's two sides of a cell, then the second's


class DifferencesDuelGame(NamedTuple):
    movers: Array
    scores: Array
    lengths: Array  # [ply]: the last number written
    path: Array  # [number]: its cell
    numbers: Array  # [cell]: the number last written there, which counts only if the path agrees
    keys: Array  # [number]: a hash of the path up to it
    sides: Array  # [cell, side]: the neighbour there, or the wall, which is one past the last cell


def build(problem: Problem) -> DifferencesDuelGame:
    board, plies = problem.board, problem.board.size + SPARE_PLIES
    sides = [[board.index.get((r + down, c + across), board.size) for down, across in _STEPS] for r, c in board.cells]
    return DifferencesDuelGame(
        movers=np.zeros(plies, np.int64),
        scores=np.zeros((plies, 2)),
        lengths=np.zeros(plies, np.int64),
        path=np.full(board.size + 1, board.size, np.uint16),  # the wall holds 0, so it is never empty
        numbers=np.zeros(board.size + 1, np.uint16),
        keys=np.zeros((board.size + 1, 2), np.uint64),
        sides=np.array(sides, np.uint16),
    )


def set_up(game: DifferencesDuelGame, position: Position) -> None:
    game.lengths[0] = len(position.order)
    write_path(game, np.array(position.order, np.int64))


@kernel
def write_path(game: DifferencesDuelGame, order: Array) -> None:
    for i in range(len(order)):
        _write(game, i + 1, order[i])


@inline
def _write(game: DifferencesDuelGame, number: int, cell: int) -> None:
    game.path[number], game.numbers[cell] = cell, number
    game.keys[number, 0], game.keys[number, 1] = mix(
        (game.keys[number - 1, 0], game.keys[number - 1, 1]), np.uint64(cell)
    )


@inline
def _is_empty(game: DifferencesDuelGame, length: int, cell: int) -> bool:
    return (game.numbers[cell] > length) | (game.path[game.numbers[cell]] != cell)


@inline
def _gain(game: DifferencesDuelGame, length: int, cell: int, player: int) -> int:
    """What the next number, written in this cell, adds to a player's score."""
    gain = 0
    for side in range(2 * player, 2 * player + 2):
        other = game.sides[cell, side]
        filled = (game.numbers[other] > 0) & (not _is_empty(game, length, other))
        gain += filled * (length + 1 - game.numbers[other])
    return gain


@implements(model.copy_ply, DifferencesDuelGame)
def copy_ply(game: DifferencesDuelGame, ply: int) -> None:
    copy_turn(game, ply)
    game.lengths[ply + 1] = game.lengths[ply]


@implements(model.play, DifferencesDuelGame)
def play(game: DifferencesDuelGame, ply: int, cell: int) -> None:
    length, stuck = game.lengths[ply], True
    game.scores[ply, FIRST] += _gain(game, length, cell, FIRST)
    game.scores[ply, SECOND] += _gain(game, length, cell, SECOND)
    for side in range(4):
        stuck &= not _is_empty(game, length, game.sides[cell, side])
    _write(game, length + 1, cell)
    game.lengths[ply] = length + 1
    game.movers[ply] = OVER if stuck else 1 - game.movers[ply]


@implements(model.next_outcome, DifferencesDuelGame)
def next_outcome(game: DifferencesDuelGame, ply: int, cell: int) -> bool:
    return False


@implements(model.list_moves, DifferencesDuelGame)
def list_moves(game: DifferencesDuelGame, ply: int, cells: Array, ranks: Array) -> int:
    length, mover, count = game.lengths[ply], game.movers[ply], 0
    for i in range(4 if length else len(game.sides)):
        cell = game.sides[game.path[length], i] if length else i
        if _is_empty(game, length, cell):
            gain = _gain(game, length, cell, mover) - _gain(game, length, cell, 1 - mover)
            cells[ply, count], ranks[ply, count] = cell, 0.5 + gain / (4.0 * length + 4.0)
            count += 1
    return count


@implements(model.random_move, DifferencesDuelGame)
def random_move(game: DifferencesDuelGame, ply: int, rng: Array) -> int:
    length = game.lengths[ply]
    if length == 0:
        return random_below(rng, len(game.sides))
    while True:
        cell = game.sides[game.path[length], random_below(rng, 4)]
        if _is_empty(game, length, cell):
            return integer(cell)


@implements(model.position_key, DifferencesDuelGame)
def position_key(game: DifferencesDuelGame, ply: int) -> tuple[Any, Any]:
    """Two paths never make the same position, so the table serves only the next question about this one."""
    return game.keys[game.lengths[ply], 0], game.keys[game.lengths[ply], 1]


MODEL = Model(
    build,
    set_up,
    remembered_from=2,
    order_free=False,
    node_cost=lambda cells: 0.11,
    playout_cost=lambda cells: 1.0 + min(cells, 80) * 0.04,
)
