"""The beam. Both ends of a path grow in turn towards its middle, as if it were to fill the board.

A cell that is r places from the middle adds r to the sum for each neighbour, less 2r for each neighbour already in
its own half. So the choices that matter most come first, and their gain is known at once.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gridhunt_families.differences.paths import colours
from gridhunt_families.distances import by_distance, inmost_first
from gridhunt_kernels.bits import Array, random_unit
from gridhunt_kernels.differences.paths import EMPTY, PathBoard, PathSearch, path_worth
from gridhunt_kernels.jit import helper, inline, kernel
from gridhunt_plans.protocol import Task
from gridhunt_plans.search_args import SearchArgs
from gridhunt_puzzles.boards import Order

_DEAD_END = 20.0  # the rank lost for a cell that can no longer be passed through


class PathLayers(NamedTuple):
    """Two layers of states, the even and the odd, in rows of the same arrays."""

    places: Array  # by state and cell. The front half counts up from 0, and the back half down from the last place
    heads: Array  # by state: the newest cell of the front half, and of the back half
    gain: Array
    border: Array  # by state: the edges between filled and empty cells


class PathMoves(NamedTuple):
    """The moves from one layer."""

    state: Array
    cell: Array
    gain: Array
    border: Array
    rank: Array
    heap: Array  # of moves, the highest rank first


class PathBeam(NamedTuple):
    layers: PathLayers
    moves: PathMoves
    width: int
    border_cost: float  # what an edge of the border costs, as a share of the distance to the middle
    filling: bool  # whether to shun the moves that leave cells empty for good
    shortfall: float  # how much of a short difference's loss counts. At 1, states put off the turns that they need
    rng: Array
    queue: Array  # scratch, by cell
    seen: Array  # by cell: the last flood that reached it
    joined: Array  # scratch, by cell
    best: Array  # by cell: the places in the best path whose halves met
    work: Array  # one number, which also names the floods


@kernel
def grow(board: PathBoard, beam: PathBeam, front: int, back: int, allowance: int) -> tuple[float, int]:
    """Grows state 0, whose halves have these lengths. Returns the worth of `beam.best`, or -1, and the moves tried."""
    return _grow(board, beam, front, back, allowance)


@helper
def _grow(board: PathBoard, beam: PathBeam, front: int, back: int, allowance: int) -> tuple[float, int]:
    size = len(board.degrees)
    first, states, tried, best = 0, 1, 0, -1.0
    while states:
        best = _join(board, beam, first, states, front, size - front - back, best)
        side = 1 if back < front else 0
        place = size - 1 - back if side else front
        moves = 0
        for state in range(first, first + states):
            moves = _list_moves(board, beam, state, side, place, moves)
        first = beam.width - first
        states = _select(board, beam, moves, side, place, first, beam.width if beam.work[0] < allowance else 1)
        front, back, tried = front + 1 - side, back + side, tried + moves
    return best, tried


@inline
def _join(board: PathBoard, beam: PathBeam, first: int, states: int, front: int, gap: int, best: float) -> float:
    """Closes the gap in the states whose heads touch, keeps the best path so far, and returns its worth."""
    for state in range(first, first + states):
        if board.touching[beam.layers.heads[state, 0], beam.layers.heads[state, 1]]:
            places = beam.layers.places[state]
            for cell in range(len(places)):
                beam.joined[cell] = places[cell] - gap if places[cell] >= front else places[cell]
            beam.work[0] += len(board.edges)
            worth = path_worth(board, beam.joined)
            if worth > best:
                best = worth
                for cell in range(len(places)):
                    beam.best[cell] = beam.joined[cell]
            if beam.filling:  # longer paths are to come, so the leading state will do
                break
    return best


@inline
def _list_moves(board: PathBoard, beam: PathBeam, state: int, side: int, place: int, count: int) -> int:
    layers, moves = beam.layers, beam.moves
    places, head = layers.places[state], layers.heads[state, side]
    reach = abs(place - (len(places) - 1) / 2) * board.slope
    typical = board.worth[int(1 / board.slope)] - int(1 / board.slope) * board.slope
    listed, narrow = count, 0
    for cell in board.neighbours[head, : board.degrees[head]]:
        if places[cell] != EMPTY:
            continue
        gain, border = layers.gain[state] + reach * board.degrees[cell], layers.border[state] + board.degrees[cell]
        for other in board.neighbours[cell, : board.degrees[cell]]:
            if places[other] != EMPTY:
                difference = abs(places[other] - place)
                border -= 2
                gain -= 2 * reach * ((places[other] > place) == side)
                if other != head:  # the product's logarithm falls short of its tangent by this; the sum by 0
                    gain += beam.shortfall * (board.worth[difference] - difference * board.slope - typical)
        if beam.filling and _is_narrow(board, beam, state, cell):  # any other move makes a dead end of it
            gain += _DEAD_END
            narrow += 1
        moves.state[count], moves.cell[count], moves.gain[count], moves.border[count] = state, cell, gain, border
        beam.work[0] += 40 + 6 * board.degrees[cell]
        count += 1
    for move in range(listed, count):
        moves.gain[move] -= _DEAD_END * narrow
    return count


@inline
def _is_narrow(board: PathBoard, beam: PathBeam, state: int, cell: int) -> bool:
    """Whether the path has just two ways into and out of this empty cell."""
    heads, ways = beam.layers.heads[state], 0
    for other in board.neighbours[cell, : board.degrees[cell]]:
        ways += (beam.layers.places[state, other] == EMPTY) | (other == heads[0]) | (other == heads[1])
    return ways == 2


@inline
def _select(board: PathBoard, beam: PathBeam, count: int, side: int, place: int, first: int, width: int) -> int:
    """Makes the best moves that keep the empty cells in one piece, or the best of all if none does."""
    moves = beam.moves
    edge_cost = beam.border_cost * abs(place - (len(board.degrees) - 1) / 2) * board.slope
    for move in range(count):
        moves.rank[move] = moves.gain[move] - edge_cost * moves.border[move] + board.slope * random_unit(beam.rng)
        moves.heap[move] = move
    for root in range(count // 2, -1, -1):
        _sift(moves, root, count)
    top, states = moves.heap[0], 0
    for left in range(count - 1, -1, -1):
        move, moves.heap[0] = moves.heap[0], moves.heap[left]
        _sift(moves, 0, left)
        if not (beam.filling and _splits(board, beam, beam.layers.places[moves.state[move]], moves.cell[move])):
            _make(beam, move, side, place, first + states)
            states += 1
            if states == width:
                break
    if count and not states:
        _make(beam, top, side, place, first)
        return 1
    return states


@helper
def _sift(moves: PathMoves, root: int, count: int) -> None:
    heap, rank = moves.heap, moves.rank
    while 2 * root + 1 < count:
        child = 2 * root + 1
        child += child + 1 < count and rank[heap[child + 1]] > rank[heap[child]]
        if rank[heap[child]] <= rank[heap[root]]:
            return
        heap[root], heap[child] = heap[child], heap[root]
        root = child


@inline
def _splits(board: PathBoard, beam: PathBeam, places: Array, cell: int) -> bool:
    """Whether filling this cell parts its empty neighbours. Floods from one of them until it has met the others."""
    beam.work[0] += 100
    flood, apart = beam.work[0], -1
    for other in board.neighbours[cell, : board.degrees[cell]]:
        if places[other] == EMPTY:
            beam.queue[0] = other
            apart += 1
    beam.seen[cell] = beam.seen[beam.queue[0]] = flood
    done, queued = 0, 1
    while apart > 0 and done < queued:
        source = beam.queue[done]
        for other in board.neighbours[source, : board.degrees[source]]:
            if places[other] == EMPTY and beam.seen[other] != flood:
                beam.seen[other], beam.queue[queued] = flood, other
                queued += 1
                apart -= board.touching[cell, other]
        beam.work[0] += 3 * board.degrees[source]
        done += 1
    return apart > 0


@helper
def _make(beam: PathBeam, move: int, side: int, place: int, state: int) -> None:
    layers, moves = beam.layers, beam.moves
    parent, cell = moves.state[move], moves.cell[move]
    source, target = layers.places[parent], layers.places[state]
    for i in range(len(source)):
        target[i] = source[i]
    target[cell] = place
    layers.heads[state, side], layers.heads[state, 1 - side] = cell, layers.heads[parent, 1 - side]
    layers.gain[state], layers.border[state] = moves.gain[move], moves.border[move]
    beam.work[0] += 20 + len(source) // 8


_CALL_WORK = 200_000
_FRESH_SHARE = 0.7
_SMALL = 32  # cells. On a small board, a path that leaves some empty often beats one that fills it


class Beam(PathSearch):
    def __init__(self, task: Task[SearchArgs]) -> None:
        super().__init__(task)
        board, degrees = task.problem.board, self.board.degrees
        self._inmost_first = inmost_first(board)
        self._work_per_width = int((6 * degrees**2 + 40 * degrees).sum() // 2) + board.size * (150 + board.size // 8)
        self._ends = self._all_ends()
        self._best_worth = -1.0
        if len(self.best.order) == max(1, len(self.prefix)):
            self.work_left = 0  # no move is left to choose

    def work(self, allowance: int) -> int:
        size = self.problem.board.size
        filling = (len(self.best.order) == size and size > _SMALL) or self.random.random() < 0.5
        if self.random.random() < _FRESH_SHARE:
            front, back = self._inner_ends() if filling else next(self._ends)
        else:
            front, back = self._kept_ends()
        width = max(1, min(allowance // self._work_per_width, int(2 ** self.random.uniform(4, 10))))
        beam = self._beam(width, front, back, filling)
        worth, tried = grow(self.board, beam, len(front), len(back), allowance)
        self.nodes += tried
        if worth < 0:  # the halves never met
            self.offer(np.array(front))
        elif worth >= self._best_worth:
            self._best_worth = worth
            self.offer(np.argsort(beam.best)[np.count_nonzero(beam.best == EMPTY) :])
        return int(beam.work[0]) + _CALL_WORK + 1_000 * size

    def _all_ends(self) -> Iterator[tuple[Order, Order]]:
        """Every pair in a random order, again and again."""
        size, filled = self.problem.board.size, set(self.prefix)
        while True:
            for pair in np.random.default_rng(self.random.getrandbits(64)).permutation(size * size):
                first, last = divmod(int(pair), size)
                if last not in filled and (self.prefix or first < last):
                    yield self.prefix or (first,), (last,)

    def _inner_ends(self) -> tuple[Order, Order]:
        """The ends of a good path are far from the rim, and have the colours that let it fill the board."""
        board = self.problem.board
        front = self.prefix or (self._inner_cell(self._inmost_first),)
        filled = set(front)
        cells = [cell for cell in by_distance(board, [front[0]]) if cell not in filled]
        if colour := colours(board):
            own = colour.count(colour[front[0]])
            odd_length = own > board.size - own
            cells = [cell for cell in cells if (colour[cell] == colour[front[0]]) == odd_length] or cells
        return front, (self._inner_cell(cells),)

    def _inner_cell(self, cells: list[int]) -> int:
        """A random cell of the list, the early ones being likelier."""
        return cells[int((len(cells) + 1) ** self.random.random()) - 1]

    def _kept_ends(self) -> tuple[Order, Order]:
        order = self.best.order
        kept = self.random.randint(1, len(order) // 2)
        front = max(kept, len(self.prefix))
        return order[:front], order[max(front, len(order) - kept) :]

    def _beam(self, width: int, front: Order, back: Order, filling: bool) -> PathBeam:
        size, moves = self.problem.board.size, width * int(self.board.degrees.max())
        places, heads = np.empty((2 * width, size), np.int16), np.empty((2 * width, 2), np.int32)
        places[0] = EMPTY
        places[0, list(front + back)] = [*range(len(front)), *range(size - len(back), size)]
        heads[0] = front[-1], back[0]
        state, cell, border, heap = np.zeros((4, moves), np.int32)
        gain, rank = np.zeros((2, moves))
        queue, seen = np.zeros((2, size), np.int64)
        joined, best = np.zeros((2, size), np.int16)
        return PathBeam(
            PathLayers(places, heads, np.zeros(2 * width), np.zeros(2 * width, np.int32)),
            PathMoves(state, cell, gain, border, rank, heap),
            width=width,
            border_cost=2 ** self.random.uniform(-1, 1.8),
            filling=filling,
            shortfall=self.random.choice([0.0, 0.1, 0.3, 1.0]),
            rng=self.rng,
            queue=queue,
            seen=seen,
            joined=joined,
            best=best,
            work=np.zeros(1, np.int64),
        )
