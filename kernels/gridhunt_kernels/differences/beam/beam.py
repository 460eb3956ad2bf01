"""The beam. Both ends of a path grow in turn towards its middle, as if it were to fill the board.

A cell that is r places from the middle adds r to the sum for each neighbour, less 2r for each neighbour already in
its own half. So the choices that matter most come first, and their gain is known at once.
"""

from typing import NamedTuple

from gridhunt_kernels.bits import Array, random_unit
from gridhunt_kernels.differences.paths import EMPTY, PathBoard, path_worth
from gridhunt_kernels.jit import helper, inline, kernel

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
