"""Refits the bonus and the growth of the Sums proof's guessed tables to a board, and prints them for `tuning.py`.

pip install --constraint requirements.txt scipy
python -m scripts.fit_sums_bonus 10x10 --rounds 12

docs/internals/engines.md has the method. The unknowns are logarithms: for each class of cells, its
factor and what that gains at each support from three down; each class's start factor; and the growth.
"""

import argparse
from typing import NamedTuple

import numpy as np
from numba import njit
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from gridhunt_coordinator.results import shipped
from gridhunt_families.sums.proof import terms, tuning
from gridhunt_families.sums.proof.terms import ENTRY_UNIT, START_UNIT, Bonus, Question, Sample, Table
from gridhunt_kernels.jit import Array
from gridhunt_kernels.sums.exact.records import BANKS
from gridhunt_kernels.sums.exact.solver import SampleJob
from gridhunt_plans.protocol import Task
from gridhunt_puzzles.referee import Problem

SUPPORTS, FARTHEST = 5, 4  # greater supports and distances share a factor
BOARD_POWER, TABLE_POWER = 13, 40  # a search's cost grows about as this power of its bounds
TABLE_WEIGHT = 150  # of a sampled table state against a board state: there are many blocks, and fewer lost rivals
SHARPNESS, CAUTION = 200, 40  # of the soft maximum over games, and of the penalty on long steps
MOST_GAINS = [0, 0.1, 0.08, 0.08, 0.25]  # a gain for having no support would make short games far too valuable
LAGS = (2, 4, 6)  # the windows that stand for a state's bound


@njit(cache=True)  # type: ignore[untyped-decorator]
def best_games(near: Array, marks: Array, factors: Array, start: int, moves: int, width: int) -> tuple[Array, Array]:
    """By length, the score and the moves of the game of most value that a beam finds from this start."""
    size = len(near)
    scores, games = np.zeros(moves), np.zeros((moves, moves), np.uint8)
    pending, patterns = np.zeros((1, size)), np.zeros((1, size), np.uint8)
    played, facts = np.zeros((1, moves), np.uint8), np.array([[1.0, 0.0, 1.0]])  # the bonus, bank and last weight
    keys, codes = np.zeros(1, np.int64), np.random.randint(0, 2**50, 2 * BANKS)
    pending[0, start] = 1
    for depth in range(moves):
        best, children, merits = 0.0, [(0, 0, 0.0)], [0.0]  # the first items only give the types
        for state in range(len(pending)):
            sums, pattern, (before, bank, last) = pending[state], patterns[state], facts[state]
            hot = np.flatnonzero(sums >= last)
            for cell in hot:
                bonus, first, second, elsewhere = before * factors[cell, pattern[cell]], 0.0, 0.0, 0.0
                for other in near[cell]:
                    if other >= 0 and sums[other] < 0:
                        bonus *= factors[other, pattern[other] | marks[cell, other]] / factors[other, pattern[other]]
                    elif other >= 0:
                        onward = (sums[other] + sums[cell]) * factors[other, pattern[other] | marks[cell, other]]
                        first, second = max(first, onward), max(second, min(first, onward))
                for other in hot:
                    if other != cell and not marks[cell, other] and sums[other] >= sums[cell]:
                        elsewhere = max(elsewhere, sums[other] * factors[other, pattern[other]])
                if (bank + sums[cell]) * bonus > best:
                    best, scores[depth] = (bank + sums[cell]) * bonus, bank + sums[cell]
                    games[depth], games[depth, depth] = played[state], cell
                if first:
                    children.append((state, int(cell), bonus))
                    merits.append((max(first, elsewhere) + second / 2 + 1.5 * bank) * bonus)
                if elsewhere:
                    children.append((state, int(cell) + BANKS, bonus))
                    merits.append(1.5 * (elsewhere + bank + sums[cell]) * bonus)
        kept, seen = [], {-1}
        room = [width, width // 2]  # games with a sink soon end, so they must not crowd out the others
        for child in np.argsort(-np.array(merits))[:-1]:
            state, move, _ = children[child]
            kind = int(move >= BANKS or facts[state, 1] > 0)
            key = keys[state] + 3 * codes[move] + 7 * codes[played[state, depth - 1]]  # the cells and the last two
            if room[kind] and key not in seen:
                room[kind] -= 1
                seen.add(key)
                kept.append(child)
        parents = np.zeros(len(kept), np.int64)
        for state, child in enumerate(kept):
            parents[state] = children[child][0]
        keys, pending, patterns = keys[parents], pending[parents], patterns[parents]
        played, facts = played[parents], facts[parents]
        for state, child in enumerate(kept):
            _, move, bonus = children[child]
            cell = move % BANKS
            keys[state] += codes[move]
            weight, pending[state, cell], played[state, depth] = pending[state, cell], -np.inf, cell
            facts[state] = bonus, facts[state, 1] + weight * (move >= BANKS), weight
            for other in near[cell]:
                if other >= 0:
                    patterns[state, other] |= marks[cell, other]
                    pending[state, other] += weight * (move < BANKS)
    return scores, games


class Terms(NamedTuple):
    """Logarithms that are linear in the unknowns: of games' values, or of the costs of states."""

    slopes: Array
    offsets: Array

    def at(self, unknowns: Array) -> Array:
        return np.asarray(self.slopes @ unknowns + self.offsets)


def joined(parts: list[Terms]) -> Terms:
    return Terms(*map(np.concatenate, zip(*parts, strict=True)))


class Collector(SampleJob):
    """Keeps some states of each wide layer, with the number of states that each stands for."""

    def collect(self) -> list[tuple[Array, float]]:
        self._found: list[tuple[Array, float]] = []
        for _ in self.run():
            pass
        return self._found

    def _thin(self, weights: Array, width: float) -> Array:
        picked = self._sweep.moves(self._random.choice(len(weights), 40, p=weights / weights.sum())) % BANKS
        self._found += [(moves, weights.sum() / len(picked)) for moves in picked if len(moves) > max(LAGS)]
        return super()._thin(weights, width)


class Fit:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.board = problem, (board := problem.board)
        places = [(min(corner, FARTHEST), min(rim, FARTHEST)) for corner, rim in terms.distances(board)]
        self.places = sorted(set(places))
        self.classes = np.eye(len(self.places))[[self.places.index(place) for place in places]]
        self.near, self.marks = np.full((board.size, 8), -1), np.zeros((board.size, board.size), np.uint8)
        self.gains = np.zeros((board.size, 256, SUPPORTS))  # by cell and pattern of neighbours: those that it earns
        for cell, around in enumerate(board.adjacency):
            self.near[cell, : len(around)], self.marks[list(around), cell] = around, 1 << np.arange(len(around))
            for pattern in range(256):
                present = [other for bit, other in enumerate(around) if pattern >> bit & 1]
                self.gains[cell, pattern, min(terms.support(board, present, True), SUPPORTS - 1) :] = 1
        self.starts, bonus = self.classes.argmax(axis=0), tuning.blank_tables(problem)[0].bonus
        factors = np.log(np.array(bonus.factors(board), float)[self.starts, :SUPPORTS])
        sigmas = np.array(bonus.start_factors(board))[self.starts] / START_UNIT
        self.unknowns = np.array([*-np.diff(factors, append=0).ravel(), *np.log([*sigmas, tuning.GROWTH])])
        self.games: list[Terms] = []

    def slopes(self, cells: Array, among: Array, starts: Array) -> Array:
        """Of log(bonus * start factor / growth ** moves), for these cells with their supports among those."""
        patterns = np.isin(np.arange(self.board.size), among) @ self.marks.astype(int)
        return np.array([*(self.classes[cells].T @ self.gains[cells, patterns[cells]]).ravel(), *starts, -len(cells)])

    def hunt(self, width: int) -> None:
        steps = self.classes @ self.unknowns[: -len(self.places) - 1].reshape(-1, SUPPORTS)
        factors = np.exp(np.einsum("cps,cs->cp", self.gains, steps))
        for start in self.starts:
            scores, games = best_games(self.near, self.marks, factors, start, self.board.size * 3 // 4, width)
            found = np.flatnonzero(scores)[len(tuning.UNEVEN) :]
            cells = [games[last, : last + 1] for last in found]
            slopes = np.array([self.slopes(each, each, self.classes[start]) for each in cells])
            self.games.append(Terms(slopes, np.log(scores[found])))

    def level(self) -> float:
        return float(joined(self.games).at(self.unknowns).max())

    def table(self) -> Table:
        steps, sigmas = np.split(self.unknowns[:-1], [-len(self.places)])
        factors = np.exp(steps.reshape(-1, SUPPORTS)[:, ::-1].cumsum(axis=1)[:, ::-1])
        rows = [[k for k, place in enumerate(self.places) if place[0] == far] for far in range(self.places[-1][0] + 1)]
        bonus = Bonus(
            fitted=tuple(tuple(tuple(round(1000 * factor) for factor in factors[k]) for k in row) for row in rows),
            starts=tuple(tuple(int(START_UNIT * np.exp(sigmas[k]) + 0.01) for k in row) for row in rows),
        )
        levels = np.exp(self.level() + self.unknowns[-1] * np.arange(1, self.board.size + 1))
        return Table(bonus=bonus, one_sink=False).extended((int(ENTRY_UNIT * level) for level in levels), self.board)

    def costs(self, question: Question, seed: int) -> Terms:
        """A board state's cost is taken at a level of 1. A table state's does not depend on the level."""
        states = Collector(Task(self.problem, Sample(sample=question, width=5000), seed)).collect()
        slopes = np.zeros((len(states), len(self.unknowns)))
        for row, (moves, _) in zip(slopes, states, strict=True):
            for lag in LAGS:
                left, start = np.setdiff1d(np.arange(self.board.size), moves[:-lag]), self.classes[moves[-lag]]
                if question.form:
                    row -= BOARD_POWER / len(LAGS) * self.slopes(left, left, start)
                else:
                    row += TABLE_POWER / len(LAGS) * self.slopes(moves[:-lag], moves, self.classes[moves[0]] - start)
        scale = -BOARD_POWER * self.level() if question.form else np.log(TABLE_WEIGHT)
        return Terms(slopes, np.log([count for _, count in states]) + scale - slopes @ self.unknowns)

    def step(self, board: Terms, tables: Terms) -> None:
        """Lowers the cost of both, with the level as high as the games met so far demand."""
        games, units = joined(self.games), np.array([0.3] * (len(self.unknowns) - 1) + [0.02])
        games = Terms(*(field[games.at(self.unknowns) > self.level() - 0.12] for field in games))
        softening = logsumexp(SHARPNESS * games.at(self.unknowns)) / SHARPNESS - self.level()

        def cost(step: Array) -> tuple[float, Array]:
            values, on_board, in_tables = (each.at(self.unknowns + units * step) for each in (games, board, tables))
            level = logsumexp(SHARPNESS * values) / SHARPNESS - softening
            parts = [logsumexp(on_board) + BOARD_POWER * level, logsumexp(in_tables)]
            of_board = softmax(on_board) @ board.slopes + BOARD_POWER * softmax(SHARPNESS * values) @ games.slopes
            slope = softmax(parts) @ np.array([of_board, softmax(in_tables) @ tables.slopes])
            return logsumexp(parts) + CAUTION * step @ step, units * slope + 2 * CAUTION * step

        highest = np.array([*MOST_GAINS * len(self.places), *[0.4] * len(self.places), 1])
        limits = list(zip(-self.unknowns / units, (highest - self.unknowns) / units, strict=True))
        self.unknowns += units * minimize(cost, 0 * units, jac=True, bounds=limits, options={"maxiter": 100}).x


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("board", help="a square with king's neighbours")
    parser.add_argument("--rounds", type=int, default=12)
    options = parser.parse_args()
    fit = Fit(problem := Problem.parse("sums", options.board))
    record, moves = shipped.entry(problem), problem.board.size * 2 // 3
    assert record is not None
    boards, tables = list[Terms](), list[Terms]()
    fit.hunt(3000)
    for seed in range(options.rounds):
        table = fit.table()
        boards.append(fit.costs(Question(tables=(table,), form="sums", threshold=record.game.score), seed))
        tables.append(fit.costs(Question(tables=(table.head(moves),), first=moves), seed))
        on_board = np.exp(boards[-1].at(fit.unknowns) + BOARD_POWER * fit.level()).sum()
        print(f"sampled: board {on_board:.2g}, tables {np.exp(tables[-1].at(fit.unknowns)).sum():.2g}", flush=True)
        for _ in range(3):
            fit.step(joined(boards[-4:]), joined(tables[-4:]))
            fit.hunt(600)
    fit.hunt(6000)
    print(repr(fit.table().bonus), f"level {np.exp(fit.level()):.4f}, growth {np.exp(fit.unknowns[-1]):.4f}")


if __name__ == "__main__":
    main()
