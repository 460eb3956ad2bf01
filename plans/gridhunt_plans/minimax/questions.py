"""A game is solved by asking, again and again, whether a position's value is at least some aim.

The plan and its jobs share these two records, and pass them as JSON. Their scores stay below 2^53, and so are numbers.
"""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field

from pydantic import BaseModel

from gridhunt_plans.symmetry import kept_symmetries
from gridhunt_puzzles.boards import Order
from gridhunt_puzzles.game_rules import FIRST, GameRules, Position
from gridhunt_puzzles.referee import Problem

Moves = list[int]


@dataclass
class Question:
    """Whether a position's value is at least `aim`, with what the turns tried so far have shown."""

    aim: int
    mover: int
    untried: list[Moves]  # the most promising first; a turn is a cell and any fills that it names, or a pair
    tried: int = 0
    bound: int | None = None  # the mover's best among those. Once it is the answer, it bounds the value on its side
    best: Moves = field(default_factory=list)  # the turn that gave it

    @property
    def succeeded(self) -> bool:
        """Whether some turn gets the mover their side of the aim, so that the others do not matter."""
        return self.bound is not None and (self.bound >= self.aim) == (self.mover == FIRST)

    def learn(self, turn: Moves, bound: int) -> None:
        """Takes in the answer to the same question, asked after this turn."""
        self.tried += 1
        if self.bound is None or (bound > self.bound if self.mover == FIRST else bound < self.bound):
            self.bound, self.best = bound, turn


@dataclass
class Line:
    """Best play so far. Every turn past the user's opening keeps the value, which lies from `low` to `high`."""

    order: Moves
    low: int | None = None
    high: int | None = None
    best: Moves = field(default_factory=list)  # a turn that is sure of the mover's own bound, if one is known

    @classmethod
    def opening(cls, rules: GameRules, order: Order) -> "Line":
        return cls(list(order), rules.most_lead and -rules.most_lead, rules.most_lead)

    @property
    def value(self) -> int | None:
        return self.low if self.low == self.high else None

    def next_aim(self, mover: int) -> int:
        """Strides out until the value is bracketed, bisects, and then asks for a turn that keeps the value."""
        if self.value is not None:
            return self.value if mover == FIRST else self.value + 1
        if self.low is None:
            return 1 if self.high is None else self.high - abs(self.high) // 2
        if self.high is None:
            return self.low + 1 + abs(self.low) // 2
        return (self.low + self.high) // 2 + 1

    def learn(self, answered: Question) -> None:
        assert answered.bound is not None
        if answered.bound >= answered.aim:
            self.low = answered.bound
        else:
            self.high = answered.bound
        if answered.succeeded:
            self.best = answered.best
        if self.value is not None and self.best:
            self.order, self.best = self.order + self.best, []


class SolveArgs(BaseModel):
    """Follow a line of best play or, with none, work on one question: is the value after `order` at least `aim`?"""

    position: str | None = None  # drawn; the moves follow it
    effort: float
    line: Line | None = None
    order: Moves = []
    aim: int = 0


class Progress(BaseModel):
    question: Question | None  # answered or not; None if a line stopped between two questions
    line: Line | None = None


class ChooseArgs(BaseModel):
    """Think about the turn after these moves, for as long as the solver is stepped."""

    order: Moves
    seed: int


class Advice(BaseModel):
    turn: Moves  # the best so far
    prospects: float  # the mover's, from 0 for a sure loss to 1 for a sure win
    value: int | None  # if the position was solved


def distinct(problem: Problem, before: Position, successors: Iterable[Position]) -> Iterator[Position]:
    """Leaves out each successor that a symmetry of `before` makes from an earlier one."""
    key = before.key
    keeping = [image for image in kept_symmetries(problem) if before.key_through(image) == key]
    seen: set[Hashable] = set()
    for position in successors:
        if position.key not in seen:
            seen.update(map(position.key_through, keeping))
            yield position
