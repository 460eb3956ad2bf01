"""The Differences duel. A ply's position is the first so many cells of one shared path, so there is little to copy."""

from typing import NamedTuple

import numpy as np

from gridhunt_kernels.bits import random_below
from gridhunt_kernels.games import model
from gridhunt_kernels.games.model import OVER, Key, Model, integer
from gridhunt_kernels.games.table import mix
from gridhunt_kernels.jit import Array, inline
from gridhunt_puzzles.game_rules import FIRST, SECOND
from gridhunt_puzzles.referee import Problem

_STEPS = ((0, -1), (0, 1), (-1, 0), (1, 0))  # the first player's two sides of a cell, then the second's


class DifferencesGame(NamedTuple):
    movers: Array
    scores: Array
    lengths: Array  # [ply]: the last number written
    path: Array  # [number]: its cell
    numbers: Array  # [cell]: the number last written there, which counts only if the path agrees
    keys: Array  # [number]: a hash of the path up to it
    sides: Array  # [cell, side]: the neighbour there, or the wall, which is one past the last cell


class DifferencesModel(Model):
    node_cost = 0.11

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        board, wall = problem.board, problem.board.size
        sides = [[board.index.get((r + down, c + across), wall) for down, across in _STEPS] for r, c in board.cells]
        self.game = DifferencesGame(
            self.movers,
            self.scores,
            lengths=np.zeros(self.plies, np.int64),
            path=np.full(wall + 1, wall, np.uint16),  # the wall holds 0, so it is never empty
            numbers=np.zeros(wall + 1, np.uint16),
            keys=np.zeros((wall + 1, 2), np.uint64),
            sides=np.array(sides, np.uint16),
        )
        self.playout_cost = 1.0 + min(board.size, 80) * 0.04


@inline
def _is_empty(game: DifferencesGame, length: int, cell: int) -> bool:
    return (game.numbers[cell] > length) | (game.path[game.numbers[cell]] != cell)


@inline
def _gain(game: DifferencesGame, length: int, cell: int, player: int) -> int:
    """What the next number, written in this cell, adds to a player's score."""
    gain = 0
    for side in range(2 * player, 2 * player + 2):
        other = game.sides[cell, side]
        filled = (game.numbers[other] > 0) & (not _is_empty(game, length, other))
        gain += filled * (length + 1 - game.numbers[other])
    return gain


@model.copy_board.register
def copy_board(game: DifferencesGame, ply: int) -> None:
    game.lengths[ply + 1] = game.lengths[ply]


@model.play.register
def play(game: DifferencesGame, ply: int, cell: int) -> None:
    length, stuck = game.lengths[ply], True
    game.scores[ply, FIRST] += _gain(game, length, cell, FIRST)
    game.scores[ply, SECOND] += _gain(game, length, cell, SECOND)
    for side in range(4):
        stuck &= not _is_empty(game, length, game.sides[cell, side])
    game.keys[length + 1, 0], game.keys[length + 1, 1] = mix((game.keys[length, 0], game.keys[length, 1]), cell)
    game.lengths[ply] = game.numbers[cell] = length + 1
    game.path[length + 1] = cell
    game.movers[ply] = OVER if stuck else 1 - game.movers[ply]


@model.list_moves.register
def list_moves(game: DifferencesGame, ply: int, moves: Array, ranks: Array) -> int:
    length, mover, count = game.lengths[ply], game.movers[ply], 0
    for i in range(4 if length else len(game.sides)):
        cell = game.sides[game.path[length], i] if length else i
        if _is_empty(game, length, cell):
            gain = _gain(game, length, cell, mover) - _gain(game, length, cell, 1 - mover)
            moves[ply, count], ranks[ply, count] = cell, 0.5 + gain / (4.0 * length + 4.0)
            count += 1
    return count


@model.random_move.register
def random_move(game: DifferencesGame, ply: int, rng: Array) -> int:
    length = game.lengths[ply]
    if length == 0:
        return random_below(rng, len(game.sides))
    while True:
        cell = game.sides[game.path[length], random_below(rng, 4)]
        if _is_empty(game, length, cell):
            return integer(cell)


@model.position_key.register
def position_key(game: DifferencesGame, ply: int) -> Key:
    """Two paths never make the same position, so the table serves only the next question about this one."""
    return game.keys[game.lengths[ply], 0], game.keys[game.lengths[ply], 1]
