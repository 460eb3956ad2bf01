"""Games played out at random, which guess at what is too large to search."""

from typing import NamedTuple

import numpy as np

from gridhunt_kernels.bits import Array, random_state
from gridhunt_kernels.games.minimax.model import OVER, Game, copy_ply, play, random_move
from gridhunt_kernels.jit import helper, inline
from gridhunt_puzzles.game_rules import FIRST, SECOND


class Playouts(NamedTuple):
    rng: Array
    takers: Array  # [cell]: who played it in the last game, or OVER
    rewards: Array  # [cell]: summed over the games in which the mover played it
    games: Array  # [cell]: how many those were


def new_playouts(cells: int, seed: int) -> Playouts:
    return Playouts(random_state(seed), np.zeros(cells, np.int8), np.zeros(cells), np.zeros(cells))


@inline
def begin(game: Game, ply: int, playouts: Playouts) -> None:
    """Starts a game from this ply, to be played in the next."""
    copy_ply(game, ply)
    for cell in range(len(playouts.takers)):
        playouts.takers[cell] = OVER


@inline
def take(game: Game, ply: int, playouts: Playouts, cell: int) -> None:
    playouts.takers[cell] = game.movers[ply]
    play(game, ply, cell)


@helper
def finish(game: Game, ply: int, playouts: Playouts) -> float:
    """The first player's reward, from 0 to 1: half for winning, and half for their share of the scores."""
    while game.movers[ply] != OVER:
        take(game, ply, playouts, random_move(game, ply, playouts.rng))
    first, second = game.scores[ply, FIRST], game.scores[ply, SECOND]
    return 0.5 if first == second else 0.5 * (first > second) + 0.5 * first / (first + second)


@helper
def rate_cells(game: Game, ply: int, playouts: Playouts, games: int) -> None:
    """Credits each game's result to every cell that the mover took in it, as if they had taken that cell first."""
    mover = game.movers[ply]
    for cell in range(len(playouts.takers)):
        playouts.rewards[cell], playouts.games[cell] = 0.5, 1.0
    for _ in range(games):
        begin(game, ply, playouts)
        reward = abs(mover - finish(game, ply + 1, playouts))
        for cell in range(len(playouts.takers)):
            taken = playouts.takers[cell] == mover
            playouts.rewards[cell] += reward * taken
            playouts.games[cell] += taken
