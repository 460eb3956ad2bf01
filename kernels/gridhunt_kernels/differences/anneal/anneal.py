"""The annealing loop."""

import math
from typing import NamedTuple

from gridhunt_kernels.bits import Array, random_unit
from gridhunt_kernels.differences.anneal.moves import PathWalk, propose
from gridhunt_kernels.differences.paths import EMPTY, PathBoard, path_worth
from gridhunt_kernels.jit import helper, inline, kernel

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
