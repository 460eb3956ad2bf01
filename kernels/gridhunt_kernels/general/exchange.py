"""Local search for any placement: simulated annealing, in which a change removes a few pieces and adds others."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gridhunt_families.plugins.plays import defines
from gridhunt_kernels.bits import Array, random_below, random_state
from gridhunt_kernels.general import questions as q
from gridhunt_kernels.general.anneal import DEAD_END, accepts, merit_of
from gridhunt_kernels.general.questions import ask, guess_of, row
from gridhunt_kernels.general.records import RecordSearch
from gridhunt_kernels.jit import bare_kernel, helper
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
        for i in range(count):
            sets.pieces[1, i] = sets.pieces[0, i]
    if sets.is_guided:
        return guess_of(calls, state)
    return DEAD_END + count / sets.pieces.shape[1] if score == q.UNFINISHED else merit_of(score)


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
        source, target = _TRIAL, _NOW
        if accepts(sets.merits[0] - merit, sets.merits, 1, heat, random):
            sets.merits[0], sets.counts[_NOW] = merit, sets.counts[_TRIAL]
        else:
            source, target = _NOW, _TRIAL
            for i in range(gone):
                pieces[count + i] = sets.removed[i]
        for word in range(states.shape[1]):
            states[target, word] = states[source, word]
    return budget + 1


class Exchanger(RecordSearch):
    def search(self) -> Iterator[None]:
        model, args = self.model, self.args
        first, hottest = args.start or args.prefix, _REHEATED if args.start else _HOT
        sets = self._sets = _Sets(
            np.array([[*first, *[0] * (self.task.problem.board.size + 1 - len(first))]] * 2),
            np.array([len(first), len(first), 0, q.UNFINISHED]),
            model.rows(2),
            np.array([-np.inf, 0]),
            np.zeros(2, np.int64),
            model.move_lists(1),
            random_state(args.seed),
            defines(model.rules.definition, "guess"),
        )
        sets.states[:] = model.after(first, q.ADD)
        while (done := self.pace.seconds / args.effort) < 1:
            heat = hottest * (_COLD / hottest) ** done
            self.pace.run(_exchange, model.calls, sets, len(args.prefix), heat, seconds=min(args.effort / 20, 0.02))
            if (score := int(sets.counts[3])) > self.best:
                self.best, self.best_order = score, tuple(sets.pieces[1, : sets.counts[_BEST]].tolist())
            yield

    def position(self) -> Order:
        return tuple(self._sets.pieces[0, : self._sets.counts[_TRIAL]].tolist())
