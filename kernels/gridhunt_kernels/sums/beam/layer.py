"""A pass of the beam, from an opening to finished games, a layer of states at a time.

A rank guesses the logarithm of the final score: that of the sums about to be written, plus the bonus of the cells that
are left. The last layer's ranks are the last numbers.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from gridhunt_kernels.arrays import copy
from gridhunt_kernels.bits import Array
from gridhunt_kernels.graphs import flood
from gridhunt_kernels.jit import bare_kernel, inline
from gridhunt_kernels.selection import MIXER, U, row_for, select
from gridhunt_kernels.sums.beam.grid import PATTERN_BITS, BeamGrid, Ranking

FILLED = -np.inf  # as a pending sum, which no addition changes
_CUT_OFF_LOSS = 0.3  # the rank lost for each cell that is cut off
_DEAD_END = 0.05  # the share of a value that counts when it feeds none of the next moves

# The last four cells filled, in 16 bits each, the latest lowest; a hash of the filled cells; the part of the rank that
# passes to the children; and the slot, which for a child is its parent's.
_STATE = np.dtype([("recent", "u8"), ("key", "u8"), ("inherited", "f8"), ("slot", "u8")])


class Pass(NamedTuple):
    pending: Array  # by slot and cell: the sum of an empty cell's filled neighbours. The cell off the board is FILLED
    pattern: Array  # by slot and cell
    history: Array  # by position and slot: the parent's slot, and 1 + the cell filled, or 0 in a free slot
    states: Array
    children: Array
    ranks: Array  # by child, as are the next two
    keys: Array
    chosen: Array  # begins with those that became the states
    table: Array
    scratch: Array


def new_pass(grid: BeamGrid, width: int, room: int) -> Pass:
    """With room for this many children."""
    size = len(grid.degree)
    pending, pattern = np.empty((width, size + 1)), np.empty((width, size), np.uint8)
    pending[0], pending[0, size], pattern[0] = 0, FILLED, (1 << grid.degree.clip(0, PATTERN_BITS)) - 1
    states = pending, pattern, np.zeros((size, width, 2), np.uint16), np.zeros(width, _STATE)
    children = (np.empty(room, kind) for kind in (_STATE, np.float64, U, np.uint32))
    table = np.zeros(1 << (room * 3 // 2).bit_length(), np.uint32)
    return Pass._make((*states, *children, table, np.zeros((2, size), np.uint16)))


@inline
def _fill(grid: BeamGrid, beam: Pass, slot: Any, cell: Any, isolated: float) -> None:
    value, beam.pending[slot, cell] = beam.pending[slot, cell] or isolated, FILLED
    for index in range(grid.degree[cell]):
        beam.pending[slot, grid.around[cell, index]] += value
        beam.pattern[slot, grid.around[cell, index]] ^= grid.bit[cell, index]


@inline
def _inherited(grid: BeamGrid, ranking: Ranking, beam: Pass, state: Any, left: int) -> float:
    """On leaving the latest cell. Until then it counts as empty, since the game goes on from it."""
    pending, pattern, latest = beam.pending[state.slot], beam.pattern[state.slot], np.uint16(state.recent)
    change = -ranking.bonus[grid.kind[latest], pattern[latest]]
    for index in range(grid.degree[latest]):
        cell = grid.around[latest, index]
        kind, now = grid.kind[cell], pattern[cell]
        change += (ranking.bonus[kind, now] - ranking.bonus[kind, now | grid.bit[latest, index]]) * (pending[cell] >= 0)
    if ranking.fork and grid.forks[grid.kind[latest], pattern[latest]]:
        is_cut, reached = flood(grid, pending, 0.0, latest, beam.scratch)
        change -= _CUT_OFF_LOSS * is_cut * min(reached, left - reached)
    return state.inherited + change


@inline
def _flow(grid: BeamGrid, ranking: Ranking, pending: Array, cell: U, value: float) -> float:
    """The two largest sums that the next move could write after this one, weighted."""
    first, second = value * _DEAD_END, 0.0
    for other in ranking.lookahead[cell]:
        following = pending[other] + value * grid.touches[cell, other] if other != cell else 0.0
        first, second = max(first, following), max(second, min(first, following))
    return first + ranking.second * second


@inline
def _expand(grid: BeamGrid, ranking: Ranking, beam: Pass, live: int, position: int, isolated: float) -> int:
    """Returns the number of children. A state with none of its moves open goes on at its largest pending sum."""
    moves = ranking.second_moves if position == 1 else ranking.moves
    count, left, forgotten = 0, len(grid.degree) - position, U(64 - 16 * ranking.remembered)
    beam.table.fill(0)
    for state in beam.states[:live]:
        pending, inherited, stuck = beam.pending[state.slot], _inherited(grid, ranking, beam, state, left), True
        for index in range(moves.shape[1] + 1):
            if index == moves.shape[1] and not stuck:
                break
            cell = U(moves[np.uint16(state.recent), index] if index < moves.shape[1] else pending.argmax())
            if pending[cell] < 0 or count == len(beam.ranks):
                continue
            rank = pending[cell] or isolated
            if left > 1:
                rank = inherited + math.log(_flow(grid, ranking, pending, cell, rank) + 1e-9)
                rank -= ranking.fork * grid.forks[grid.kind[cell], beam.pattern[state.slot, cell]]
            recent, key, stuck = state.recent << U(16) | cell, state.key ^ grid.key[cell], False
            row = row_for(beam.table, beam.keys, count, key ^ (recent << forgotten >> forgotten) * MIXER)
            if row == count or rank > beam.ranks[row]:
                child, beam.ranks[row], beam.chosen[row], count = beam.children[row], rank, row, count + (row == count)
                child.recent, child.key, child.inherited, child.slot = recent, key, inherited, state.slot
    return count


@inline
def _advance(grid: BeamGrid, beam: Pass, live: int, position: int, isolated: float) -> None:
    """Makes the chosen children the states. A first child takes its parent's slot, so only the others need a copy."""
    history, free = beam.history[position], U(0)
    for index in range(live):
        beam.states[index] = beam.children[beam.chosen[index]]
        history[beam.states[index].slot, 1] = np.uint16(beam.states[index].recent) + 1
    for state in beam.states[:live]:
        parent, cell = state.slot, np.uint16(state.recent)
        if history[parent, 1] != cell + 1:
            while history[free, 1]:
                free += U(1)
            copy(beam.pending[free], beam.pending[parent])
            copy(beam.pattern[free], beam.pattern[parent])
            state.slot = free
        history[state.slot, 0], history[state.slot, 1] = parent, cell + 1
    for state in beam.states[:live]:
        _fill(grid, beam, state.slot, np.uint16(state.recent), isolated)


@bare_kernel
def grow(grid: BeamGrid, ranking: Ranking, beam: Pass, opening: Array, isolated: Array) -> int:
    """Fills as many positions as `isolated` has. Returns the number of states in the last layer."""
    live, beam.states[0].recent = 1, opening[-1]
    for position, cell in enumerate(opening):
        _fill(grid, beam, 0, cell, isolated[position])
    for position in range(len(opening), len(isolated)):
        count = _expand(grid, ranking, beam, live, position, isolated[position])
        live = select(beam.ranks, beam.chosen[:count], len(beam.states))
        _advance(grid, beam, live, position, isolated[position])
    return live


def moves_to(beam: Pass, state: int, positions: range) -> list[int]:
    """Those that the pass made at these positions, which end with its last."""
    slot, backwards = beam.states["slot"][state], []
    for position in reversed(positions):
        slot, cell = beam.history[position, slot].tolist()
        backwards.append(cell - 1)
    return backwards[::-1]
