"""Local search for any placement: simulated annealing, in which a change removes a few pieces and adds others."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gridhunt_families.plugins.plays import defines
from gridhunt_kernels.bits import random_below
from gridhunt_kernels.general import questions as q
from gridhunt_kernels.general.questions import ask, guess_of, row
from gridhunt_kernels.general.records import GeneralSearch, accepts, merit_of
from gridhunt_kernels.jit import Array, bare_kernel, copy, helper
from gridhunt_puzzles.boards import Order

_HOT, _REHEATED, _COLD = 0.3, 0.2, 0.1  # temperatures, as shares of the usual loss of a change
_REMOVALS = (1, 1, 1, 1, 1, 2, 2, 0)
_MOST_REFUSALS = 3  # of pieces that fit and do harm, in one change

_NOW, _TRIAL, _BEST = range(3)


class _Sets(NamedTuple):
    pieces: Array  # the present set, which a change alters in place, and the best
    counts: Array  # of the pieces in the present set, the trial and the best, and then the best score
    states: Array  # the present one, and the trial
    merits: Array  # the present one, and the usual loss
    removed: Array
    moves: Array
    random: Array
    is_guided: bool


@helper
def _judge(calls: q.Calls, sets: _Sets, count: int) -> float:
    """The trial's merit. Keeps it if it is the best."""
    state, sets.counts[_TRIAL] = row(sets.states, _TRIAL), count
    score = ask(calls, q.SCORE, state, 0, 0) if count else q.UNFINISHED
    if score > sets.counts[3]:
        sets.counts[_BEST], sets.counts[3] = count, score
        copy(sets.pieces[1], sets.pieces[0, :count])
    return guess_of(calls, state) if sets.is_guided else merit_of(score, count / sets.pieces.shape[1])


@helper
def _refill(calls: q.Calls, sets: _Sets, count: int, gone: int) -> float:
    """Adds pieces in random order while they do no harm, or the first in any case. A removed one does not return."""
    pieces, listed, random, state = sets.pieces[0], sets.moves[0], sets.random, row(sets.states, _TRIAL)
    merit, refusals, is_forced = _judge(calls, sets, count), 0, random_below(random, 2) == 0
    for left in range(ask(calls, q.MOVES, state, row(sets.moves, 0), 0), 0, -1):
        place = 1 + random_below(random, left)
        move, listed[place] = listed[place], listed[left]
        if (gone > 0 and move == sets.removed[0]) or (gone > 1 and move == sets.removed[1]):
            continue
        sets.counts[_TRIAL] = count
        if ask(calls, q.FITS, state, 0, move):
            pieces[count], sets.counts[_TRIAL] = move, count + 1
            ask(calls, q.ADD, state, 0, move)
            after = _judge(calls, sets, count + 1)
            if after >= merit or is_forced:
                merit, count, is_forced = after, count + 1, False
            else:
                ask(calls, q.REMOVE, state, 0, move)
                refusals += 1
                if refusals == _MOST_REFUSALS:
                    break
    sets.counts[_TRIAL] = count
    return merit


@bare_kernel
def _exchange(calls: q.Calls, sets: _Sets, fixed: int, heat: float, budget: int) -> int:
    pieces, states, random = sets.pieces[0], sets.states, sets.random
    for _ in range(budget + 1):
        count = sets.counts[_NOW]
        gone = min(_REMOVALS[random_below(random, len(_REMOVALS))], count - fixed)
        for i in range(gone):
            place = fixed + random_below(random, count - fixed)
            sets.counts[_TRIAL] = count
            count -= 1
            pieces[place], pieces[count], sets.removed[i] = pieces[count], pieces[place], pieces[place]
            ask(calls, q.REMOVE, row(states, _TRIAL), 0, sets.removed[i])
        merit = _refill(calls, sets, count, gone)
        if accepts(sets.merits[0] - merit, sets.merits, 1, heat, random):
            sets.merits[0], sets.counts[_NOW] = merit, sets.counts[_TRIAL]
            copy(states[_NOW], states[_TRIAL])
        else:
            copy(states[_TRIAL], states[_NOW])
            copy(pieces[count:], sets.removed[:gone])
    return budget + 1


class Exchanger(GeneralSearch):
    def run(self) -> Iterator[None]:
        model, first = self.model, self.args.start or self.prefix
        sets = self._sets = _Sets(
            np.array([[*first, *[0] * (self.board.size + 1 - len(first))]] * 2),
            np.array([len(first), len(first), 0, q.UNFINISHED]),
            model.rows(2),
            np.array([-np.inf, 0]),
            np.zeros(2, np.int64),
            model.move_lists(1),
            self.rng,
            defines(model.rules.puzzle, "guess"),
        )
        sets.states[:] = model.after(first, q.ADD)
        for heat, seconds in self.cooling(_REHEATED if self.args.start else _HOT, _COLD):
            self.pace.run(_exchange, model.calls, sets, len(self.prefix), heat, seconds=seconds)
            self.keep(sets.counts[3], sets.pieces[1, : sets.counts[_BEST]])
            yield

    def position(self) -> Order:
        return tuple(self._sets.pieces[0, : self._sets.counts[_TRIAL]].tolist())
