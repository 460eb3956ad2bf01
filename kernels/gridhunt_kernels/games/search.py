"""Alpha-beta with a null window: is the value of the root ply at least `aim`?

The answer is a bound. One that reaches the aim is a lower bound on the value, and one that does not is an upper bound.
The stack is explicit, so that a search can stop after any node and go on later.
"""

import math
from typing import NamedTuple

import numpy as np

from gridhunt_kernels.games.model import OVER, Game, Model, copy_ply, list_moves, next_outcome, play, position_key
from gridhunt_kernels.games.table import shared_table, slot_for
from gridhunt_kernels.jit import Array, bare_kernel, inline
from gridhunt_puzzles.game_rules import FIRST, SECOND

FRAME = np.dtype(
    [
        ("key", np.uint64),
        ("check", np.uint64),
        ("remembered", np.int64),  # whether the two above are set
        ("untried", np.int64),  # the moves left in this ply's row of `moves`
        ("move", np.int64),  # the one being tried
        ("best", np.int64),  # the one that gave `bound`
        ("bound", np.float64),  # the mover's best among the moves tried
        ("began", np.int64),  # the nodes visited when the ply was entered
        ("killer", np.int64),  # the last move to succeed at this ply, from any position
    ]
)
ROOT, PLY, NODES = range(3)

# These only order the moves.
_HISTORY_RATE = 0.05
_KILLER_BONUS = 0.3
_REMEMBERED_BONUS = 4.0


class SearchStack(NamedTuple):
    frames: Array
    moves: Array  # [ply]: those not yet tried
    ranks: Array  # [ply]: how promising each is
    history: Array  # [player, move]: how often the move has lately succeeded, from 0 to 1
    counters: Array  # the root, the ply just reached, and the nodes visited
    table: Array
    remembered_from: int


def new_stack(model: Model, memory: int) -> SearchStack:
    moves = len(model.turns)
    return SearchStack(
        frames=np.zeros(model.plies, FRAME),
        moves=np.zeros((model.plies, moves), np.uint16),
        ranks=np.zeros((model.plies, moves)),
        history=np.full((2, moves), 0.5),
        counters=np.zeros(3, np.int64),
        table=shared_table(model.problem, moves, memory),
        remembered_from=model.remembered_from,
    )


@bare_kernel
def search(game: Game, stack: SearchStack, aim: float, budget: int) -> float:
    """Returns the bound, or NaN if it needs more than `budget` nodes."""
    root, ply = stack.counters[ROOT], stack.counters[PLY]
    for _ in range(budget):
        stack.counters[NODES] += 1
        bound, reached = _enter(game, stack, ply, aim), False
        while not math.isnan(bound):
            if ply == root:
                return bound
            ply -= 1
            if not _succeeds(game, stack, ply, bound, aim):
                reached = next_outcome(game, ply, stack.frames[ply].move)
                if reached or stack.frames[ply].untried:
                    break
            bound = _leave(stack, ply, aim)
        if not reached:
            copy_ply(game, ply)
            play(game, ply + 1, _next_move(stack, ply))
        ply += 1
    stack.counters[PLY] = ply
    return np.nan


@inline
def _enter(game: Game, stack: SearchStack, ply: int, aim: float) -> float:
    """The final lead, or a bound from the table that answers the question. Failing that, NaN, with the moves listed."""
    frame, mover = stack.frames[ply], game.movers[ply]
    if mover == OVER:
        return game.scores[ply, FIRST] - game.scores[ply, SECOND]
    frame.untried = list_moves(game, ply, stack.moves, stack.ranks)
    frame.remembered, frame.best = frame.untried >= stack.remembered_from, -1
    if frame.remembered:
        frame.key, frame.check = position_key(game, ply)
        entry = stack.table[slot_for(stack.table, (frame.key, frame.check))]
        if entry.low >= aim or entry.high < aim:
            return entry.low if entry.low >= aim else entry.high
        frame.best = entry.best
    frame.bound = -np.inf if mover == FIRST else np.inf
    frame.began = stack.counters[NODES]
    for i in range(frame.untried):
        move = stack.moves[ply, i]
        stack.ranks[ply, i] += stack.history[mover, move] + _KILLER_BONUS * (move == frame.killer)
        stack.ranks[ply, i] += _REMEMBERED_BONUS * (move == frame.best)
    return np.nan


@inline
def _next_move(stack: SearchStack, ply: int) -> int:
    frame, top = stack.frames[ply], 0
    for i in range(1, frame.untried):
        top = i if stack.ranks[ply, i] > stack.ranks[ply, top] else top
    frame.move = stack.moves[ply, top]
    frame.untried -= 1
    stack.moves[ply, top], stack.ranks[ply, top] = stack.moves[ply, frame.untried], stack.ranks[ply, frame.untried]
    return frame.move


@inline
def _succeeds(game: Game, stack: SearchStack, ply: int, bound: float, aim: float) -> bool:
    """Takes in a move's bound. One move that gets the mover their side of the aim makes the others needless."""
    frame, mover = stack.frames[ply], game.movers[ply]
    if bound > frame.bound if mover == FIRST else bound < frame.bound:
        frame.bound, frame.best = bound, frame.move
    success = (bound >= aim) == (mover == FIRST)
    if success:
        frame.killer = frame.move
    stack.history[mover, frame.move] += _HISTORY_RATE * (success - stack.history[mover, frame.move])
    return success


@inline
def _leave(stack: SearchStack, ply: int, aim: float) -> float:
    frame = stack.frames[ply]
    if frame.remembered:
        entry = stack.table[slot_for(stack.table, (frame.key, frame.check))]
        if frame.bound >= aim:
            entry.low = max(entry.low, frame.bound)
        else:
            entry.high = min(entry.high, frame.bound)
        entry.best = frame.best
        entry.work = max(entry.work, math.frexp(float(stack.counters[NODES] - frame.began))[1])
    return frame.bound
