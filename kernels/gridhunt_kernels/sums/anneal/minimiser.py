"""Annealing towards the smallest largest number.

Each cell has a time, and the game is the cells in order of time. A move gives one cell a new time among those of its
neighbours, and only the values that change are computed again. The energy is mostly the excess over a limit, which
is always just below the best score so far.
"""

import heapq
import math
from collections.abc import Iterator, Sequence
from math import dist
from typing import NamedTuple

import numpy as np

from gridhunt_kernels.bits import random_below, random_unit
from gridhunt_kernels.graphs import neighbours, random_neighbour
from gridhunt_kernels.jit import Array, bare_kernel, copy, inline
from gridhunt_kernels.sums.anneal.board import CALL, SLICE, SumsLayout, lay_out
from gridhunt_kernels.sums.record_search import SumsSearch
from gridhunt_puzzles.boards import Board, Order

_TURN = 32  # moves made around one cell that is over the limit
_WORK = 18e6  # in a unit of effort
_STAGES = 16  # the fewest in a run
_HOT_RUN_CELLS = 150  # a larger board, after a hot run, does not find its way back to a regular pattern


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
def _inflow(layout: SumsLayout, table: SumsTimes, cell: int) -> float:
    total = 0.0
    for other in neighbours(layout, cell):
        total += table.value[other] * (table.time[other] < table.time[cell])
    return total


@inline
def _attempt(layout: SumsLayout, table: SumsTimes, cell: int, limit: float, energy: SumsEnergy) -> tuple[int, int]:
    """Tries a new time for the cell. Returns the change in the cells over the limit, and the cells computed."""
    before, allowance = table.time[cell], -energy.heat * math.log(random_unit(table.rng))
    time = table.time[cell] = _new_time(layout, table, cell)
    waiting, rise, over, sources, done = 0, 0.0, 0, 0, 0
    for other in neighbours(layout, cell):
        if (table.time[other] < time) != (table.time[other] < before):  # the cell has passed it
            waiting = _enqueue(table, waiting, other)
    waiting = _enqueue(table, waiting, cell) if waiting else 0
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


def trunk(board: Board, opening: Order, ties: Sequence[float]) -> Order:
    """Extends an opening by a path of 1s, for as long as `ties` rises. Rows of 1s can branch from it.

    Each step is to the cell that shares the fewest neighbours with the last, which leaves most room for branches.
    Of those it takes the longest step, so that along an edge it zigzags.
    """
    order = list(opening)
    shunned = {other for cell in order[:-1] for other in (cell, *board.adjacency[cell])}
    while steps := set(board.adjacency[order[-1]]) - shunned:
        near = {order[-1], *board.adjacency[order[-1]]}
        shared = {cell: len(near.intersection(board.adjacency[cell])) for cell in steps}
        step = min(steps, key=lambda cell: (shared[cell], -dist(board.cells[cell], board.cells[order[-1]]), ties[cell]))
        if len(order) > len(opening) + 1 and ties[step] < ties[order[-2]]:
            break
        order.append(step)
        shunned |= near
    return tuple(order)


def lowest_first(board: Board, opening: Order, ties: Sequence[float], connected: bool, spaced: bool = False) -> Order:
    """Finishes an opening by always filling a cell that gets the lowest value. A connected game needs an opening.

    If `spaced`, cells that touch only 1s come straight after the 1s, in the order of `ties` alone. Then every second
    cell between two rows of 1s is filled early, in one sweep: sweeps from both ends might meet out of step.
    """
    pending, touches_more = [0] * board.size, [not spaced] * board.size

    def rank(cell: int) -> float:
        return 1 if pending[cell] <= 1 else pending[cell] if touches_more[cell] else 1.5

    order: dict[int, None] = {}
    heap = [] if connected else sorted((1.0, ties[cell], cell) for cell in range(board.size))
    while len(order) < board.size:
        if len(order) < len(opening):
            cell = opening[len(order)]
        else:
            offered, _, cell = heapq.heappop(heap)
            if cell in order or offered != rank(cell):
                continue
        order[cell] = None
        for other in board.adjacency[cell]:
            if other not in order:
                pending[other] += max(pending[cell], 1)
                touches_more[other] |= pending[cell] > 1
                heapq.heappush(heap, (rank(other), ties[other], other))
    return tuple(order)


class MinimisingJob(SumsSearch):
    """Runs from greedy games, or reheats of a given one.

    On a large board the best games are regular patterns, which annealing keeps and mends but seldom grows from nothing.
    Breaking ties in reading order, after a trunk of 1s if the game must be connected, makes such patterns.
    """

    def run(self) -> Iterator[None]:
        self._layout, size = lay_out(self), self.board.size
        self.consider(self._greedy())
        while self.spent < self.effort:
            effort = min(self.between(0.1, 0.4) * (size / 64) ** 2, self.effort - self.spent)
            hot_run = size <= _HOT_RUN_CELLS and self.random.random() < 0.6
            hot = self.between(0.25, 0.6) if hot_run else self.between(0.03, 0.2)
            start = self.best.order if self.args.start and self.best else self._good_greedy(effort / 10)
            yield from self._anneal(start, hot, effort)

    def _good_greedy(self, effort: float) -> Order:
        """The best of as many greedy games as the effort buys, up to 20."""
        until, games = self.spent + min(effort, SLICE), [self._greedy()]
        while self.spent < until and len(games) < 20:
            games.append(self._greedy())
        return min(games, key=lambda order: self.problem.replay(order).score)

    def _greedy(self) -> Order:
        board, connected = self.board, self.rules.isolated is None
        rows, columns = np.array(board.cells).T * self.random.choice([-1, 1], (2, 1))
        sweeps = [rows * board.columns + columns, columns * board.rows + rows, self.random.random(board.size)]
        ties, across = (sweeps[index].tolist() for index in self.random.choice(3, 2, p=[0.4, 0.4, 0.2]))
        opening = self.prefix
        if connected:
            corner = int(np.argmin(across))
            first = int(self.random.choice((corner, *board.adjacency[corner])))
            opening = trunk(board, opening or (first,), across)
        self.spent += 1e-4 + 2e-6 * (board.size + len(board.edges))
        return lowest_first(board, opening, ties, connected, spaced=connected and self.random.random() < 0.5)

    def _anneal(self, start: Order, hot: float, effort: float) -> Iterator[None]:
        table, order, best = new_times(self.board.size, self.rng), np.array(start), np.inf
        stages, within = max(_STAGES, int(effort / SLICE)), self.between(0.15, 0.6)
        budget, focus = int(effort / stages * _WORK / self._layout.cell_cost) + 50, self.random.uniform(0.5, 0.85)
        for heat in np.geomspace(hot, min(0.07, hot / 2), stages).tolist():
            score, moves = anneal(self._layout, table, order, SumsEnergy(heat, within, focus, budget), best)
            if score < best:
                self.consider(np.argsort(table.best_time).tolist())
            order, best = np.argsort(table.time), score
            self.spent += effort / stages + CALL
            self.nodes += moves
            yield
