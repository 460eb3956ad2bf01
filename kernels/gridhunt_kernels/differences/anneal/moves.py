"""Random changes that turn a path into another. Each writes `trial` and returns its length, or 0 if it does not fit."""

from typing import NamedTuple

from gridhunt_kernels.bits import Array, random_below
from gridhunt_kernels.differences.paths import EMPTY, PathBoard
from gridhunt_kernels.jit import helper, inline

_SPLICE_TRIES = 6


class PathWalk(NamedTuple):
    path: Array
    places: Array  # by cell: its index in `path`, or EMPTY
    trial: Array
    trial_places: Array
    fixed: int  # this many opening cells stay
    rng: Array


@helper
def propose(board: PathBoard, walk: PathWalk, length: int) -> int:
    """Cuts the path after some cell, and leads it from there to a random neighbour."""
    kind = random_below(walk.rng, 64)
    if kind == 0:
        return _copy(walk, 0, 0, length - 1) if length > walk.fixed else 0
    if kind < 4:
        return _copy_reversed(walk, 0, 0, length) if walk.fixed == 0 else 0
    if kind < 12:
        return _move_end(board, walk, length)
    first = max(walk.fixed - 1, 0)
    cut = first + random_below(walk.rng, length - first)
    cell = _random_neighbour(board, walk, walk.path[cut])
    place = walk.places[cell]
    if place == EMPTY:
        return _detour(board, walk, length, cut, cell)
    if place <= cut + 1:
        return 0
    if place == length - 1 or board.touching[walk.path[cut + 1], walk.path[place + 1]]:
        return _reverse(walk, length, cut + 1, place + 1)
    return _splice(board, walk, length, cut + 1, place)


@inline
def _move_end(board: PathBoard, walk: PathWalk, length: int) -> int:
    """The last cell takes an empty neighbour, or joins a filled one and turns round all that follows it."""
    cell = _random_neighbour(board, walk, walk.path[length - 1])
    place = walk.places[cell]
    if place == EMPTY:
        walk.trial[length] = cell
        return _copy(walk, 0, 0, length) + 1
    return _reverse(walk, length, place + 1, length) if walk.fixed <= place + 1 < length - 1 else 0


@inline
def _detour(board: PathBoard, walk: PathWalk, length: int, cut: int, cell: int) -> int:
    """Goes through one or two empty cells, and rejoins the path as soon after the cut as it can."""
    onward = _random_neighbour(board, walk, cell)
    added = 1
    walk.trial[cut + 1] = cell
    if walk.places[onward] == EMPTY:
        added = 2
        walk.trial[cut + 2] = cell = onward
    for resume in range(cut + 1, min(cut + 4, length)):
        if board.touching[cell, walk.path[resume]]:
            return _copy(walk, _copy(walk, 0, 0, cut + 1) + added, resume, length)
    return 0


@inline
def _splice(board: PathBoard, walk: PathWalk, length: int, start: int, stop: int) -> int:
    """Lifts out the cells from start to stop, whose neighbours in the path touch, and puts them back elsewhere.

    If they form a loop, it may be opened anywhere.
    """
    is_loop = board.touching[walk.path[start], walk.path[stop - 1]]
    for _ in range(_SPLICE_TRIES):
        opening = start + random_below(walk.rng, stop - start) if is_loop else start
        head, tail = walk.path[opening], walk.path[opening - 1 if opening > start else stop - 1]
        beside = walk.places[_random_neighbour(board, walk, head)]
        forwards = random_below(walk.rng, 2)
        gap = beside + forwards  # the cells go in before this place
        if gap < max(walk.fixed, 1) or gap >= length or start <= gap <= stop:
            continue
        if board.touching[tail, walk.path[gap - 1 + forwards]]:
            size = _copy(walk, _copy(walk, 0, 0, min(gap, start)), stop, gap)
            if forwards:
                size = _copy(walk, _copy(walk, size, opening, stop), start, opening)
            else:
                size = _copy_reversed(walk, _copy_reversed(walk, size, start, opening), opening, stop)
            return _copy(walk, _copy(walk, size, gap, start), max(gap, stop), length)
    return 0


@inline
def _random_neighbour(board: PathBoard, walk: PathWalk, cell: int) -> int:
    return board.neighbours[cell, random_below(walk.rng, board.degrees[cell])]


@inline
def _reverse(walk: PathWalk, length: int, start: int, stop: int) -> int:
    return _copy(walk, _copy_reversed(walk, _copy(walk, 0, 0, start), start, stop), stop, length)


@helper
def _copy(walk: PathWalk, size: int, start: int, stop: int) -> int:
    """Appends a stretch of the path, which may be empty, to a trial of this size."""
    source, target = walk.path[start:stop], walk.trial[size:]
    for i in range(len(source)):
        target[i] = source[i]
    return size + len(source)


@helper
def _copy_reversed(walk: PathWalk, size: int, start: int, stop: int) -> int:
    source, target = walk.path[start:stop], walk.trial[size:]
    for i in range(len(source)):
        target[i] = source[len(source) - 1 - i]
    return size + len(source)
