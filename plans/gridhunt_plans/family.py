"""A family is a set of puzzles that share their solvers and plans. The core knows a puzzle only through its family."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from gridhunt_plans.protocol import Checker, ExactPlan, Json, Listing
from gridhunt_plans.request import SearchRequest
from gridhunt_puzzles.referee import Game, Problem
from gridhunt_puzzles.rules import Rules

# Where a job of a record search starts: from the `whole` space, the search's `best` game, a `member` of the population,
# a member with `mates`, a beam's `fresh` game, the `next` prefix in turn, or a `leader` among the prefixes.
Origin = Literal["whole", "best", "member", "mates", "fresh", "next", "leader"]
Step = tuple[str, Origin]  # one job in the cycle that a record search repeats, with its solver


@dataclass(frozen=True, kw_only=True)
class Family(ABC):
    """Every command registers every family, so its methods import their plans only when they are called."""

    puzzles: Sequence[Rules]
    solvers: Mapping[str, str]  # "module:Class" by the name that jobs use. A message can make a worker load no other
    exact: str  # the solver of its proofs
    oeis_facts: Path | None = None  # JSON: definitions, credit, known terms and conjectures

    @abstractmethod
    def checker(self) -> Checker: ...

    def certificate(self, game: Game, bound: str, manifest: Json) -> Mapping[str, Json]:
        """What the independent checker needs besides the manifest of the bound."""
        return {}


@dataclass(frozen=True, kw_only=True)
class SolitaireFamily(Family):
    anneal: str  # the solver that improves a game
    beam: str  # the solver that builds one
    last_effort: float = 4.0  # the most that a record job is given, on a small board

    def cycle(self, request: SearchRequest) -> Sequence[Step]:
        """The jobs of a record search, unless the user chooses one method. This one is mostly annealing."""
        anneal, beam = self.anneal, self.beam
        return [
            *((anneal, "whole"), (anneal, "whole"), (anneal, "best"), (anneal, "whole"), (beam, "whole")),
            *((anneal, "whole"), (anneal, "next"), (anneal, "whole"), (anneal, "leader")),
        ]

    def beam_cycle(self) -> Sequence[Step]:
        """For boards on which a beam does better than annealing from nothing."""
        anneal, beam = self.anneal, self.beam
        return [
            *((beam, "whole"), (beam, "whole"), (anneal, "best"), (anneal, "fresh"), (beam, "member")),
            *((anneal, "member"), (beam, "whole"), (anneal, "fresh"), (beam, "next"), (anneal, "member")),
            *((anneal, "whole"), (anneal, "fresh"), (beam, "leader"), (anneal, "member")),
        ]

    @abstractmethod
    def proof(self, request: SearchRequest) -> ExactPlan: ...

    @abstractmethod
    def estimate(self, request: SearchRequest) -> ExactPlan:
        """What `proof` would cost."""

    @abstractmethod
    def listing(self, problem: Problem, memo: Json, optimum: int) -> Listing:
        """The search for every best game, given the finished proof's memo."""
