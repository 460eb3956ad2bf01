"""What the plans and the checker need to know about each exact solver."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle
from typing import Literal

from gridhunt_plans.family import SolitaireFamily
from gridhunt_plans.protocol import Goal
from gridhunt_plans.search_args import SearchArgs
from gridhunt_plans.tree_proof.intervals import Key
from gridhunt_puzzles.errors import InputError
from gridhunt_puzzles.referee import Game, Problem

MAX_CELLS = 128

_MOST_RECORD_JOBS = 256
_ONE = 2**20  # in fixed point


@dataclass(frozen=True)
class TreeSpec:
    problem: Problem
    family: SolitaireFamily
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
        return Goal("game", self.family.anneal, SearchArgs(seed=seed, effort=0.1 + self.warm_up))

    def record_goals(self, name: str, seed: int, best: Game, seconds: float) -> list[Goal]:
        """About this much record search: new games from the beam, and changes to the best."""
        count = min(2 + int(seconds / 2), _MOST_RECORD_JOBS)
        kinds = [(self.family.beam, None), (self.family.anneal, best.order)]
        return [
            Goal(f"{name}/record-{i}", solver, SearchArgs(seed=seed + i, start=start, effort=seconds / count))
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


def check_size(problem: Problem) -> None:
    """Raises InputError for a board that is too large."""
    if (size := problem.board.size) > MAX_CELLS:
        name = problem.rules.name
        raise InputError(f"the board has {size:,} cells, and the limit for a proof of {name} is {MAX_CELLS}")
