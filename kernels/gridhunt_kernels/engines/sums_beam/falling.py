"""Children and their ranks, when the largest number is minimised.

Sorting a game's moves by value changes no value, so only cells with about the lowest pending sum are tried. A rank
is minus the sum of a high power of each cell's value, which for an empty cell is a guess.
"""

import numpy as np

from gridhunt_kernels.bits import Array, popcount
from gridhunt_kernels.engines.sums_beam.layer import CHILDREN, BeamChildren, BeamStates, descend, offer
from gridhunt_kernels.engines.sums_beam.terrain import BeamTerrain, Unsigned
from gridhunt_kernels.jit import inline, kernel

_SLACK = 1.5  # a cell is tried if it would get at most this many times the lowest value on offer


@inline
def _cost(pending: float, pattern: Unsigned, caution: float) -> float:
    guess = min(max(pending, 1.0), 1e30) * (1 + caution * popcount(np.uint64(pattern)))
    return (guess * guess) ** 2


@inline
def _cost_change(terrain: BeamTerrain, pending: Array, pattern: Array, cell: int, caution: float) -> float:
    value = max(pending[cell], 1.0)
    change = _cost(value, np.uint8(0), caution) - _cost(value, pattern[cell], caution)
    for index in range(terrain.degree[cell]):
        other = terrain.around[cell, index]
        if pending[other] >= 0:
            change += _cost(pending[other] + value, np.uint8(pattern[other] ^ terrain.bit[cell, index]), caution)
            change -= _cost(pending[other], pattern[other], caution)
    return change


@inline
def _expand(
    terrain: BeamTerrain, states: BeamStates, children: BeamChildren, caution: float, live: int, isolated: float
) -> int:
    """Children merge if they share their filled cells and their rank."""
    count, size, least_pending = 0, len(terrain.degree), 1 - isolated
    for slot in states.slots[:live]:
        pending, lowest, tried = states.pending[slot], np.inf, 0
        for cell in range(size):
            lowest = min(lowest, pending[cell] if pending[cell] >= least_pending else np.inf)
        cell = int(np.uint16(states.recent[slot]))
        for _ in range(size):
            cell = cell + 1 if cell + 1 < size else 0
            if least_pending <= pending[cell] <= max(lowest, 1.0) * _SLACK + 0.5 and tried < CHILDREN:
                rank = states.standing[slot] - _cost_change(terrain, pending, states.pattern[slot], cell, caution)
                key = states.key[slot] ^ terrain.key[cell] ^ np.uint64(np.float32(rank).view(np.uint32))
                count, tried = offer(children, count, key, (rank, rank, slot, cell)), tried + 1
    return count


@kernel
def fall(
    terrain: BeamTerrain,
    states: BeamStates,
    children: BeamChildren,
    caution: float,
    isolated: Array,
    positions: tuple[int, int],
    live: int,
) -> int:
    """Fills a range of positions, and returns the number of states. Where `isolated` is 0, no cell may be isolated."""
    for position in range(positions[0], positions[1]):
        count = _expand(terrain, states, children, caution, live, isolated[position])
        live = descend(terrain, states, children, count, position, isolated[position])
    return live
