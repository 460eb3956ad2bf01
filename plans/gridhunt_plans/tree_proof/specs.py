"""What the plans and the checker need to know about each exact solver."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle, product
from typing import Literal

from gridhunt_families.differences.bounds import is_product, upper_bound
from gridhunt_families.differences.paths import rings
from gridhunt_plans.protocol import Goal
from gridhunt_plans.search_args import SearchArgs
from gridhunt_plans.symmetry import symmetries
from gridhunt_plans.tree_proof.intervals import Key
from gridhunt_plans.warm_start import ONE_GAME
from gridhunt_puzzles.errors import InputError
from gridhunt_puzzles.plugins.adapters import PluginSolitaire
from gridhunt_puzzles.referee import Game, Problem

MAX_CELLS = 128
MAX_SUMS_AIM = 2**55  # so that a cell's neighbours add up within 64 bits

_MOST_RECORD_JOBS = 256
_ONE = 2**20  # in fixed point


@dataclass(frozen=True)
class TreeSpec:
    problem: Problem
    formula: Callable[[Problem], int | None]  # a bound that needs no search, if there is one
    stride: float | None  # the logarithm of a modest change in the score. None: one round, aimed at a game found first
    warm_up: float
    labels: Sequence[tuple[Key, str]] = ()  # for the dashboard's map: ascending keys, and what begins at each
    most_strides: float = math.inf  # between two aims, however cheap the rounds have been
    max_aim: float = math.inf
    order: Literal["middle", "start"] | None = None  # for `RoundArgs`

    @cached_property
    def first_bound(self) -> int | None:
        return self.formula(self.problem)

    def first_game(self, seed: int) -> Goal:
        """For a plan that cannot begin without a score to beat."""
        return Goal("game", str(self.problem.rules.engines.anneal), SearchArgs(seed=seed, effort=0.1 + self.warm_up))

    def record_goals(self, name: str, seed: int, best: Game, seconds: float) -> list[Goal]:
        """About this much record search: new games from the beam, if there is one, and changes to the best."""
        engines, count = self.problem.rules.engines, min(2 + int(seconds / 2), _MOST_RECORD_JOBS)
        kinds = [(engines.beam or engines.anneal, None), (engines.anneal, best.order)]
        return [
            Goal(f"{name}/record-{i}", str(solver), SearchArgs(seed=seed + i, start=start, effort=seconds / count))
            for i, (solver, start) in zip(range(count), cycle(kinds))
        ]

    def weaken(self, bound: int, strides: float) -> int:
        """A score that is about this far short of the bound, and at least 1."""
        assert self.stride
        factor = round(_ONE * math.exp(min(strides * self.stride, 600)))
        if self.problem.rules.maximise:
            return min(bound - 1, bound * _ONE // factor)
        return max(bound + 1, bound * factor // _ONE)

    def strides(self, score: int, other: int) -> float:
        assert self.stride
        return abs(math.log(max(score, 1)) - math.log(max(other, 1))) / self.stride


def spec_of(problem: Problem) -> TreeSpec:
    """Raises InputError for a board that is too large."""
    if (size := problem.board.size) > MAX_CELLS:
        name = problem.rules.name
        raise InputError(f"the board has {size:,} cells, and the limit for a proof of {name} is {MAX_CELLS}")
    return _SPECS[problem.rules.engines.exact](problem)


def _paths(problem: Problem) -> TreeSpec:
    """Chooses the order of the search. docs/differences.md says where each is quickest."""
    board = problem.board
    chords, degrees = len(board.edges) - board.size + 1, list(map(len, board.adjacency))
    if 3 * chords <= board.size:
        starts = [((cell,), board.moves_text([cell])) for cell in range(board.size)]
        return TreeSpec(problem, upper_bound, math.inf, ONE_GAME, starts, order="start")
    group = symmetries(board) if board.lattice else [range(board.size)]  # a graph's can take seconds to find
    firsts = sorted({min(images) for images in zip(*group, strict=True)})
    labels: list[tuple[Key, str]] = [((0, cell), board.moves_text([cell])) for cell in firsts]
    labels += [((empty,), f"{empty} empty") for empty in range(1, 4)]
    stride = 0.5 if is_product(problem) else 0.5 / chords
    if 2 * degrees.count(max(degrees)) >= board.size and rings(board):
        return TreeSpec(problem, upper_bound, stride, ONE_GAME, labels, order="middle")
    warm_up = ONE_GAME if chords < 40 or board.size <= 16 else min(10.0, max(0.3, 2 ** ((board.size - 72) / 10)))
    return TreeSpec(problem, upper_bound, stride, warm_up, labels)


def _minimising(problem: Problem) -> TreeSpec:
    labels = [(key, "edges " + "".join(map(str, key))) for key in product((0, 1), repeat=3)]
    warm_up = ONE_GAME if problem.board.size <= 25 else problem.board.size / 20
    return TreeSpec(problem, clique_bound, 0.05, warm_up, labels, most_strides=2.5, max_aim=MAX_SUMS_AIM)


def _general(problem: Problem) -> TreeSpec:
    """A plug-in's scores may have any sign or scale, so it gets one round."""
    board = problem.board
    labels = [((cell,), board.moves_text([cell])) for cell in range(board.size)]
    return TreeSpec(problem, _plugins_bound, None, ONE_GAME if board.size <= 12 else min(board.size / 20, 3.0), labels)


def _plugins_bound(problem: Problem) -> int | None:
    rules = problem.rules_as(PluginSolitaire)
    return rules.bound(rules.stepper.start(problem.board))


_SPECS = {"paths.exact": _paths, "sums.min": _minimising, "general.exact": _general}


def clique_bound(problem: Problem) -> int:
    """Cells that all touch hold at least 1, 1, 2, 4, ... in the order that they are filled. They are found greedily."""
    around = list(map(set, problem.board.adjacency))
    largest = 2
    for candidates in around:
        size = 1
        while candidates:
            candidates = candidates & around[max(sorted(candidates), key=lambda cell: len(around[cell]))]
            size += 1
        largest = max(largest, size)
    return 1 << (largest - 2)
