"""The beam. Both ends of a path grow in turn towards its middle, as if it were to fill the board.

A cell that is r places from the middle adds r to the sum for each neighbour, less 2r for each neighbour already in
its own half. So the choices that matter most come first, and their gain is known at once.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from gridhunt_families.differences.paths import colours
from gridhunt_kernels.bits import random_unit
from gridhunt_kernels.differences.paths import EMPTY, SECOND, PathBoard, PathSearch, path_of, path_worth
from gridhunt_kernels.graphs import flood, neighbours
from gridhunt_kernels.jit import Array, bare_kernel, copy, inline
from gridhunt_kernels.records import STEP
from gridhunt_kernels.selection import select
from gridhunt_puzzles.boards import Order

_DEAD_END = 20.0  # the rank lost for a cell that can no longer be passed through
_CALL_WORK = 200_000
_FRESH_SHARE = 0.7
_SMALL = 32  # cells. On a small board, a path that leaves some empty often beats one that fills it

# The newest cell of each half, the state before, and the edges between filled and empty cells.
_STATE = np.dtype([("front", "i4"), ("back", "i4"), ("parent", "i4"), ("border", "i4"), ("gain", "f8")])


class PathBeam(NamedTuple):
    places: Array  # by layer, even or odd, state and cell. The back half counts down from the last place
    states: Array
    children: Array
    ranks: Array  # by child
    chosen: Array
    scratch: Array
    joined: Array  # the places in a path whose halves have met, and in the best such path
    border_cost: float  # what an edge of the border costs, as a share of the distance to the middle
    shortfall: float  # how much of a short difference's loss counts. At 1, states put off the turns that they need
    filling: bool  # whether to shun the moves that leave cells empty for good
    rng: Array


@bare_kernel
def grow(board: PathBoard, beam: PathBeam, front: int, back: int, allowance: int) -> tuple[float, int, int]:
    """Grows state 0, whose halves have these lengths. Returns the best path's worth or -1, the moves and the work."""
    size, layer, live, best, tried, work = len(board.degree), 0, 1, -1.0, 0, 0
    while live:
        best, joined = _join(board, beam, beam.places[layer, :live], front, size - front - back, best)
        side, count = back < front, 0
        place = size - 1 - back if side else front
        for state in range(live):
            count = _expand(board, beam, beam.places[layer, state], state, side, place, count)
        live, flooded = _advance(board, beam, layer, count, side, place, len(beam.states) if work < allowance else 1)
        work += (joined * size + 8 * count + 4 * flooded) * len(board.edges) // size + 30 * count + live * size // 8
        layer, front, back, tried = 1 - layer, front + 1 - side, back + side, tried + count
    return best, tried, work


@inline
def _join(board: PathBoard, beam: PathBeam, layer: Array, front: int, gap: int, best: float) -> tuple[float, int]:
    """Closes the gap in the states whose heads touch, and keeps the best path. Returns its worth, and their number."""
    leading, joined = -np.inf, 0
    for index, state in enumerate(beam.states[: len(layer)]):
        if board.touches[state.front, state.back] and state.gain > leading:
            for cell, place in enumerate(layer[index]):
                beam.joined[0, cell] = place - gap if front <= place < EMPTY else place
            worth = path_worth(board, beam.joined[0])
            if worth > best:
                best = worth
                copy(beam.joined[1], beam.joined[0])
            # If longer paths are to come, the leading state will do.
            leading, joined = state.gain if beam.filling and gap else -np.inf, joined + 1
    return best, joined


@inline
def _expand(board: PathBoard, beam: PathBeam, places: Array, parent: int, side: bool, place: int, count: int) -> int:
    state, listed, narrow = beam.states[parent], count, 0
    head, reach = state.back if side else state.front, abs(place - (len(places) - 1) / 2) * board.slope
    typical = board.worth[int(1 / board.slope)] - int(1 / board.slope) * board.slope
    for cell in neighbours(board, head):
        if places[cell] != EMPTY:
            continue
        gain, border, ways = state.gain + reach * board.degree[cell], state.border + board.degree[cell], 0
        for other in neighbours(board, cell):
            ways += (places[other] == EMPTY) | (other == state.front) | (other == state.back)
            if places[other] != EMPTY:
                difference = abs(places[other] - place)
                border -= 2
                gain -= 2 * reach * ((places[other] > place) == side)
                if other != head:  # the product's logarithm falls short of its tangent by this; the sum by 0
                    gain += beam.shortfall * (board.worth[difference] - difference * board.slope - typical)
        if beam.filling and ways == 2:  # into and out of it, so any other move makes a dead end of it
            gain, narrow = gain + _DEAD_END, narrow + 1
        child, count = beam.children[count], count + 1
        child.front, child.back = state.front if side else cell, cell if side else state.back
        child.parent, child.border, child.gain = parent, border, gain
    for index in range(listed, count):
        child, beam.chosen[index] = beam.children[index], index
        child.gain -= _DEAD_END * narrow
        beam.ranks[index] = child.gain - beam.border_cost * reach * child.border + board.slope * random_unit(beam.rng)
    return count


@inline
def _advance(board: PathBoard, beam: PathBeam, layer: int, count: int, side: bool, place: int, width: int) -> Any:
    """Makes the best children that keep the empty cells in one piece, or else the best. Counts them and the flood."""
    live = done = flooded = 0
    while live < width and done < count:
        first, done = done, done + select(beam.ranks, beam.chosen[done:count], width - live if done else 1)
        for index in range(first, done):
            child = beam.children[beam.chosen[index]]
            places, cell = beam.places[layer, child.parent], child.back if side else child.front
            is_cut, reached = flood(board, places, EMPTY, cell, beam.scratch) if beam.filling else (False, 0)
            if not is_cut or index == 0:  # if the best cuts, the next takes its place
                copy(beam.places[1 - layer, live], places)
                beam.places[1 - layer, live, cell], beam.states[live] = place, child
            live, flooded = live + (not is_cut), flooded + reached
    return max(live, min(count, 1)), flooded


class Beam(PathSearch):
    def run(self) -> Iterator[None]:
        size, degree, ends, best = self.board.size, self.arrays.degree, self._all_ends(), -1.0
        work_per_width = (3 * degree**2 + 20 * degree).sum() + size * (150 + size // 8)
        inmost = self.board.inmost_first()
        while self.spent < self.effort and len(self.best.order) > max(1, len(self.prefix)):
            filling = (size > _SMALL and (best < 0 or len(self.best.order) == size)) or self.random.random() < 0.5
            if self.random.random() < _FRESH_SHARE or (best < 0 and not self.args.start):
                front, back = self._inner_ends(inmost) if filling else next(ends)
            else:
                front, back = self._kept_ends()
            allowance = int(min(STEP / 4 if best < 0 else STEP, self.effort - self.spent) * SECOND)  # a pass may fail
            width = max(1, int(min(allowance // work_per_width, self.between(16, 1024))))
            beam = self._beam(width, front, back, filling)
            worth, tried, work = grow(self.arrays, beam, len(front), len(back), allowance)
            if worth < 0 or worth >= best:
                self.offer(front if worth < 0 else path_of(beam.joined[1]))  # the halves may never have met
            best, self.nodes = max(best, worth), self.nodes + tried
            self.spent += (work + _CALL_WORK + 1_000 * size) / SECOND
            yield

    def _all_ends(self) -> Iterator[tuple[Order, Order]]:
        """Every pair in a random order, again and again."""
        while True:
            for pair in self.random.permutation(self.board.size**2):
                first, last = divmod(int(pair), self.board.size)
                if last not in self.prefix and (self.prefix or first < last):
                    yield self.prefix or (first,), (last,)

    def _inner_ends(self, inmost: list[int]) -> tuple[Order, Order]:
        """The ends of a good path are far from the rim, and have the colours that let it fill the board."""
        front = self.prefix or (self._early(inmost),)
        cells = [cell for cell in self.board.distances(front[0]) if cell not in front]
        if colour := colours(self.board):
            odd_length = 2 * colour.count(colour[front[0]]) > self.board.size
            cells = [cell for cell in cells if (colour[cell] == colour[front[0]]) == odd_length] or cells
        return front, (self._early(cells),)

    def _early(self, cells: list[int]) -> int:
        """A random cell of the list, the early ones being likelier."""
        return cells[int(self.between(1, len(cells) + 1)) - 1]

    def _kept_ends(self) -> tuple[Order, Order]:
        order, kept = self.best.order, 1 + int(self.random.integers(len(self.best.order) // 2))
        front = max(kept, len(self.prefix))
        return order[:front], order[max(front, len(order) - kept) :]

    def _beam(self, width: int, front: Order, back: Order, filling: bool) -> PathBeam:
        size, room = self.board.size, width * self.arrays.around.shape[1]
        places, states = np.empty((2, width, size), np.int16), np.zeros(width, _STATE)
        places[0, 0], states[0] = EMPTY, (front[-1], back[0], 0, 0, 0)
        places[0, 0, list(front + back)] = [*range(len(front)), *range(size - len(back), size)]
        children = np.empty(room, _STATE), np.empty(room), np.empty(room, np.uint32)
        style = self.between(0.5, 3.5), float(self.random.choice([0, 0.1, 0.3, 1])), filling
        scratch, joined = np.zeros((2, size), "u2"), np.zeros((2, size), "i2")
        return PathBeam(places, states, *children, scratch, joined, *style, self.rng)
