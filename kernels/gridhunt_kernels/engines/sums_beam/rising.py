"""Children and their ranks, when the score is maximised.

A rank guesses the logarithm of the final score: that of the sums about to be written, plus the promise of the cells
that are left.
"""

import math
from typing import NamedTuple

import numpy as np

from gridhunt_kernels.bits import Array
from gridhunt_kernels.engines.sums_beam.layer import BeamChildren, BeamStates, descend, offer
from gridhunt_kernels.engines.sums_beam.terrain import BeamTerrain, Unsigned
from gridhunt_kernels.jit import inline, kernel

_STRANDED = 0.3  # the rank lost for each cell that is cut off
_DEAD_END = 0.05  # the share of a value that counts when it feeds none of the next moves
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class BeamOutlook(NamedTuple):
    promise: Array  # by a cell's kind and pattern
    second: float
    fork: float  # 0 if the empty cells may fall apart freely
    memory: int  # children merge if they share their filled cells and this many last moves, from 1 to 4
    moves: Array  # by latest cell: a row of cells to try
    second_moves: Array  # the same, for the second move of a game
    horizon: Array  # by cell: a row of cells whose pending sums count in its rank
    seen: Array  # scratch, by cell; all False between calls
    queue: Array  # scratch


@inline
def _cut_off(terrain: BeamTerrain, outlook: BeamOutlook, pending: Array, latest: Unsigned, left: int) -> int:
    """The size of the smaller side, if filling the latest cell has cut the empty cells in two."""
    sought = done = 0
    for index in range(terrain.degree[latest]):
        if pending[terrain.around[latest, index]] >= 0:
            outlook.queue[0], sought = terrain.around[latest, index], sought + 1
    outlook.seen[outlook.queue[0]], reached = True, 1
    while done < reached and sought > 1:
        cell = outlook.queue[done]
        done += 1
        for index in range(terrain.degree[cell]):
            other = terrain.around[cell, index]
            if pending[other] >= 0 and not outlook.seen[other]:
                outlook.seen[other], outlook.queue[reached] = True, other
                reached += 1
                sought -= terrain.touches[latest, other]
    for index in range(reached):
        outlook.seen[outlook.queue[index]] = False
    return min(reached, left - reached) if sought > 1 else 0


@inline
def _promise_change(
    terrain: BeamTerrain, outlook: BeamOutlook, pending: Array, pattern: Array, latest: Unsigned
) -> float:
    """On leaving the latest cell. Until then it counts as empty, since the game goes on from it."""
    change = -outlook.promise[terrain.kind[latest], pattern[latest]]
    for index in range(terrain.degree[latest]):
        cell = terrain.around[latest, index]
        kind, now = terrain.kind[cell], pattern[cell]
        before = now | terrain.bit[latest, index]
        change += (outlook.promise[kind, now] - outlook.promise[kind, before]) * (pending[cell] >= 0)
    return change


@inline
def _flow(terrain: BeamTerrain, outlook: BeamOutlook, pending: Array, cell: Unsigned, value: float) -> float:
    """The two largest sums that the next move could write after this one, weighted."""
    first, second = value * _DEAD_END, 0.0
    for index in range(outlook.horizon.shape[1]):
        other = outlook.horizon[cell, index]
        following = pending[other] + value * terrain.touches[cell, other] if other != cell else 0.0
        first, second = max(first, following), max(second, min(first, following))
    return first + outlook.second * second


@inline
def _richest(pending: Array) -> int:
    best = 0
    for cell in range(len(pending)):
        if pending[cell] > pending[best]:
            best = cell
    return best


@inline
def _expand(
    terrain: BeamTerrain,
    states: BeamStates,
    children: BeamChildren,
    outlook: BeamOutlook,
    live: int,
    position: int,
    isolated: float,
) -> int:
    """Returns the number of children. A state with none of its moves open goes on at its largest pending sum."""
    moves = outlook.second_moves if position == 1 else outlook.moves
    count, left, forgotten = 0, len(terrain.degree) - position, np.uint64(64 - 16 * outlook.memory)
    for slot in states.slots[:live]:
        pending, pattern, latest = states.pending[slot], states.pattern[slot], np.uint16(states.recent[slot])
        standing, stuck = states.standing[slot] + _promise_change(terrain, outlook, pending, pattern, latest), True
        if outlook.fork and terrain.forks[terrain.kind[latest], pattern[latest]]:
            standing -= _STRANDED * _cut_off(terrain, outlook, pending, latest, left)
        for index in range(moves.shape[1] + 1):
            if index < moves.shape[1]:
                cell = np.uint64(moves[latest, index])
            elif stuck:
                cell = np.uint64(_richest(pending))
            else:
                break
            if pending[cell] >= 0:
                value = pending[cell] or isolated
                rank = value
                if left > 1:
                    rank = standing + math.log(_flow(terrain, outlook, pending, cell, value) + 1e-9)
                    rank -= outlook.fork * terrain.forks[terrain.kind[cell], pattern[cell]]
                remembered = (states.recent[slot] << np.uint64(16) | cell) << forgotten >> forgotten
                key = states.key[slot] ^ terrain.key[cell] ^ (remembered * _MIXER >> np.uint64(24))
                count, stuck = offer(children, count, key, (rank, standing, slot, cell)), False
    return count


@kernel
def rise(
    terrain: BeamTerrain,
    states: BeamStates,
    children: BeamChildren,
    outlook: BeamOutlook,
    isolated: Array,
    positions: tuple[int, int],
    live: int,
) -> int:
    """Fills a range of positions, and returns the number of states. The last layer's ranks are the last numbers."""
    for position in range(positions[0], positions[1]):
        count = _expand(terrain, states, children, outlook, live, position, isolated[position])
        live = descend(terrain, states, children, count, position, isolated[position])
    return live
