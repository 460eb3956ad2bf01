"""Children and their ranks.

A rank guesses the logarithm of the final score: that of the sums about to be written, plus the bonus of the cells
that are left.
"""

import math
from typing import NamedTuple

import numpy as np

from gridhunt_kernels.bits import Array
from gridhunt_kernels.jit import inline, kernel
from gridhunt_kernels.sums.beam.grid import BeamGrid, Unsigned
from gridhunt_kernels.sums.beam.layer import BeamChildren, BeamStates, next_layer, offer

_CUT_OFF_LOSS = 0.3  # the rank lost for each cell that is cut off
_DEAD_END = 0.05  # the share of a value that counts when it feeds none of the next moves
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class BeamRanking(NamedTuple):
    bonus: Array  # by a cell's kind and pattern
    second: float
    fork: float  # 0 if the empty cells may fall apart freely
    remembered: int  # children merge if they share their filled cells and this many last moves, from 1 to 4
    moves: Array  # by latest cell: a row of cells to try
    second_moves: Array  # the same, for the second move of a game
    lookahead: Array  # by cell: a row of cells whose pending sums count in its rank
    seen: Array  # scratch, by cell; all False between calls
    queue: Array  # scratch


@inline
def _cut_off(grid: BeamGrid, ranking: BeamRanking, pending: Array, latest: Unsigned, left: int) -> int:
    """The size of the smaller side, if filling the latest cell has cut the empty cells in two."""
    sought = done = 0
    for index in range(grid.degree[latest]):
        if pending[grid.around[latest, index]] >= 0:
            ranking.queue[0], sought = grid.around[latest, index], sought + 1
    ranking.seen[ranking.queue[0]], reached = True, 1
    while done < reached and sought > 1:
        cell = ranking.queue[done]
        done += 1
        for index in range(grid.degree[cell]):
            other = grid.around[cell, index]
            if pending[other] >= 0 and not ranking.seen[other]:
                ranking.seen[other], ranking.queue[reached] = True, other
                reached += 1
                sought -= grid.touches[latest, other]
    for index in range(reached):
        ranking.seen[ranking.queue[index]] = False
    return min(reached, left - reached) if sought > 1 else 0


@inline
def _bonus_change(grid: BeamGrid, ranking: BeamRanking, pending: Array, pattern: Array, latest: Unsigned) -> float:
    """On leaving the latest cell. Until then it counts as empty, since the game goes on from it."""
    change = -ranking.bonus[grid.kind[latest], pattern[latest]]
    for index in range(grid.degree[latest]):
        cell = grid.around[latest, index]
        kind, now = grid.kind[cell], pattern[cell]
        before = now | grid.bit[latest, index]
        change += (ranking.bonus[kind, now] - ranking.bonus[kind, before]) * (pending[cell] >= 0)
    return change


@inline
def _flow(grid: BeamGrid, ranking: BeamRanking, pending: Array, cell: Unsigned, value: float) -> float:
    """The two largest sums that the next move could write after this one, weighted."""
    first, second = value * _DEAD_END, 0.0
    for index in range(ranking.lookahead.shape[1]):
        other = ranking.lookahead[cell, index]
        following = pending[other] + value * grid.touches[cell, other] if other != cell else 0.0
        first, second = max(first, following), max(second, min(first, following))
    return first + ranking.second * second


@inline
def _largest_pending(pending: Array) -> int:
    best = 0
    for cell in range(len(pending)):
        if pending[cell] > pending[best]:
            best = cell
    return best


@inline
def _expand(
    grid: BeamGrid,
    states: BeamStates,
    children: BeamChildren,
    ranking: BeamRanking,
    live: int,
    position: int,
    isolated: float,
) -> int:
    """Returns the number of children. A state with none of its moves open goes on at its largest pending sum."""
    moves = ranking.second_moves if position == 1 else ranking.moves
    count, left, forgotten = 0, len(grid.degree) - position, np.uint64(64 - 16 * ranking.remembered)
    for slot in states.slots[:live]:
        pending, pattern, latest = states.pending[slot], states.pattern[slot], np.uint16(states.recent[slot])
        inherited, stuck = states.inherited[slot] + _bonus_change(grid, ranking, pending, pattern, latest), True
        if ranking.fork and grid.forks[grid.kind[latest], pattern[latest]]:
            inherited -= _CUT_OFF_LOSS * _cut_off(grid, ranking, pending, latest, left)
        for index in range(moves.shape[1] + 1):
            if index < moves.shape[1]:
                cell = np.uint64(moves[latest, index])
            elif stuck:
                cell = np.uint64(_largest_pending(pending))
            else:
                break
            if pending[cell] >= 0:
                value = pending[cell] or isolated
                rank = value
                if left > 1:
                    rank = inherited + math.log(_flow(grid, ranking, pending, cell, value) + 1e-9)
                    rank -= ranking.fork * grid.forks[grid.kind[cell], pattern[cell]]
                recent = (states.recent[slot] << np.uint64(16) | cell) << forgotten >> forgotten
                key = states.key[slot] ^ grid.key[cell] ^ (recent * _MIXER >> np.uint64(24))
                count, stuck = offer(children, count, key, (rank, inherited, slot, cell)), False
    return count


@kernel
def advance(
    grid: BeamGrid,
    states: BeamStates,
    children: BeamChildren,
    ranking: BeamRanking,
    isolated: Array,
    positions: tuple[int, int],
    live: int,
) -> int:
    """Fills a range of positions, and returns the number of states. The last layer's ranks are the last numbers."""
    for position in range(positions[0], positions[1]):
        count = _expand(grid, states, children, ranking, live, position, isolated[position])
        live = next_layer(grid, states, children, count, position, isolated[position])
    return live
