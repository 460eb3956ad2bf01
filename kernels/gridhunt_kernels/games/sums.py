"""The Sums duel. What is left of a game depends only on what each empty cell would get now, and on the scores."""

from typing import NamedTuple

import numpy as np

from gridhunt_kernels.bits import random_below
from gridhunt_kernels.games import model
from gridhunt_kernels.games.model import OVER, Key, Model, integer
from gridhunt_kernels.games.table import mix
from gridhunt_kernels.graphs import graph_of
from gridhunt_kernels.jit import Array
from gridhunt_puzzles.game_rules import FIRST, SECOND
from gridhunt_puzzles.referee import Problem


class SumsGame(NamedTuple):
    movers: Array
    scores: Array
    offers: Array  # [ply, cell]: the sum of an empty cell's filled neighbours; stale in a filled cell
    empties: Array  # [ply]: the empty cells, ascending
    counts: Array  # [ply]: how many there are
    neighbours: Array
    degrees: Array


class SumsModel(Model):
    remembered_from, only_sampled_from = 5, 18

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        board, shape = problem.board, (self.plies, problem.board.size)
        empties, counts = np.indices(shape, np.uint16)[1], np.full(self.plies, board.size)
        neighbours, degrees, _ = graph_of(board)
        self.game = SumsGame(self.movers, self.scores, np.zeros(shape), empties, counts, neighbours, degrees)
        self.node_cost = 0.06 + board.size / 2000
        self.playout_cost = board.size * self.node_cost


@model.copy_board.register
def copy_board(game: SumsGame, ply: int) -> None:
    game.counts[ply + 1] = game.counts[ply]
    for i in range(game.counts[ply]):
        cell = game.empties[ply + 1, i] = game.empties[ply, i]
        game.offers[ply + 1, cell] = game.offers[ply, cell]


@model.play.register
def play(game: SumsGame, ply: int, cell: int) -> None:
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


@model.list_moves.register
def list_moves(game: SumsGame, ply: int, moves: Array, ranks: Array) -> int:
    scale = 1.0 / (1.0 + game.scores[ply, FIRST] + game.scores[ply, SECOND])
    for i in range(game.counts[ply]):
        cell = moves[ply, i] = game.empties[ply, i]
        ranks[ply, i] = game.offers[ply, cell] * scale * 0.1
    return game.counts[ply]


@model.random_move.register
def random_move(game: SumsGame, ply: int, rng: Array) -> int:
    """The richer of two empty cells."""
    a = game.empties[ply, random_below(rng, game.counts[ply])]
    b = game.empties[ply, random_below(rng, game.counts[ply])]
    return integer(a if game.offers[ply, a] >= game.offers[ply, b] else b)


@model.position_key.register
def position_key(game: SumsGame, ply: int) -> Key:
    """The empty cells fix whose turn it is."""
    key = mix(mix((np.uint64(0), np.uint64(0)), integer(game.scores[ply, FIRST])), integer(game.scores[ply, SECOND]))
    for i in range(game.counts[ply]):
        cell = game.empties[ply, i]
        key = mix(key, integer(game.offers[ply, cell]) << 10 | cell)
    return key
