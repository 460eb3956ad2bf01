"""Simulated annealing of a path: some runs from a high temperature, and some from the best game."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gridhunt_kernels.bits import Array, random_below, random_unit
from gridhunt_kernels.differences.paths import EMPTY, STEP, PathBoard, PathSearch, path_worth
from gridhunt_kernels.jit import helper, inline, kernel
from gridhunt_plans.protocol import Task
from gridhunt_plans.search_args import SearchArgs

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


_PROPOSAL_WORK = 30


class PathRun(NamedTuple):
    """A run's best path."""

    path: Array
    lengths: Array  # of the walk's path, then of this one
    worth: Array  # one number


@kernel
def anneal(board: PathBoard, walk: PathWalk, run: PathRun, temperature: float, work: int) -> int:
    """Walks at one temperature for this much work. Returns the number of paths scored."""
    return _anneal(board, walk, run, temperature, work)


@helper
def _anneal(board: PathBoard, walk: PathWalk, run: PathRun, temperature: float, work: int) -> int:
    length, scored = run.lengths[0], 0
    _locate(walk.path, length, walk.places)
    worth = path_worth(board, walk.places)
    while work > 0:
        work -= _PROPOSAL_WORK
        trial_length = propose(board, walk, length)
        if trial_length == 0:
            continue
        work -= _PROPOSAL_WORK + len(board.edges) + len(walk.places)
        scored += 1
        _locate(walk.trial, trial_length, walk.trial_places)
        trial_worth = path_worth(board, walk.trial_places)
        if trial_worth >= worth + temperature * math.log(random_unit(walk.rng)):
            length, worth = trial_length, trial_worth
            _assign(walk.path, walk.trial)
            _assign(walk.places, walk.trial_places)
            if worth > run.worth[0]:
                run.lengths[1], run.worth[0] = length, worth
                _assign(run.path, walk.path)
    run.lengths[0] = length
    return scored


@inline
def _locate(path: Array, length: int, places: Array) -> None:
    for cell in range(len(places)):
        places[cell] = EMPTY
    for place in range(length):
        places[path[place]] = place


@inline
def _assign(target: Array, source: Array) -> None:
    for i in range(len(target)):
        target[i] = source[i]


_STAGES = 12  # temperatures in a run
_CALL_WORK = 30_000
_HOT, _COLD = 2.0, 0.25
_FRESH_RUN_CELLS = 150  # on a larger board, a hot run does not get back to a good game


class Annealer(PathSearch):
    def __init__(self, task: Task[SearchArgs]) -> None:
        super().__init__(task)
        self._polishing = bool(task.args.start)
        self._pieces = self._runs()
        if task.problem.board.size == 1:
            self.work_left = 0

    def work(self, allowance: int) -> int:
        return next(self._pieces)

    def _runs(self) -> Iterator[int]:
        size, edges = self.problem.board.size, len(self.board.edges)
        while True:
            work = min(self.work_left, size**2 * (size + edges) * 2 ** self.random.uniform(3, 7))
            fresh = not self._polishing or (size <= _FRESH_RUN_CELLS and self.random.random() < 0.5)
            yield from self._run(_HOT if fresh else _COLD * (_HOT / _COLD) ** self.random.random(), int(work))
            self._polishing = True

    def _run(self, heat: float, work: int) -> Iterator[int]:
        """Cools from the best game, and yields the work of each piece."""
        size, length = self.problem.board.size, len(self.best.order)
        path, trial, best = np.zeros((3, size), np.uint16)
        places, trial_places = np.zeros((2, size), np.int16)
        path[:length] = best[:length] = self.best.order
        walk = PathWalk(path, places, trial, trial_places, len(self.prefix), self.rng)
        run = PathRun(best, np.array([length, length]), np.zeros(1))
        pieces = max(_STAGES, 2 * work // STEP)
        piece, offered = work // pieces + 1, 0.0
        for temperature in np.geomspace(heat, _COLD / 2, pieces):
            self.nodes += anneal(self.board, walk, run, temperature, piece)
            if run.worth[0] > offered:
                offered = run.worth[0]
                self.offer(run.path[: run.lengths[1]])
            yield piece + _CALL_WORK
