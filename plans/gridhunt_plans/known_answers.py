"""Jobs whose answer is known, which show whether a worker can be believed when it says "nothing better"."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import JsonValue
from pydantic_core import to_jsonable_python

from gridhunt_puzzles.boards import Order
from gridhunt_puzzles.digits import to_text
from gridhunt_puzzles.errors import IllegalGame
from gridhunt_puzzles.referee import Problem


@dataclass(frozen=True)
class KnownAnswer:
    """A quick job whose scope holds a game that the referee has scored, and which asks whether there is one so good.

    It assumes nothing that other jobs establish, and hands nothing back. It is run with no claim and no score to beat.
    """

    solver: str
    args: JsonValue
    scope: JsonValue
    score: int
    reports_game: bool

    @classmethod
    def of(cls, solver: str, args: object, scope: object, score: int, *, reports_game: bool = True) -> "KnownAnswer":
        return cls(solver, to_jsonable_python(args), to_jsonable_python(scope), score, reports_game)

    def mistake(self, problem: Problem, bound: int | None, games: Sequence[Order]) -> str | None:
        """What is wrong with an outcome, if no sound worker could have given it."""
        job = f"in a job of {self.solver} whose scope holds a game worth {to_text(self.score)}"
        if bound is None or problem.better(self.score, bound):
            return f"it {'settled nothing' if bound is None else f'claimed the bound {to_text(bound)}'} {job}"
        try:
            scores = [problem.replay(order).score for order in games]
        except IllegalGame as error:
            return f"it reported an illegal game {job}: {error}"
        if self.reports_game and all(problem.better(self.score, score) for score in scores):
            return f"it reported no game so good {job}"
        return None
