"""Local search for any solitaire that is played in order: simulated annealing of a ranking of the cells.

A ranking stands for the game in which each move is the legal one that ranks first, so every ranking is a legal game.
Each cell is ranked with a move there, whose value it prefers.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gridhunt_kernels.bits import random_below
from gridhunt_kernels.general import questions as q
from gridhunt_kernels.general.questions import ask, cell_of, guess_of, row
from gridhunt_kernels.general.records import GeneralSearch, accepts, merit_of
from gridhunt_kernels.jit import Array, bare_kernel, copy, helper
from gridhunt_puzzles import moves
from gridhunt_puzzles.boards import Order
from gridhunt_puzzles.moves import VALUES

_HOT, _REHEATED, _COLD = 0.5, 0.15, 0.02  # temperatures, as shares of the usual loss of a change
_NOW, _TRIAL, _BEST = range(3)


class _Games(NamedTuple):
    """The present game, a trial and the best, by the first index."""

    rankings: Array  # a game's moves, then those of the cells that it leaves empty
    states: Array  # the present game's, and then the trial's
    scores: Array  # after each move: the best score so far, and after how many moves it came
    lengths: Array
    merits: Array  # the score's, and then the guess; the last row holds the usual losses
    ranks: Array  # by cell
    moves: Array
    random: Array


@helper
def _change(ranking: Array, low: int, high: int, random: Array) -> None:
    """Moves one cell to another rank, reverses a stretch, or exchanges two cells."""
    kind = random_below(random, 4)
    for i in range(high - low if kind < 2 else (high - low + 1) // 2 if kind == 2 else 1):
        a, b = (low + i, low + i + 1) if kind == 0 else (high - i, high - i - 1) if kind == 1 else (low + i, high - i)
        ranking[a], ranking[b] = ranking[b], ranking[a]


@helper
def _play_trial(calls: q.Calls, games: _Games, kept: int) -> None:
    """From the present game's position after `kept` moves. The ranking is reordered to begin with the moves."""
    ranking, ranks, listed, size = games.rankings[_TRIAL], games.ranks, games.moves[0], len(games.ranks)
    for place in range(size):
        ranks[cell_of(ranking[place])] = place
    state, depth = row(games.states, kept), kept
    best, best_at = games.scores[_NOW, kept, 0], games.scores[_NOW, kept, 1]
    while True:
        games.lengths[_TRIAL] = depth
        count = ask(calls, q.MOVES, state, row(games.moves, 0), 0)
        score = ask(calls, q.SCORE, state, 0, count) if depth else q.UNFINISHED
        if score > best:
            best, best_at = score, depth
        games.scores[_TRIAL, depth, 0], games.scores[_TRIAL, depth, 1] = best, best_at
        if count == 0:
            break
        first, chosen = 2**62, 0
        for i in range(1, count + 1):
            place = ranks[cell_of(listed[i])]
            key = place * VALUES + (listed[i] - ranking[place]) % VALUES
            if key < first:
                first, chosen = key, listed[i]
        if first // VALUES < depth:  # the cell is filled
            raise q.Fault
        for place in range(first // VALUES, depth, -1):
            ranking[place] = ranking[place - 1]
            ranks[cell_of(ranking[place])] = place
        ranking[depth], ranks[cell_of(chosen)] = chosen, depth
        depth = games.lengths[_TRIAL] = depth + 1
        ask(calls, q.PLAY, state, row(games.states, size + 1 + depth), chosen)
        state = row(games.states, size + 1 + depth)
    games.merits[_TRIAL, 0] = merit_of(best, depth / size)
    games.merits[_TRIAL, 1] = guess_of(calls, state)


@bare_kernel
def _anneal(calls: q.Calls, games: _Games, fixed: int, heat: float, budget: int) -> int:
    """A change is judged by the first merit that differs. With no present game, it plays the ranking as it is."""
    rankings, merits, random, size, nodes = games.rankings, games.merits, games.random, len(games.ranks), 0
    while nodes <= budget:
        copy(rankings[_TRIAL], rankings[_NOW])
        low = 0
        if games.lengths[_NOW] > fixed:
            low = fixed + random_below(random, games.lengths[_NOW] - fixed)
            other = fixed + random_below(random, size - fixed)
            if rankings[_TRIAL, low] >= VALUES and random_below(random, 3) == 0:
                value = (rankings[_TRIAL, low] % VALUES + 1) * random_below(random, 2)  # the next value, or the least
                rankings[_TRIAL, low] = rankings[_TRIAL, low] // VALUES * VALUES + value % VALUES
            else:
                _change(rankings[_TRIAL], min(low, other), max(low, other), random)
                low = min(low, other)
        _play_trial(calls, games, low)
        length = games.lengths[_TRIAL]
        nodes += length - low + 1
        if games.scores[_TRIAL, length, 0] > games.scores[_BEST, 0, 0]:
            games.scores[_BEST, 0, 0], games.lengths[_BEST] = games.scores[_TRIAL, length]
            copy(rankings[_BEST], rankings[_TRIAL])
        which = int(merits[_TRIAL, 0] == merits[_NOW, 0])
        if accepts(merits[_NOW, which] - merits[_TRIAL, which], merits[_BEST], which, heat, random):
            games.lengths[_NOW], merits[_NOW, 0], merits[_NOW, 1] = length, merits[_TRIAL, 0], merits[_TRIAL, 1]
            copy(rankings[_NOW], rankings[_TRIAL])
            for depth in range(low + 1, length + 1):
                games.scores[_NOW, depth, 0], games.scores[_NOW, depth, 1] = games.scores[_TRIAL, depth]
                copy(games.states[depth], games.states[size + 1 + depth])
    return nodes


class Annealer(GeneralSearch):
    def run(self) -> Iterator[None]:
        model, args, size = self.model, self.args, self.board.size
        first = args.start or args.prefix
        cells = sorted(set(range(size)).difference(map(moves.cell_of, first)))
        others = [moves.choosing(cell, 0) if model.rules.chooses_values else cell for cell in cells]
        games = self._games = _Games(
            np.array([[*first, *self.random.permutation(others).tolist()]] * 3),
            model.rows(2 * size + 2),
            np.full((3, size + 1, 2), q.UNFINISHED),
            np.zeros(3, np.int64),
            np.array([[-np.inf, 0], [0, 0], [0, 0]]),
            np.zeros(size, np.int64),
            model.move_lists(1),
            self.rng,
        )
        games.states[0] = model.start
        for heat, seconds in self.cooling(_REHEATED if args.start else _HOT, _COLD):
            self.pace.run(_anneal, model.calls, games, len(args.prefix), heat, seconds=seconds)
            self.keep(games.scores[_BEST, 0, 0], games.rankings[_BEST, : games.lengths[_BEST]])
            yield

    def position(self) -> Order:
        return tuple(self._games.rankings[_TRIAL, : self._games.lengths[_TRIAL]].tolist())
