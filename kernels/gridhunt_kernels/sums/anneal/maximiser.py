"""Annealing towards the largest last number."""

from typing import NamedTuple

import numpy as np

from gridhunt_kernels.arrays import copy
from gridhunt_kernels.bits import Array, random_below, random_word
from gridhunt_kernels.graphs import random_neighbour
from gridhunt_kernels.jit import bare_kernel, inline
from gridhunt_kernels.sums.anneal.board import BLOCK, SumsLayout, neighbour
from gridhunt_kernels.sums.anneal.walk import Move, SumsWalk, attempt, cell_at, pass_cell, rewind, strength, weigh

PARTNERS = 2 * BLOCK + 2
MOVES = 8  # the most that are replayed at one place of the cursor
SHORT = 4  # windows up to this long are tried at random, since their joints overlap
EXPONENTIAL = -np.log((np.arange(256) + 0.5) / 256)  # the exponential distribution, by quantile
CURSOR_WORK = 30  # in cells replayed
_WEAKEST = 0.5  # the least strength of a joint worth considering
_OPTIMISM = 1.25  # a factor on guesses, so that few good moves are passed over
_WEIGHING = 4  # all the joints are weighed once in this many sweeps


class SumsChoices(NamedTuple):
    partner: Array  # two rows, for the two ends at the cursor: other ends that each could join
    strength: Array  # of those joints
    moves: Array  # rows of kind, low and middle
    least: Array  # the share of the score that each move must keep
    rng: Array


class SumsCooling(NamedTuple):
    heats: Array  # by sweep: the typical share of the score that an accepted move may lose
    jumps: int  # in 256: how often a random move spans any distance
    focus: Array  # by cell: whether moves are tried while the cursor is there
    best: Array  # gets any game above `best_score`
    best_score: float


def new_choices(rng: Array) -> SumsChoices:
    partners = np.zeros((2, PARTNERS), np.int64), np.zeros((2, PARTNERS), np.float32)
    return SumsChoices(*partners, np.zeros((MOVES + 1, 3), np.int64), np.zeros(MOVES + 1), rng)


@inline
def _find_partners(layout: SumsLayout, walk: SumsWalk, choices: SumsChoices, end: int) -> int:
    """Lists the ends before the cursor that this end would join well, and returns their number."""
    cell, top, side = cell_at(walk, end, 0), end >> 1, end & 1
    partner, found = choices.partner[side], 0
    crowded = cell == layout.size or layout.degree[cell] > BLOCK
    for index in range(BLOCK):
        if not crowded:
            other = neighbour(layout, cell, index)
        elif cell == layout.size:
            other = random_below(choices.rng, layout.size)
        else:
            other = random_neighbour(layout, cell, choices.rng)
        position = np.int64(walk.position[np.uint64(other)])
        partner[np.uint64(found)] = 2 * position + 1
        found += int(layout.fixed <= position < top)
        partner[np.uint64(found)] = 2 * position + 2
        found += int(layout.fixed <= position + 1 < top)
    partner[np.uint64(found)] = 0
    found += layout.fixed + side == 0
    kept = 0
    for index in range(found):
        other = partner[index]
        joint = strength(layout, walk, end, other)
        partner[np.uint64(kept)], choices.strength[side, np.uint64(kept)] = other, joint
        kept += int(joint > _WEAKEST)
    return kept


@inline
def _kind(first: int, second: int) -> int:
    """The move that joins `first` to the end behind the cursor and `second` to the one ahead of it, or -1."""
    if first >> 1 < second >> 1:
        if first & 1:
            return Move.FLIP_X + Move.FLIP_Y if second & 1 else Move.EXCHANGE.value
        return -1 if second & 1 else Move.EXCHANGE + Move.FLIP_Y
    return Move.EXCHANGE + Move.FLIP_X if first >> 1 > second >> 1 and second & 1 > first & 1 else -1


@inline
def _offer(choices: SumsChoices, count: int, move: tuple[int, int, int], guess: float, heat: float) -> int:
    row, least = np.uint64(count), 1 - heat * EXPONENTIAL[random_word(choices.rng) >> np.uint64(56)]
    choices.moves[row, 0], choices.moves[row, 1], choices.moves[row, 2] = move
    choices.least[row] = least
    return count + (guess >= least and count < MOVES)


@inline
def _choose(layout: SumsLayout, walk: SumsWalk, choices: SumsChoices, top: int, jumps: int, heat: float) -> int:
    """Lists the promising 2-opt and 3-opt moves whose last cut is the cursor, and a random move."""
    behind = ahead = count = 0
    for side in range(2):
        behind, ahead = ahead, _find_partners(layout, walk, choices, 2 * top + side)
    for i in range(behind):
        first, guess = choices.partner[0, i], choices.strength[0, i] * _OPTIMISM
        if first & 1 == 0 and top - (first >> 1) > SHORT:
            closed = guess * strength(layout, walk, first + 1, 2 * top + 1)
            count = _offer(choices, count, (Move.REVERSE.value, first >> 1, top), closed, heat)
        for j in range(ahead):
            second = choices.partner[1, j]
            kind = _kind(first, second)
            low, middle = min(first, second) >> 1, max(first, second) >> 1
            closes = layout.touches[cell_at(walk, first ^ 1, 0), cell_at(walk, second ^ 1, 0)]
            if (kind >= 0) & (closes > 0) & (top - low > SHORT):
                closed = guess * choices.strength[1, j] * strength(layout, walk, first ^ 1, second ^ 1)
                shortest = min(middle - low, top - middle)
                closed *= 1 + 0.5 / (shortest * shortest)
                count = _offer(choices, count, (kind, low, middle), closed, heat)
    room, rng = top - layout.fixed, choices.rng
    length = 2 + random_below(rng, (room if random_below(rng, 256) < jumps else min(room, SHORT)) - 1)
    middle = top - 1 - random_below(rng, length - 1)
    if length > SHORT and random_below(rng, 2):
        middle = top - 1 if random_below(rng, 2) else top - length + 1
    _offer(choices, count, (3 + random_below(rng, 5), top - length, middle), 1.0, heat)
    return count + 1


@bare_kernel
def cool(layout: SumsLayout, walk: SumsWalk, choices: SumsChoices, cooling: SumsCooling) -> tuple[float, int]:
    """Returns the best score, and the work done."""
    best_score, work = cooling.best_score, 0
    for sweeps in range(len(cooling.heats) + 1):
        score = rewind(layout, walk)
        if score > best_score:
            best_score = score
            copy(cooling.best, walk.order)
        if sweeps == len(cooling.heats):
            break
        heat, stale = cooling.heats[sweeps], 0 if sweeps % _WEIGHING == 0 else layout.size + 1
        for top in range(layout.size, max(layout.fixed, layout.second_seed) + 1, -1):
            if stale <= top:
                weigh(layout, walk, stale, top)
                work, stale = work + 3 * (top - stale), layout.size + 1
            moves = 0
            if cooling.focus[walk.order[top - 1]]:
                moves, work = _choose(layout, walk, choices, top, cooling.jumps, heat), work + CURSOR_WORK
            for row in range(moves):
                kind, low, middle = choices.moves[row, 0], choices.moves[row, 1], choices.moves[row, 2]
                work += top - low
                result = attempt(layout, walk, (kind, low, middle, top), score, score * choices.least[row])
                if result >= 0:
                    score = result
                    if top - low > SHORT:
                        stale = low
                    break
            pass_cell(layout, walk, top - 1)
        work += layout.size
    return best_score, work
