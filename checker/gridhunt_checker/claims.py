"""What is claimed, and what a family of puzzles must supply for its claims to be checked."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

from gridhunt_checker import boards
from gridhunt_checker.errors import Unusable, require


@dataclass(frozen=True)
class Claim:
    """This game has this score, and no game beats the bound. For a game for two, both are the value under best play."""

    puzzle: str
    board_name: str
    neighbours: str | None
    score: str
    bound: str  # empty if the claim is only that the game has its score
    moves: list[list[int]]

    @classmethod
    def read(cls, fields: Any) -> "Claim":
        """From claim.json. A proof's manifest and `gridhunt best --json` have the same fields."""
        match fields:
            case {"puzzle": str(puzzle), "board": str(board), "neighbours": str() | None as neighbours,
                  "score": str(score), "bound": str() | None as bound, "order": list(moves)}:  # fmt: skip
                if all(re.fullmatch("-?[0-9]+|[A-Za-z]+", text) for text in (score, bound or score)):
                    return cls(puzzle, board, neighbours, score, bound or "", moves)
        raise Unusable("a claim needs a puzzle, a board, its neighbours, a score, a bound and an order")

    @cached_property
    def board(self) -> boards.Board:
        return boards.build(self.board_name, self.neighbours)

    @cached_property
    def cells(self) -> list[int]:
        """The moves by their place in the board's cells."""
        index = {cell: i for i, cell in enumerate(self.board.cells)}
        cells = [index.get((row, column), -1) for row, column in self.moves]
        require(-1 not in cells, "the game leaves the board")
        return cells

    @cached_property
    def order(self) -> list[int]:
        require(len(set(self.cells)) == len(self.cells), "the game fills a cell twice")
        return self.cells


Cut = tuple[int, int, int]  # a depth, and the keys from the first number and below the second
KEY_END = 2**127


def parts(depth: int, marks: Iterable[int]) -> list[Cut]:
    """Adjoining ranges that hold every key exactly once, whatever the marks are."""
    ends = sorted({0, KEY_END, *(mark for mark in marks if 0 < mark < KEY_END)})
    return [(depth, low, high) for low, high in pairwise(ends)]


@dataclass(frozen=True)
class Task:
    """One run of a C++ program. It reads the input, then the cuts of its scope and the bytes that it may use.

    It prints one line:
        holds STATES          the claim is true within its scope
        refuted CELL ...      it is not, by this game if there is one
        split DEPTH KEY ...   the scope is too large, and should be cut at these keys
    """

    stage: str  # tasks are reported by stage, such as "tables"
    claim: str  # in words
    program: str  # the name of its source, without .cpp
    input: str
    cuts: tuple[Cut, ...] = ()
    weight: float = 1  # a guess at its cost beside the stage's other tasks, for reports alone


@dataclass(frozen=True)
class Played:
    score: str
    values: Mapping[int, object]  # what stands in each filled cell


Replay = Callable[[Claim], Played]


def bounded(claim: Claim, better: str = "more") -> str:
    optimal = ", so it is optimal" if claim.score == claim.bound else ""
    return f"The game below scores {claim.score}. No game scores {better} than {claim.bound}{optimal}."


@dataclass(frozen=True)
class Family:
    """How the claims about some puzzles are checked. Its functions raise Refuted or Unusable."""

    puzzles: Sequence[str]
    replay: Replay
    # Given the certificate's JSON, it makes any quick check itself, and returns the rest.
    tasks: Callable[[Claim, Any], list[Task]]
    wording: Callable[[Claim], str] = bounded
    minimises: bool = False
