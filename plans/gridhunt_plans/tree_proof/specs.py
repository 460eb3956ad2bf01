"""What the plans and the checker need to know about each exact solver."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from gridhunt_plans.family import SolitaireFamily
from gridhunt_plans.protocol import Goal, SearchArgs
from gridhunt_plans.tree_proof.intervals import Key
from gridhunt_puzzles.boards import Order
from gridhunt_puzzles.errors import InputError
from gridhunt_puzzles.referee import Game, Problem

MAX_CELLS = 128

_ONE = 2**20  # in fixed point


@dataclass(frozen=True)
class TreeSpec:
    problem: Problem
    family: SolitaireFamily
    formula: Callable[[Problem], int | None]  # a bound that needs no search, if there is one
    key_of: Callable[[Game], Key]
    stride: float | None  # the logarithm of a modest change in the score. None: one round, aimed at a game found first
    warm_up: float
    labels: Sequence[tuple[Key, str]] = ()  # for the dashboard's map: ascending keys, and what begins at each
    any_game: Order | None = None  # None for a puzzle whose proof finds a game first
    most_strides: float = math.inf  # between two aims, however cheap the rounds have been
    max_aim: float = math.inf
    order: Literal["middle", "start"] | None = None  # for `RoundArgs`

    @cached_property
    def first_bound(self) -> int | None:
        return self.formula(self.problem)

    def first_game(self, seed: int) -> Goal:
        """For a plan that cannot begin without a score to beat."""
        return Goal("game", self.family.anneal, SearchArgs(seed=seed, effort=0.1 + self.warm_up))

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
