"""A proof as one file: its claim, its best game, and every job that the claim rests on."""

import json
from typing import Annotated, Literal

from pydantic import BaseModel, Field, ValidationError

from gridhunt_plans.minimax.proof import evidence_of
from gridhunt_plans.protocol import Evidence, FlawedProof
from gridhunt_plans.registry import checker_for, family_of
from gridhunt_plans.request import naming
from gridhunt_puzzles.digits import text_or_none, to_text
from gridhunt_puzzles.errors import IllegalGame, InputError
from gridhunt_puzzles.moves import WrittenMove
from gridhunt_puzzles.referee import Game, Problem
from gridhunt_puzzles.scores import Score
from gridhunt_puzzles.validation import first_complaint

MAX_MANIFEST_BYTES = 256 * 2**20
_UNAUDITED = {"rules", "gridhunt", "commit", "proved_at"}


class Manifest(BaseModel):
    format: Literal["gridhunt-proof"] = "gridhunt-proof"
    format_version: Literal[1] = 1
    puzzle: str
    rules: str = ""
    board: str
    neighbours: str | None
    proof_version: str
    gridhunt: str = ""
    commit: str | None = None
    proved_at: str = ""
    bound: Score
    score: Score | None
    order: Annotated[list[WrittenMove], Field(fail_fast=True)] | None
    goals: Annotated[list[Evidence], Field(fail_fast=True)]

    @classmethod
    def read(cls, data: bytes | str) -> "Manifest":
        try:
            return cls.model_validate_json(data.removeprefix(b"\xef\xbb\xbf") if isinstance(data, bytes) else data)
        except ValidationError as error:
            raise InputError(f"this is not a proof's manifest: {first_complaint(error.errors())}") from None

    @classmethod
    def of(cls, problem: Problem, bound: int, game: Game | None, goals: list[Evidence], at: str) -> "Manifest":
        """The goals are not read, since their jobs may be millions."""
        terms = {"rules": problem.rules.summary, "proof_version": checker_for(problem).version, "proved_at": at}
        claim = {"bound": bound, "score": game and game.score, "order": game and game.moves, "goals": []}
        return cls.model_validate(naming(problem) | terms | claim).model_copy(update={"goals": goals})

    @classmethod
    def of_solved(cls, game: Game, solved_at: str | None = None) -> "Manifest":
        """For a game for two, from a line of best play. Raises FlawedProof."""
        return cls.of(game.problem, game.score, game, evidence_of(game), solved_at or "")

    @property
    def problem(self) -> Problem:
        return Problem.parse(self.puzzle, self.board, self.neighbours)

    @property
    def is_checkable(self) -> bool:
        """Whether this release knows its proof version."""
        return self.proof_version == checker_for(self.problem).version

    def same_proof(self, other: "Manifest") -> bool:
        """Whether an audit of one is an audit of the other. They are compared as text, in which `true` is not `1`."""
        mine, theirs = (each.model_dump(mode="json", exclude=_UNAUDITED) for each in (self, other))
        return json.dumps(mine, sort_keys=True) == json.dumps(theirs, sort_keys=True)

    def check(self) -> Game | None:
        """Everything in an audit but rerunning jobs. Returns the best game, or raises FlawedProof."""
        problem, bound = self.problem, self.bound
        checker = checker_for(problem)
        if not self.is_checkable:
            raise FlawedProof(f"it is of proof version {self.proof_version!r}, and this is {checker.version!r}")
        if len({goal.id for goal in self.goals}) < len(self.goals):
            raise FlawedProof("two of its goals have the same name")
        if any(goal.solver not in family_of(problem.rules).solvers for goal in self.goals):
            raise FlawedProof("one of its goals names an unknown solver")
        try:
            concluded = checker.conclude(problem, self.goals)
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            raise FlawedProof(f"a goal or job is malformed ({error!r:.200})") from None
        if concluded != bound:
            raise FlawedProof(f"its jobs give the bound {to_text(concluded)}, not {to_text(self.bound)}")
        game = self._best_game(problem, bound)
        if not problem.rules.has_records and not (game and list(self.goals) == evidence_of(game)):
            raise FlawedProof("its game is not the line that its jobs are about")
        return game

    def _best_game(self, problem: Problem, bound: int) -> Game | None:
        if self.order is None and self.score is None:
            return None
        try:
            game = problem.replay(problem.board.order_of(self.order or ()))
        except IllegalGame as error:
            raise FlawedProof(f"its best game is illegal: {error}") from None
        if game.score != self.score:
            raise FlawedProof(f"its best game scores {to_text(game.score)}, not {text_or_none(self.score)}")
        if problem.better(game.score, bound):
            raise FlawedProof(f"its best game beats its bound, {to_text(self.bound)}")
        return game
