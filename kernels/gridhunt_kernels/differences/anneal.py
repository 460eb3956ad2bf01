"""Simulated annealing of a path: some runs from a high temperature, and some from the best game."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gridhunt_kernels.bits import random_below, random_unit
from gridhunt_kernels.differences.paths import EMPTY, SECOND, PathBoard, PathSearch, path_of, path_worth
from gridhunt_kernels.graphs import random_neighbour
from gridhunt_kernels.jit import Array, bare_kernel, copy, helper, inline
from gridhunt_kernels.records import STEP

_SPLICE_TRIES = 6
_PROPOSAL_WORK, _CALL_WORK = 30, 30_000
_STAGES = 12  # temperatures in a run
_HOT, _COLD = 2.0, 0.25
_FRESH_RUN_CELLS = 150  # on a larger board, a hot run does not get back to a good game


class PathWalk(NamedTuple):
    path: Array
    trial: Array
    places: Array  # by cell: its index in `path`, or EMPTY
    trial_places: Array
    best_places: Array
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
    cell = random_neighbour(board, walk.path[cut], walk.rng)
    place = walk.places[cell]
    if place == EMPTY:
        return _detour(board, walk, length, cut, cell)
    if place <= cut + 1:
        return 0
    if place == length - 1 or board.touches[walk.path[cut + 1], walk.path[place + 1]]:
        return _reverse(walk, length, cut + 1, place + 1)
    return _splice(board, walk, length, cut + 1, place)


@inline
def _move_end(board: PathBoard, walk: PathWalk, length: int) -> int:
    """The last cell takes an empty neighbour, or joins a filled one and turns round all that follows it."""
    cell = random_neighbour(board, walk.path[length - 1], walk.rng)
    place = walk.places[cell]
    if place == EMPTY:
        walk.trial[length] = cell
        return _copy(walk, 0, 0, length) + 1
    return _reverse(walk, length, place + 1, length) if walk.fixed <= place + 1 < length - 1 else 0


@inline
def _detour(board: PathBoard, walk: PathWalk, length: int, cut: int, cell: int) -> int:
    """Goes through one or two empty cells, and rejoins the path as soon after the cut as it can."""
    onward = random_neighbour(board, cell, walk.rng)
    added = 1
    walk.trial[cut + 1] = cell
    if walk.places[onward] == EMPTY:
        added = 2
        walk.trial[cut + 2] = cell = onward
    for resume in range(cut + 1, min(cut + 4, length)):
        if board.touches[cell, walk.path[resume]]:
            return _copy(walk, _copy(walk, 0, 0, cut + 1) + added, resume, length)
    return 0


@inline
def _splice(board: PathBoard, walk: PathWalk, length: int, start: int, stop: int) -> int:
    """Lifts out the cells from start to stop, whose neighbours in the path touch, and puts them back elsewhere.

    If they form a loop, it may be opened anywhere.
    """
    is_loop = board.touches[walk.path[start], walk.path[stop - 1]]
    for _ in range(_SPLICE_TRIES):
        opening = start + random_below(walk.rng, stop - start) if is_loop else start
        head, tail = walk.path[opening], walk.path[opening - 1 if opening > start else stop - 1]
        beside = walk.places[random_neighbour(board, head, walk.rng)]
        forwards = random_below(walk.rng, 2)
        gap = beside + forwards  # the cells go in before this place
        if gap < max(walk.fixed, 1) or gap >= length or start <= gap <= stop:
            continue
        if board.touches[tail, walk.path[gap - 1 + forwards]]:
            size = _copy(walk, _copy(walk, 0, 0, min(gap, start)), stop, gap)
            if forwards:
                size = _copy(walk, _copy(walk, size, opening, stop), start, opening)
            else:
                size = _copy_reversed(walk, _copy_reversed(walk, size, start, opening), opening, stop)
            return _copy(walk, _copy(walk, size, gap, start), max(gap, stop), length)
    return 0


@inline
def _reverse(walk: PathWalk, length: int, start: int, stop: int) -> int:
    return _copy(walk, _copy_reversed(walk, _copy(walk, 0, 0, start), start, stop), stop, length)


@helper
def _copy(walk: PathWalk, size: int, start: int, stop: int) -> int:
    """Appends a stretch of the path, which may be empty, to a trial of this size."""
    copy(walk.trial[size:], walk.path[start:stop])
    return size + max(stop - start, 0)


@helper
def _copy_reversed(walk: PathWalk, size: int, start: int, stop: int) -> int:
    copy(walk.trial[size:], walk.path[start:stop][::-1])
    return size + stop - start


@inline
def _locate(path: Array, places: Array) -> None:
    places.fill(EMPTY)
    for place, cell in enumerate(path):
        places[cell] = place


@bare_kernel
def anneal(
    board: PathBoard, walk: PathWalk, length: int, best: float, heat: float, work: int
) -> tuple[int, float, int]:
    """Walks for this much work. Returns the path's new length, the best worth, and the number of paths scored."""
    _locate(walk.path[:length], walk.places)
    worth, scored = path_worth(board, walk.places), 0
    while work > 0:
        work -= _PROPOSAL_WORK
        trial_length = propose(board, walk, length)
        if trial_length:
            work, scored = work - _PROPOSAL_WORK - len(board.edges) - len(walk.places), scored + 1
            _locate(walk.trial[:trial_length], walk.trial_places)
            trial_worth = path_worth(board, walk.trial_places)
            if trial_worth >= worth + heat * math.log(random_unit(walk.rng)):
                length, worth = trial_length, trial_worth
                copy(walk.path, walk.trial)
                copy(walk.places, walk.trial_places)
                if worth > best:
                    best = worth
                    copy(walk.best_places, walk.places)
    return length, best, scored


class Annealer(PathSearch):
    def run(self) -> Iterator[None]:
        size, edges, polishing = self.board.size, len(self.board.edges), bool(self.args.start)
        while self.spent < self.effort and size > 1:
            effort = min(self.effort - self.spent, size**2 * (size + edges) * self.between(8, 128) / SECOND)
            fresh = not polishing or (size <= _FRESH_RUN_CELLS and self.random.random() < 0.5)
            yield from self._cool(_HOT if fresh else self.between(_COLD, _HOT), effort)
            polishing = True

    def _cool(self, hot: float, effort: float) -> Iterator[None]:
        """From the best game."""
        size, length, best = self.board.size, len(self.best.order), 0.0
        (path, trial), (places, trial_places, best_places) = np.zeros((2, size), "u2"), np.zeros((3, size), "i2")
        walk = PathWalk(path, trial, places, trial_places, best_places, len(self.prefix), self.rng)
        path[:length], stages = self.best.order, max(_STAGES, int(2 * effort / STEP))
        for heat in np.geomspace(hot, _COLD / 2, stages):
            length, worth, scored = anneal(self.arrays, walk, length, best, heat, int(effort / stages * SECOND) + 1)
            if worth > best:
                self.offer(path_of(best_places))
            best, self.nodes = worth, self.nodes + scored
            self.spent += effort / stages + _CALL_WORK / SECOND
            yield
