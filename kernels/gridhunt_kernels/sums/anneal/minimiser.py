"""Annealing towards the smallest largest number.

Each cell has a time, and the game is the cells in order of time. A move gives one cell a new time among those of its
neighbours, and only the values that change are computed again. The energy is mostly the excess over a limit, which
is always just below the best score so far.
"""

import math
from typing import NamedTuple

import numpy as np

from gridhunt_kernels.arrays import copy
from gridhunt_kernels.bits import Array, random_below, random_unit
from gridhunt_kernels.graphs import neighbours, random_neighbour
from gridhunt_kernels.jit import bare_kernel, inline
from gridhunt_kernels.sums.anneal.board import SumsLayout

_TURN = 32  # moves made around one cell that is over the limit


class SumsTimes(NamedTuple):
    """By cell, but for the last four."""

    time: Array  # negative for the cells of the prefix alone
    value: Array
    isolated: Array
    best_time: Array
    queued: Array  # all False between moves
    queue: Array  # cells to compute again, latest first
    changed: Array  # the cells that a move has computed again
    former: Array  # their values and isolation before it, in two columns
    rng: Array


class SumsEnergy(NamedTuple):
    heat: float
    within: float  # the weight in the energy of values within the limit
    focus: float  # the share of moves that are made near a cell over the limit
    work: int  # to do


def new_times(size: int, rng: Array) -> SumsTimes:
    time, value, best_time = np.zeros((3, size))
    isolated, queued = np.zeros((2, size), np.bool_)
    queue, changed = np.zeros((2, size), np.uint16)
    return SumsTimes(time, value, isolated, best_time, queued, queue, changed, np.zeros((size, 2)), rng)


@inline
def _energy(value: float, limit: float, within: float) -> float:
    share = value / limit
    return within * share * share if value <= limit else within + 0.05 + (share - 1)


@inline
def _enqueue(table: SumsTimes, waiting: int, cell: int) -> int:
    if table.queued[cell]:
        return waiting
    place = np.uint64(waiting)
    while place and table.time[table.queue[place - np.uint64(1)]] < table.time[cell]:
        table.queue[place] = table.queue[place - np.uint64(1)]
        place -= np.uint64(1)
    table.queue[place], table.queued[cell] = cell, True
    return waiting + 1


@inline
def _new_time(layout: SumsLayout, table: SumsTimes, cell: int) -> float:
    """A time in a random gap between those of the cell's neighbours; the cell's own if the gap has no room."""
    pick = random_below(table.rng, layout.degree[cell] + 1)
    early = max(table.time[layout.around[cell, pick]], 0.0) if pick < layout.degree[cell] else 0.0
    late = np.inf
    for other in neighbours(layout, cell):
        late = min(late, table.time[other] if table.time[other] > early else np.inf)
    time = early + (min(late, early + layout.size / 4) - early) * random_unit(table.rng)
    return time if early < time < late else table.time[cell]


@inline
def _retime(layout: SumsLayout, table: SumsTimes, cell: int, time: float) -> int:
    """Queues the cell and the neighbours that it passes, and returns the queue's length."""
    waiting, before = 0, table.time[cell]
    table.time[cell] = time
    for other in neighbours(layout, cell):
        if (table.time[other] < time) != (table.time[other] < before):
            waiting = _enqueue(table, waiting, other)
    return _enqueue(table, waiting, cell) if waiting else 0


@inline
def _inflow(layout: SumsLayout, table: SumsTimes, cell: int) -> float:
    total = 0.0
    for other in neighbours(layout, cell):
        total += table.value[other] * (table.time[other] < table.time[cell])
    return total


@inline
def _attempt(layout: SumsLayout, table: SumsTimes, cell: int, limit: float, energy: SumsEnergy) -> tuple[int, int]:
    """Tries a new time for the cell. Returns the change in the cells over the limit, and the cells computed."""
    before, allowance = table.time[cell], -energy.heat * math.log(random_unit(table.rng))
    waiting = _retime(layout, table, cell, _new_time(layout, table, cell))
    rise, over, sources, done = 0.0, 0, 0, 0
    while waiting and rise < allowance + 0.5:
        waiting -= 1
        next_cell = table.queue[np.uint64(waiting)]
        inflow, old = _inflow(layout, table, next_cell), table.value[next_cell]
        new = max(inflow, 1.0)
        table.changed[done], table.former[done, 0], table.former[done, 1] = next_cell, old, table.isolated[next_cell]
        done += 1
        sources += np.int64(inflow == 0) - table.isolated[next_cell]
        table.queued[next_cell], table.value[next_cell], table.isolated[next_cell] = False, new, inflow == 0
        if new != old:
            rise += _energy(new, limit, energy.within) - _energy(old, limit, energy.within)
            over += np.int64(new > limit) - (old > limit)
            for other in neighbours(layout, next_cell):
                if table.time[other] > table.time[next_cell]:
                    waiting = _enqueue(table, waiting, other)
    if rise <= allowance and (sources == 0 or layout.isolated[layout.size - 1] > 0):
        return over, done
    table.time[cell] = before
    for index in range(waiting):
        table.queued[table.queue[index]] = False
    for index in range(done):
        table.value[table.changed[index]] = table.former[index, 0]
        table.isolated[table.changed[index]] = table.former[index, 1] > 0
    return 0, done


@inline
def _check_best(table: SumsTimes, best: float) -> tuple[float, float, int]:
    """Keeps the game if it is the best. Returns the best score, the limit and the number of cells over it."""
    largest = table.value[table.value.argmax()]
    if largest < best:
        best = largest
        copy(table.best_time, table.time)
    limit, over = max(min(best - 1, best * (1 - 1e-9)), 0.5), 0
    for value in table.value:
        over += value > limit
    return best, limit, over


@bare_kernel
def anneal(layout: SumsLayout, table: SumsTimes, order: Array, energy: SumsEnergy, best: float) -> tuple[float, int]:
    """Makes moves from this game. Returns the best score and the number of moves."""
    for position in range(layout.size):
        table.time[order[position]] = position - layout.fixed + 0.5
    for cell in order:
        inflow = _inflow(layout, table, cell)
        table.value[cell], table.isolated[cell] = max(inflow, 1.0), inflow == 0
    (best, limit, over), rng = _check_best(table, best), table.rng
    work = moves = excessive = 0
    while work < energy.work and best > 1:
        if moves % _TURN == 0:
            excessive = random_below(rng, layout.size)
            while table.value[excessive] <= limit:
                excessive = excessive + 1 if excessive + 1 < layout.size else 0
        cell = random_below(rng, layout.size)
        if random_unit(rng) < energy.focus:
            cell = excessive
            for _ in range(random_below(rng, 6)):
                cell = np.int64(random_neighbour(layout, cell, rng))
        work, moves = work + 2, moves + 1
        if table.time[cell] > 0:
            change, computed = _attempt(layout, table, cell, limit, energy)
            over, work = over + change, work + computed
            if over == 0:
                best, limit, over = _check_best(table, best)
    return best, moves
