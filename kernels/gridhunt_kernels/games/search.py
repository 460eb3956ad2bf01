"""Alpha-beta with a null window: is the value of the root ply at least `aim`?

The answer is a bound. One that reaches the aim is a lower bound on the value, and one that does not is an upper bound.
The stack is explicit, so that a search can stop after any node and go on later.
"""

import math
from typing import NamedTuple

import numpy as np

from gridhunt_kernels.bits import Array
from gridhunt_kernels.games.model import (
    OVER,
    SPARE_PLIES,
    Game,
    Model,
    copy_ply,
    lead,
    list_moves,
    next_outcome,
    play,
    position_key,
)
from gridhunt_kernels.games.playouts import Playouts, rate_cells
from gridhunt_kernels.games.table import MISSING, find, slot_for
from gridhunt_kernels.jit import inline, kernel
from gridhunt_puzzles.game_rules import FIRST

FRAME = np.dtype(
    [
        ("key", np.uint64),
        ("check", np.uint64),
        ("remembered", np.int64),  # whether the two above are set
        ("untried", np.int64),  # the moves left in this ply's row of `cells`
        ("cell", np.int64),  # the move being tried
        ("best", np.int64),  # the move that gave `bound`
        ("bound", np.float64),  # the mover's best among the moves tried
        ("began", np.int64),  # the work done when the ply was entered
        ("killer", np.int64),  # the last move to succeed at this ply, from any position
    ]
)
ROOT, PLY, NODES, WORK = range(4)

# These only order the moves.
_HISTORY_RATE = 0.05
_KILLER_BONUS = 0.3
_REMEMBERED_BONUS = 4.0
_PLAYOUT_WEIGHT = 4.0
_MOST_PLAYOUT_BATCHES = 8
_PLAYOUT_WORK = 2  # in nodes


class SearchStack(NamedTuple):
    frames: Array
    cells: Array  # [ply]: the moves not yet tried
    ranks: Array  # [ply]: how promising each is
    history: Array  # [player, cell]: how often the move has lately succeeded, from 0 to 1
    counters: Array  # the root, the ply just reached, the nodes visited, and the work done, which includes playouts
    remembered_from: int
    sampled_from: int
    playout_batch: int


def new_stack(cells: int, model: Model) -> SearchStack:
    plies = cells + SPARE_PLIES
    return SearchStack(
        frames=np.zeros(plies, FRAME),
        cells=np.zeros((plies, cells), np.uint16),
        ranks=np.zeros((plies, cells)),
        history=np.full((2, cells), 0.5),
        counters=np.zeros(4, np.int64),
        remembered_from=model.remembered_from,
        sampled_from=model.sampled_from,
        playout_batch=model.playout_batch,
    )


@kernel
def search(game: Game, stack: SearchStack, table: Array, playouts: Playouts, aim: float, until: int) -> float:
    """Returns the bound, or NaN when the work done reaches `until` first."""
    root, ply = stack.counters[ROOT], stack.counters[PLY]
    while stack.counters[WORK] < until:
        stack.counters[NODES] += 1
        stack.counters[WORK] += 1
        bound = lead(game, ply) if game.movers[ply] == OVER else _enter(game, stack, table, playouts, ply, aim)
        reached = False
        while not math.isnan(bound):
            if ply == root:
                return bound
            ply -= 1
            if not _succeeds(game, stack, ply, bound, aim):
                reached = next_outcome(game, ply, stack.frames[ply].cell)
                if reached or stack.frames[ply].untried:
                    break
            bound = _leave(stack, table, ply, aim)
        if not reached:
            copy_ply(game, ply)
            play(game, ply + 1, _next_move(stack, ply))
        ply += 1
    stack.counters[PLY] = ply
    return np.nan


@inline
def _enter(game: Game, stack: SearchStack, table: Array, playouts: Playouts, ply: int, aim: float) -> float:
    """A bound from the table that answers the question. Failing that, NaN, with the moves listed and ranked."""
    frame = stack.frames[ply]
    frame.untried = list_moves(game, ply, stack.cells, stack.ranks)
    frame.remembered = frame.untried >= stack.remembered_from
    frame.best = MISSING
    if frame.remembered:
        frame.key, frame.check = position_key(game, ply)
        slot = find(table, (frame.key, frame.check))
        if slot != MISSING:
            if table[slot].low >= aim:
                return table[slot].low
            if table[slot].high < aim:
                return table[slot].high
            frame.best = table[slot].best
    frame.bound = -np.inf if game.movers[ply] == FIRST else np.inf
    frame.began = stack.counters[WORK]
    _rank(game, stack, playouts, ply)
    return np.nan


@inline
def _rank(game: Game, stack: SearchStack, playouts: Playouts, ply: int) -> None:
    frame = stack.frames[ply]
    sampled = frame.untried >= stack.sampled_from
    if sampled:
        games = stack.playout_batch * min(frame.untried - stack.sampled_from + 1, _MOST_PLAYOUT_BATCHES)
        rate_cells(game, ply, playouts, games)
        stack.counters[WORK] += games * _PLAYOUT_WORK
    for i in range(frame.untried):
        cell = stack.cells[ply, i]
        stack.ranks[ply, i] += stack.history[game.movers[ply], cell] + _KILLER_BONUS * (cell == frame.killer)
        stack.ranks[ply, i] += _REMEMBERED_BONUS * (cell == frame.best)
        if sampled:
            stack.ranks[ply, i] += _PLAYOUT_WEIGHT * playouts.rewards[cell] / playouts.games[cell]


@inline
def _next_move(stack: SearchStack, ply: int) -> int:
    frame, top = stack.frames[ply], 0
    for i in range(1, frame.untried):
        top = i if stack.ranks[ply, i] > stack.ranks[ply, top] else top
    frame.cell = stack.cells[ply, top]
    frame.untried -= 1
    stack.cells[ply, top], stack.ranks[ply, top] = stack.cells[ply, frame.untried], stack.ranks[ply, frame.untried]
    return frame.cell


@inline
def _succeeds(game: Game, stack: SearchStack, ply: int, bound: float, aim: float) -> bool:
    """Takes in a move's bound. One move that gets the mover their side of the aim makes the others needless."""
    frame, mover = stack.frames[ply], game.movers[ply]
    if bound > frame.bound if mover == FIRST else bound < frame.bound:
        frame.bound, frame.best = bound, frame.cell
    success = (bound >= aim) == (mover == FIRST)
    if success:
        frame.killer = frame.cell
    stack.history[mover, frame.cell] += _HISTORY_RATE * (success - stack.history[mover, frame.cell])
    return success


@inline
def _leave(stack: SearchStack, table: Array, ply: int, aim: float) -> float:
    frame = stack.frames[ply]
    if frame.remembered:
        entry = table[slot_for(table, (frame.key, frame.check))]
        if frame.bound >= aim:
            entry.low = max(entry.low, frame.bound)
        else:
            entry.high = min(entry.high, frame.bound)
        entry.best = frame.best
        entry.work = max(entry.work, math.frexp(float(stack.counters[WORK] - frame.began))[1])
    return frame.bound
