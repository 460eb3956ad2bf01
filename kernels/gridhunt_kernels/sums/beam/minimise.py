"""Children and their ranks, when the largest number is minimised.

Sorting a game's moves by value changes no value, so only cells with about the lowest pending sum are tried. A rank
is minus the sum of a high power of each cell's value, which for an empty cell is a guess.
"""

import numpy as np

from gridhunt_kernels.bits import Array, popcount
from gridhunt_kernels.jit import inline, kernel
from gridhunt_kernels.sums.beam.grid import BeamGrid, Unsigned
from gridhunt_kernels.sums.beam.layer import CHILDREN, BeamChildren, BeamStates, next_layer, offer

_SLACK = 1.5  # a cell is tried if it would get at most this many times the lowest value on offer


@inline
def _cost(pending: float, pattern: Unsigned, growth: float) -> float:
    guess = min(max(pending, 1.0), 1e30) * (1 + growth * popcount(np.uint64(pattern)))
    return (guess * guess) ** 2


@inline
def _cost_change(grid: BeamGrid, pending: Array, pattern: Array, cell: int, growth: float) -> float:
    value = max(pending[cell], 1.0)
    change = _cost(value, np.uint8(0), growth) - _cost(value, pattern[cell], growth)
    for index in range(grid.degree[cell]):
        other = grid.around[cell, index]
        if pending[other] >= 0:
            change += _cost(pending[other] + value, np.uint8(pattern[other] ^ grid.bit[cell, index]), growth)
            change -= _cost(pending[other], pattern[other], growth)
    return change


@inline
def _expand(
    grid: BeamGrid, states: BeamStates, children: BeamChildren, growth: float, live: int, isolated: float
) -> int:
    """Children merge if they share their filled cells and their rank."""
    count, size, least_pending = 0, len(grid.degree), 1 - isolated
    for slot in states.slots[:live]:
        pending, lowest, tried = states.pending[slot], np.inf, 0
        for cell in range(size):
            lowest = min(lowest, pending[cell] if pending[cell] >= least_pending else np.inf)
        cell = int(np.uint16(states.recent[slot]))
        for _ in range(size):
            cell = cell + 1 if cell + 1 < size else 0
            if least_pending <= pending[cell] <= max(lowest, 1.0) * _SLACK + 0.5 and tried < CHILDREN:
                rank = states.inherited[slot] - _cost_change(grid, pending, states.pattern[slot], cell, growth)
                key = states.key[slot] ^ grid.key[cell] ^ np.uint64(np.float32(rank).view(np.uint32))
                count, tried = offer(children, count, key, (rank, rank, slot, cell)), tried + 1
    return count


@kernel
def advance_min(
    grid: BeamGrid,
    states: BeamStates,
    children: BeamChildren,
    growth: float,
    isolated: Array,
    positions: tuple[int, int],
    live: int,
) -> int:
    """Fills a range of positions, and returns the number of states. Where `isolated` is 0, no cell may be isolated."""
    for position in range(positions[0], positions[1]):
        count = _expand(grid, states, children, growth, live, isolated[position])
        live = next_layer(grid, states, children, count, position, isolated[position])
    return live
