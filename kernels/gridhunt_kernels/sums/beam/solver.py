"""The solver `sums.beam`: many narrow passes, each with its own weights, that keep ever more of the best game.

A rank guesses the logarithm of the final score: that of the sums about to be written, plus the bonus of the cells that
are left. The last layer's ranks are the last numbers.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from gridhunt_kernels.graphs import flood
from gridhunt_kernels.jit import Array, bare_kernel, copy, inline
from gridhunt_kernels.selection import MIXER, U, row_for, select
from gridhunt_kernels.sums.beam.grid import PATTERN_BITS, BeamGrid, Ranking, Weights, beam_grid
from gridhunt_kernels.sums.record_search import SumsSearch
from gridhunt_puzzles.boards import Order

FILLED = -np.inf  # as a pending sum, which no addition changes
_CUT_OFF_LOSS = 0.3  # the rank lost for each cell that is cut off
_DEAD_END = 0.05  # the share of a value that counts when it feeds none of the next moves
_SMALL_CELLS = 32
_LEAST_CHILDREN = 6  # room for this many to a state
_LONGEST_PASS = 0.4  # of effort
_EXPLORING = 0.4  # the share of a job whose passes keep nothing of the best game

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


class Beam(SumsSearch):
    def run(self) -> Iterator[None]:
        board, size, weights = self.board, self.board.size, Weights.for_board(self.board)
        widest, usual = max(8, *map(len, board.adjacency)), max(8, 2 * len(board.edges) / size)
        cost = 1e-9 * (100 + 3 * widest * usual + 0.25 * size)  # of a state
        effort = min(2 * self.random.uniform(1, 2) * math.sqrt(self.effort * cost * size), _LONGEST_PASS)
        width = min(int(effort / cost / size) + 1, 2**15)  # the history holds slots in 16 bits
        while self.spent < self.effort:
            varied, opening = weights.varied(self.random, self.random.uniform(0.3, 1.3)), self._opening()
            any_cell, states = size <= _SMALL_CELLS and self.random.random() < 0.5, (size - len(opening)) * width
            order = self.finish(opening, varied, width, int(self.random.integers(2, 4)), any_cell)
            if self.consider(self._ending_at_its_peak(order)):
                weights = weights.towards(varied)
            self.nodes += states
            self.spent += states * cost * (1 + any_cell * size / 8) + 3e-4 + 3e-6 * size
            yield

    def finish(self, opening: Order, weights: Weights, width: int, remembered: int, any_cell: bool = False) -> Order:
        """By one pass. The opening has at least one move, and leaves one."""
        grid, size = beam_grid(self.board), self.board.size
        branching = size if size <= _SMALL_CELLS else max(_LEAST_CHILDREN, min(2 * len(self.board.edges) // size, 32))
        beam = new_pass(grid, width, branching * width + size)
        live = grow(grid, weights.ranking(self.board, remembered, any_cell), beam, np.array(opening), self.isolated)
        return (*opening, *moves_to(beam, int(beam.ranks[beam.chosen[:live]].argmax()), range(len(opening), size)))

    def _opening(self) -> Order:
        """Early choices matter most and are settled first; then the passes refill less and less of the best game."""
        size, progress = self.board.size, self.spent / self.effort
        share = progress if self.args.start else (progress - _EXPLORING) / (1 - _EXPLORING)
        kept = min(int(size * share * self.random.uniform(0.5, 1)), size - 1)
        if self.best and kept > len(self.prefix):
            return self.best.order[:kept]
        degree = beam_grid(self.board).degree  # a path does best to begin in a corner, or else at an edge
        chance = (degree + 1.0) ** -5 / np.bincount(degree)[degree]
        return self.prefix or (int(self.random.choice(size, p=chance / chance.sum())),)

    def _ending_at_its_peak(self, order: Order) -> Order:
        """Cells that follow the largest number are wasted. Played first instead, they lower no value."""
        fixed, peak = len(self.prefix), self.peak(order) if self.rules.scores_last else len(order) - 1
        return order[:fixed] + order[:peak:-1] + order[fixed : peak + 1]
