"""A layout fixes the order of its cells but for pairs, each of which may go either way. This chooses those ways."""

import numpy as np

from gridhunt_kernels.bits import Array
from gridhunt_kernels.jit import inline, kernel

_STATES = 16  # one for each way of making the last four choices: an earlier one scales all that follows alike
_RECENT = 40  # cells. The values of older ones hardly count, so a state does not copy them from its parent


def break_ties(neighbours: Array, order: Array, tied: Array) -> float:
    """Swaps some of the cells that are tied with the next, by Viterbi's algorithm, and returns about the score."""
    size = len(order)
    return _viterbi(neighbours, order, tied, np.zeros((2, _STATES, size + 1)), np.zeros((size, _STATES + 1), np.int32))


@inline
def _latest(values: Array, order: Array, position: int) -> float:
    return float(values[order[position - 1]] + values[order[position - 2]])


@kernel
def _viterbi(neighbours: Array, order: Array, tied: Array, values: Array, parents: Array) -> float:
    """`values` is by layer, state and cell. A row of `parents` is by state, and ends with its choice's position."""
    low = choices = 0
    while low < len(order):
        top, old, new = low + 1 + tied[low], values[choices & 1], values[~choices & 1]
        while top < len(order) and not tied[top]:
            top += 1
        for state in range(_STATES):
            parent = state // 2
            if _latest(old[parent + _STATES // 2], order, low) > _latest(old[parent], order, low):
                parent += _STATES // 2
            parents[choices, state] = parent
            for position in range(max(0, low - _RECENT), low):
                new[state, order[position]] = old[parent, order[position]]
            for position in range(low, top):
                swapped = tied[low] and state & 1 and position < low + 2
                cell, total = order[2 * low + 1 - position if swapped else position], 0.0
                for other in neighbours[cell]:
                    total += new[state, other]
                new[state, cell] = max(total, 1.0)
        parents[choices, _STATES], low, choices = low, top, choices + 1
    best, score = 0, 0.0
    for state in range(_STATES):
        last = max(values[choices & 1, state, order[-1]], values[choices & 1, state, order[-2]])
        if last > score:
            best, score = state, last
    for choice in range(choices - 1, -1, -1):
        low = parents[choice, _STATES]
        if tied[low] and best & 1:
            order[low], order[low + 1] = order[low + 1], order[low]
        best = parents[choice, best]
    return score
