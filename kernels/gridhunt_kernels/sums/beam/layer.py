"""One layer of the beam: its states, their children and ranks, and the step from one layer to the next."""

import math
from typing import NamedTuple

import numpy as np

from gridhunt_kernels.bits import Array
from gridhunt_kernels.jit import helper, inline, kernel
from gridhunt_kernels.sums.beam.grid import PATTERN_BITS, BeamGrid, Unsigned

FILLED = -np.inf  # as a pending sum, which no addition changes


class BeamStates(NamedTuple):
    """By slot, but for `slots`, which begins with those in use."""

    slots: Array
    pending: Array  # by slot and cell: the sum of an empty cell's filled neighbours. The cell off the board is FILLED
    pattern: Array  # by slot and cell
    recent: Array  # the last four cells filled, in 16 bits each, the latest lowest
    key: Array  # a hash of the filled cells
    inherited: Array  # the part of the rank that passes from a state to its children
    taken: Array  # scratch: whether a child has this slot
    history: Array  # by position, slot and 0 or 1: the parent's slot, and the cell filled


class BeamChildren(NamedTuple):
    rank: Array
    inherited: Array
    parent: Array
    cell: Array
    key: Array
    table: Array  # open addressing from a key to 1 + the child's number
    chosen: Array  # begins with the numbers of those that survive


def new_states(size: int, width: int) -> BeamStates:
    pending, pattern = np.empty((width, size + 1)), np.empty((width, size), np.uint8)
    slots, recent, key, taken = (np.zeros(width, kind) for kind in (np.uint32, np.uint64, np.uint64, np.bool_))
    return BeamStates(
        slots, pending, pattern, recent, key, np.zeros(width), taken, np.zeros((size, width, 2), np.uint16)
    )


def new_children(room: int) -> BeamChildren:
    parent, cell, key, chosen = (np.empty(room, kind) for kind in (np.uint32, np.uint16, np.uint64, np.uint32))
    table = np.zeros(1 << (room * 3 // 2).bit_length(), np.uint32)
    return BeamChildren(np.empty(room), np.empty(room), parent, cell, key, table, chosen)


@inline
def _fill(grid: BeamGrid, states: BeamStates, slot: int, cell: int, isolated: float) -> None:
    value = states.pending[slot, cell] or isolated
    states.pending[slot, cell] = FILLED
    states.recent[slot] = states.recent[slot] << np.uint64(16) | np.uint64(cell)
    states.key[slot] ^= grid.key[cell]
    for index in range(grid.degree[cell]):
        other = grid.around[cell, index]
        states.pending[slot, other] += value
        states.pattern[slot, other] ^= grid.bit[cell, index]


@kernel
def open_with(grid: BeamGrid, states: BeamStates, opening: Array, isolated: Array) -> None:
    """Makes the position after an opening the first state."""
    size = len(grid.degree)
    for cell in range(size):
        states.pending[0, cell] = 0
        states.pattern[0, cell] = (1 << min(grid.degree[cell], PATTERN_BITS)) - 1
    states.pending[0, size] = FILLED
    states.slots[0] = states.recent[0] = states.key[0] = states.inherited[0] = 0
    for position in range(len(opening)):
        _fill(grid, states, 0, opening[position], isolated[position])


@inline
def offer(children: BeamChildren, count: int, key: int, child: tuple[float, float, Unsigned, Unsigned]) -> int:
    """Adds a child, or merges it with one of the same key, of which the better stays. Returns the new count."""
    last = np.uint64(len(children.table) - 1)
    probe = key & last
    while children.table[probe] and children.key[np.uint64(children.table[probe] - 1)] != key:
        probe = (probe + np.uint64(1)) & last
    if children.table[probe]:
        row = np.uint64(children.table[probe] - 1)
        if children.rank[row] >= child[0]:
            return count
    elif count == len(children.rank):
        return count
    else:
        row = np.uint64(count)
        count += 1
        children.table[probe], children.key[row] = count, key
    children.rank[row], children.inherited[row], children.parent[row], children.cell[row] = child
    return count


@helper
def select(rank: Array, chosen: Array, count: int, width: int) -> int:
    """Begins `chosen` with the numbers of the highest `width` ranks, by quickselect. Returns how many those are."""
    for child in range(count):
        chosen[child] = child
    low, top = 0, count
    while low < width < top:
        pivot = chosen[(low + top) // 2]
        border, chosen[(low + top) // 2] = low, chosen[top - 1]
        for index in range(np.uint64(low), np.uint64(top - 1)):
            child = chosen[index]
            chosen[index] = chosen[np.uint64(border)]
            chosen[np.uint64(border)] = child
            border += (rank[child] > rank[pivot]) | ((rank[child] == rank[pivot]) & (child < pivot))
        chosen[top - 1] = chosen[border]
        chosen[border] = pivot
        low, top = (border + 1, top) if border < width else (low, border)
    return min(count, width)


@inline
def _copy(states: BeamStates, source: Unsigned, target: Unsigned) -> None:
    states.key[target], states.recent[target] = states.key[source], states.recent[source]
    for cell in range(states.pending.shape[1]):
        states.pending[target, cell] = states.pending[source, cell]
    for cell in range(states.pattern.shape[1]):
        states.pattern[target, cell] = states.pattern[source, cell]


@inline
def next_layer(
    grid: BeamGrid, states: BeamStates, children: BeamChildren, count: int, position: int, isolated: float
) -> int:
    """Makes the best children the states, and returns their number.

    A first child takes its parent's slot, so only the others need a copy.
    """
    live = select(children.rank, children.chosen, count, len(states.slots))
    for probe in range(len(children.table)):
        children.table[probe] = 0
    nowhere, free = len(states.taken), np.uint64(0)
    for slot in range(len(states.taken)):
        states.taken[slot] = False
    for i in range(live):
        parent = children.parent[children.chosen[i]]
        states.slots[i] = nowhere if states.taken[parent] else parent
        states.taken[parent] = True
    for i in range(live):
        if states.slots[i] == nowhere:
            while states.taken[free]:
                free += np.uint64(1)
            states.slots[i], states.taken[free] = free, True
            _copy(states, children.parent[children.chosen[i]], free)
    for i in range(live):
        slot, child = states.slots[i], children.chosen[i]
        states.history[position, slot, 0], states.history[position, slot, 1] = (
            children.parent[child],
            children.cell[child],
        )
        states.inherited[slot] = children.inherited[child]
        _fill(grid, states, slot, children.cell[child], isolated)
    return live


# A rank guesses the logarithm of the final score: that of the sums about to be written, plus the bonus of the cells
# that are left.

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
