"""Annealing towards the largest last number: many short runs, then local reheats of the best game, then the polish."""

from collections.abc import Generator, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from gridhunt_kernels.bits import random_below, random_word
from gridhunt_kernels.graphs import random_neighbour
from gridhunt_kernels.jit import Array, bare_kernel, copy, inline
from gridhunt_kernels.sums.anneal.board import BLOCK, CALL, SLICE, SumsLayout, lay_out, neighbour
from gridhunt_kernels.sums.anneal.walk import Move, SumsWalk, attempt, cell_at, pass_cell, rewind, strength, weigh
from gridhunt_kernels.sums.record_search import SumsSearch
from gridhunt_puzzles.boards import Order

PARTNERS = 2 * BLOCK + 2
MOVES = 8  # the most that are replayed at one place of the cursor
SHORT = 4  # windows up to this long are tried at random, since their joints overlap
EXPONENTIAL = -np.log((np.arange(256) + 0.5) / 256)  # the exponential distribution, by quantile
CURSOR_WORK = 30  # in cells replayed
_WEAKEST = 0.5  # the least strength of a joint worth considering
_OPTIMISM = 1.25  # a factor on guesses, so that few good moves are passed over
_WEIGHING = 4  # all the joints are weighed once in this many sweeps
_WORK = 75e6  # in a unit of effort
_RESTART_CELLS = 64  # on larger boards, reheats do more than new runs
_CLOSE = 0.998  # a game this near the best may be better once it is polished
_DRIFT = 0.004  # the typical share of its score that a reheated game may lose and still be kept
_SHORTEST_ROUND = 0.04  # of effort, on 100 cells
_PATCHES = 20, 56  # cells that are reheated at once
_FEW_JUMPS, _MANY_JUMPS = 3, 128  # in 256 random moves, those that span any distance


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


def as_played(layout: SumsLayout, held: Array) -> list[int]:
    """A walk holds a game with a second seed as a path."""
    order: list[int] = held.tolist()
    if layout.second_seed and layout.touches[order[0], order[1]] > layout.touches[order[0], order[2]]:
        order[1], order[2] = order[2], order[1]
    return order


class MaximisingJob(SumsSearch):
    def run(self) -> Iterator[None]:
        board, size = self.board, self.board.size
        self._layout, self._walk = lay_out(self), SumsWalk.blank(size)
        partners = np.zeros((2, PARTNERS), np.int64), np.zeros((2, PARTNERS), np.float32)
        self._choices = SumsChoices(*partners, np.zeros((MOVES + 1, 3), np.int64), np.zeros(MOVES + 1), self.rng)
        self._nearest = cache(lambda cell: list(board.distances(cell)))
        self._found = np.zeros(size, np.uint16)  # the best game of a cooling
        self._leading, self._leading_score, self._everywhere = self._found, -1.0, np.ones(size, np.bool_)
        # Good games on large boards with triangles are paths. Elsewhere they may have many isolated cells.
        self._path_like = board.kind.solid and board.lattice in ("king", "hex") and 30 < size < len(board.edges) / 2.2
        self._hot_share = 0.02 if self._path_like else 0.35
        if self.best:
            yield from self._improve(self.best.order)
        else:
            self.consider(self.random_game(hot_run=False))
            count = 1 if size <= _RESTART_CELLS else max(1, round(self.effort / (size / 100) ** 3))
            effort = self.effort / count
            restarting = effort * (1.0 if size <= _RESTART_CELLS else 0.3)
            for _ in range(count):  # each round starts afresh, since reheats seldom lead out of a good game's basin
                began, self._leading_score = self.spent, -1.0
                while self.spent < began + restarting or self._leading_score < 0:
                    yield from self._restart(restarting)
                yield from self._reheat(began + effort)
        yield from self.polish()

    def _improve(self, start: Order) -> Iterator[None]:
        """Goes back to the start now and then, since the first few reheats choose a basin that later ones keep to."""
        shortest = _SHORTEST_ROUND * (self.board.size / 100) ** 2
        while self._leading_score < 0 or self.spent < self.effort:
            self._walk.order[:], self._leading_score = start, -1.0
            yield from self._quench(self._everywhere)
            yield from self._reheat(min(self.spent + self.between(shortest, 8 * shortest), self.effort))

    def random_game(self, hot_run: bool) -> list[int]:
        """A depth-first walk, which is always legal. For a hot run or a large board, it ends at its peak."""
        order, fixed = list(self.prefix) or [int(self.random.integers(self.board.size))], len(self.prefix)
        stack, empty = order.copy(), set(range(self.board.size)).difference(order)
        for chance in self.random.random(len(empty)).tolist():
            while not (steps := empty.intersection(self.board.adjacency[stack[-1]])):
                stack.pop()
            order.append(sorted(steps)[int(chance * len(steps))])
            stack.append(order[-1])
            empty.remove(order[-1])
        if hot_run and self.rules.scores_last:
            order[fixed:] = order[fixed:][::-1]
        elif hot_run or len(order) > _RESTART_CELLS:
            order.append(order.pop(self.peak(order)))
        return order

    def _restart(self, effort: float) -> Iterator[None]:
        """Short runs win: long ones all end in the widest basin, which is seldom the deepest.

        Damping the sums favours turns over straight strips, whose many equal orders would otherwise draw every run.
        """
        size, hot_run = self.board.size, self.random.random() < self._hot_share
        affordable = effort * _WORK / (1.5 * CURSOR_WORK * size * self._layout.cell_cost)
        length = self.between(50, 120 if self._path_like else 2000) * (size / 64) ** 3
        sweeps = int(min(max(20, length), affordable)) + 1
        self._walk.order[:] = self.random_game(hot_run)
        if hot_run:
            yield from self._cool(_heats(self.between(0.05, 0.6), 0.02, sweeps), self._everywhere, _MANY_JUMPS)
        elif self._path_like:
            damping = 1 - self.random.uniform(0.08, 0.14) * min(1, 64 / size) ** 2
            yield from self._cool(_heats(0.055, 0.027, sweeps), self._everywhere, _FEW_JUMPS, damping)
        else:
            yield from self._cool(_heats(self.between(0.05, 0.1), 0.025, sweeps), self._everywhere, 4 * _FEW_JUMPS)
        self._walk.order[:] = self._found
        yield from self._quench(self._everywhere, 3 + sweeps // 25)

    def _reheat(self, until: float) -> Iterator[None]:
        """Heats and cools one patch of the board at a time, so that gains in different places add up."""
        held, held_score = self._leading, self._leading_score
        while self.spent < until:
            patch, hot_run = ~self._everywhere, self.random.random() < self._hot_share
            patch[self._nearest(int(self.random.integers(len(patch))))[: int(self.between(*_PATCHES))]] = True
            hot = self.between(0.05, 0.4 if hot_run else 0.1)
            self._walk.order[:] = held
            yield from self._cool(_heats(hot, 0.022, 30), patch, _MANY_JUMPS // 4 if hot_run else _FEW_JUMPS)
            score = yield from self._quench(patch)
            if score >= held_score * (1 - _DRIFT * self.random.exponential()):
                held, held_score = self._found.copy(), score

    def _quench(self, focus: Array, sweeps: int = 4) -> Generator[None, None, float]:
        """Quenches the game, polishes it if it may be a new best, and returns its score."""
        score = yield from self._cool(_heats(5e-3, 5e-4, sweeps), focus, _FEW_JUMPS)
        if score > self._leading_score * _CLOSE and abs(score - self._leading_score) > 1e-15 * score:
            self._walk.order[:] = self._found
            score = yield from self._cool(_heats(1e-4, 1e-17, 24), focus, _FEW_JUMPS)
        if score > self._leading_score:
            self._leading, self._leading_score = self._found.copy(), score
            self.consider(as_played(self._layout, self._leading))
            self.spent += 1e-6 * self.board.size * self._layout.cell_cost
        return score

    def _cool(self, heats: Array, focus: Array, jumps: int, damping: float = 1) -> Generator[None, None, float]:
        """Makes a sweep at each heat. Leaves the best game met in `_found`, and returns its damped score."""
        layout, score, cells = self._layout._replace(damping=float(damping)), -1.0, int(np.count_nonzero(focus))
        most = 1 + int(SLICE * _WORK / (2 * CURSOR_WORK * layout.size * layout.cell_cost))
        for first in range(0, len(heats), most):
            cooling = SumsCooling(heats[first : first + most], jumps, focus, self._found, score)
            score, work = cool(layout, self._walk, self._choices, cooling)
            self.spent += work * layout.cell_cost / _WORK + CALL
            self.nodes += len(cooling.heats) * cells
            yield
        return score


def _heats(hot: float, cold: float, sweeps: int) -> Array:
    return hot * (cold / hot) ** (np.arange(sweeps) / sweeps)
