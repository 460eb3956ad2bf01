"""Turns the search's answer into a strategy for NZ: a move for each position that the other player can bring about.

Nothing here is trusted. Whoever replays the strategy tries every reply, and finds the last, winning move alone.
"""

import math
from typing import NamedTuple

from gridhunt_kernels.bits import Array
from gridhunt_kernels.games.minimax.model import (
    OVER,
    Game,
    copy_ply,
    integer,
    list_moves,
    next_outcome,
    play,
    position_key,
)
from gridhunt_kernels.games.minimax.playouts import Playouts
from gridhunt_kernels.games.minimax.search import PLY, ROOT, WORK, SearchStack, search
from gridhunt_kernels.games.minimax.table import MISSING, find, slot_for
from gridhunt_kernels.jit import helper, kernel
from gridhunt_puzzles.game_rules import FIRST

NO_MOVE = -1
_BUDGET_GROWTH = 8
_MOST_QUICK_WORK = 600  # a shorter search is not worth ranking by playouts


class Searches(NamedTuple):
    """What asks the questions."""

    stack: SearchStack
    quick_stack: SearchStack  # the same, but it ranks no moves by playouts
    table: Array
    playouts: Playouts
    aim: float  # the first player reaches it, or the second keeps the value below it


class Walk(NamedTuple):
    """A depth-first walk through the strategy, which stops when its output is full."""

    side: int  # whose strategy it is
    ply: Array  # [0]: the ply just reached, or -1 at the end
    moves: Array  # [ply]: the other player's replies
    ranks: Array
    untried: Array  # [ply]: how many of those are left, or NO_MOVE if the side moved here
    seen: Array  # a table of the positions met. One that drops out is only walked again
    positions: Array  # output: the stones of each position with the side to move
    choices: Array  # output: the move there


@kernel
def choose(game: Game, ply: int, searches: Searches, moves: Array, ranks: Array) -> int:
    """A move that gets the mover their side of the aim, left in the next ply, or NO_MOVE.

    Every move gets a little work, then more and more. So the easiest is found, and the strategy stays small.
    """
    count, budget, undecided = list_moves(game, ply, moves, ranks), 1, True
    while undecided:
        stack, undecided = searches.quick_stack if budget < _MOST_QUICK_WORK else searches.stack, False
        for i in range(count):
            move, more = integer(moves[ply, i]), True
            copy_ply(game, ply)
            play(game, ply + 1, move)
            while more:
                stack.counters[ROOT] = stack.counters[PLY] = ply + 1
                until = stack.counters[WORK] + budget
                bound = search(game, stack, searches.table, searches.playouts, searches.aim, until)
                if math.isnan(bound):
                    undecided = True
                elif (bound >= searches.aim) == (game.movers[ply] == FIRST):
                    return move
                more = next_outcome(game, ply, move)
        budget *= _BUDGET_GROWTH
    return NO_MOVE


@kernel
def walk_on(game: Game, searches: Searches, walk: Walk) -> int:
    """Returns how many positions it wrote, or NO_MOVE if the side cannot get its way."""
    ply, written = walk.ply[0], 0
    while ply >= 0 and written < len(walk.choices):
        is_new = game.movers[ply] != OVER and find(walk.seen, position_key(game, ply)) == MISSING
        if is_new:
            walk.seen[slot_for(walk.seen, position_key(game, ply))].work = len(walk.untried) - ply
        if is_new and game.movers[ply] == walk.side:
            move = choose(game, ply, searches, walk.moves, walk.ranks)
            if move == NO_MOVE:
                return NO_MOVE
            for i in range(game.stones.shape[1]):
                walk.positions[written, i] = game.stones[ply, i]
            walk.choices[written], walk.untried[ply] = move, NO_MOVE
            written += game.movers[ply + 1] != OVER
        elif is_new:
            walk.untried[ply] = list_moves(game, ply, walk.moves, walk.ranks)
            _next_reply(game, ply, walk)
        else:
            ply -= 1
            while ply >= 0 and not _go_on(game, ply, walk):
                ply -= 1
            if ply < 0:
                break
        ply += 1
    walk.ply[0] = ply
    return written


@helper
def _next_reply(game: Game, ply: int, walk: Walk) -> None:
    walk.untried[ply] -= 1
    copy_ply(game, ply)
    play(game, ply + 1, integer(walk.moves[ply, walk.untried[ply]]))


@helper
def _go_on(game: Game, ply: int, walk: Walk) -> bool:
    """Puts another outcome of the last reply in the next ply, or another reply, if there is one."""
    if walk.untried[ply] == NO_MOVE:
        return False
    if next_outcome(game, ply, integer(walk.moves[ply, walk.untried[ply]])):
        return True
    if walk.untried[ply] == 0:
        return False
    _next_reply(game, ply, walk)
    return True
