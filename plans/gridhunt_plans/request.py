"""A request for a search, and the policy for each kind of request."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from gridhunt_plans.options import Cells, Count, Flag, Form, Moves, SearchOptions
from gridhunt_puzzles.boards import MAX_SPEC_LENGTH, Order, check_neighbours
from gridhunt_puzzles.boards.ranges import MAX_BOARDS
from gridhunt_puzzles.digits import to_text
from gridhunt_puzzles.errors import GridhuntError, IllegalGame, InputError
from gridhunt_puzzles.game_rules import start_of
from gridhunt_puzzles.referee import Game, Problem, rules_of

ANY_PROBLEM: dict[str, Any] = {"puzzle": "sums", "board": "1", "neighbours": None}

Name = Annotated[str, Field(max_length=200)]
Spec = Annotated[
    str,
    Field(max_length=MAX_SPEC_LENGTH),
    BeforeValidator(lambda side: to_text(side) if type(side) is int else side, json_schema_input_type=str | int),
]


@dataclass(frozen=True)
class Policy:
    """All that the scheduler needs to know about a kind of request."""

    options: str = ""  # those that its command and its Python call offer, beside time, cold and priority
    takes_prefix: bool = False
    takes_start: bool = False
    uses_best_game: bool = True  # it may start from a known game, and its jobs hear the best score
    ends_when_optimal: bool = True  # once its game meets a bound that was proved before
    resumed_by_repeating: bool = False  # Ctrl-C pauses it, and the same request goes on from there
    runs_proof_jobs: bool = False  # whose args and scopes depend on the proof version
    stores_proof: bool = False  # its plan's bound is kept, with a manifest


POLICIES = {
    "search": Policy("method target seed start prefix memory", takes_prefix=True, takes_start=True),
    "prove": Policy(
        "memory warm_start all_optima seed",
        takes_start=True,
        resumed_by_repeating=True,
        runs_proof_jobs=True,
        stores_proof=True,
    ),
    "estimate": Policy(ends_when_optimal=False, resumed_by_repeating=True),
    "solve": Policy(takes_prefix=True, resumed_by_repeating=True),
    "audit": Policy(uses_best_game=False, ends_when_optimal=False, runs_proof_jobs=True),
}


class Named(Form):
    """Names a problem. The board is never a file's name: a shape or a graph is written inline."""

    puzzle: Name
    board: Spec
    neighbours: Name | None = None

    @property
    def problem(self) -> Problem:
        return Problem.parse(self.puzzle, self.board, self.neighbours)


def naming(problem: Problem) -> dict[str, Any]:
    """The fields of `Named`."""
    return {"puzzle": problem.rules.name, "board": problem.board.spec, "neighbours": problem.board.neighbours}


@contextmanager
def _fault_of(field: str) -> Iterator[None]:
    try:
        yield
    except GridhuntError as error:
        error.about(field=field)
        raise


def _read(problem: Problem, drawing: str) -> tuple[Problem, Order]:
    from gridhunt_puzzles.reading.positions import read_position  # slow to import, and seldom needed

    return read_position(problem, drawing)


class OpenBoards(Form):
    """The boards for a search to take in turn, as long as they are unproved."""

    puzzle: Annotated[str, Field(max_length=200)] | None = None  # null for every solitaire
    boards: Annotated[list[str], Field(max_length=MAX_BOARDS)] = Field(default=[])
    neighbours: Annotated[str, Field(max_length=200)] | None = None
    turn: Annotated[float, Field(gt=0, le=1e10)] = 60  # seconds


class SearchRequest(SearchOptions, Named):
    """What a user asked for. It is sent, stored with its search, and given to its plan, all in this one form."""

    kind: Literal["search", "prove", "estimate", "solve", "audit"] = "search"
    prefix: Annotated[Moves, Flag("--prefix", "MOVES", 'An opening to keep, as in "0,0 0,2 1,1".')] = Field(default=[])
    position: str | None = Field(default=None, exclude_if=lambda text: text is None)  # drawn; the prefix follows it
    start: Annotated[Cells | None, Flag("--from", "FILE", "A game to improve; - reads standard input.")] = None
    manifest: dict[str, Any] | None = None  # the proof to audit
    sample: Count | None = None  # how many of its jobs to rerun; null for all
    all_optima: Annotated[bool, Flag("--all-optima", None, "Count and list the best games, up to symmetry.")] = False
    batch: Name | None = None  # names the command that asked for several boards
    open: OpenBoards | None = None  # the search then sets its own puzzle and board, turn by turn
    adopt: bool = False  # store the proof if it passes, which needs all its jobs rerun

    @model_validator(mode="after")
    def _read_position(self) -> Self:
        """Keeps a drawing as one plain line or, in a game where it only shows an opening, as those moves."""
        if self.position is not None:
            if self.kind != "solve":
                raise InputError(f"a position can be given to solve, not to {self.kind}")
            problem, opening = _read(super().problem, self.position)
            self.position = start_of(problem.rules)
            self.prefix = [*(problem.board.cells[cell] for cell in opening), *self.prefix]
        return self

    @property
    def problem(self) -> Problem:
        return super().problem if self.position is None else _read(super().problem, self.position)[0]

    @property
    def policy(self) -> Policy:
        return POLICIES[self.kind]

    @property
    def opening(self) -> Order:
        """The prefix, which the referee has accepted."""
        try:
            self.problem.play(order := self.problem.board.order_of(self.prefix))
        except IllegalGame as error:
            raise InputError(f"the opening moves are illegal: {error}") from None
        return order

    @property
    def start_game(self) -> Game | None:
        if self.start is None:
            return None
        game = self.problem.replay(self.problem.board.order_of(self.start))
        if game.order[: len(self.prefix)] != self.opening:
            raise InputError("the game to improve does not begin with the prefix")
        return game

    def check(self) -> None:
        """Raises InputError if its fields do not go together."""
        if self.prefix and not self.policy.takes_prefix:
            raise InputError(f"a prefix can be given to search and solve, not to {self.kind}")
        if self.start is not None and not self.policy.takes_start:
            raise InputError(f"a game to improve can be given to search and prove, not to {self.kind}")
        if (self.kind == "audit") != (self.manifest is not None):
            raise InputError("an audit needs a manifest, and nothing else takes one")
        if self.open and (self.kind != "search" or self.cold or self.prefix or self.start or self.target):
            raise InputError("only a warm record search takes the open boards, with no prefix, game or target")
        if self.all_optima and self.kind != "prove":
            raise InputError("only a proof lists all the optima")
        if self.adopt and (self.kind != "audit" or self.sample is not None):
            raise InputError("a proof is adopted only by an audit of all its jobs")
        with _fault_of("puzzle"):
            rules_of(self.puzzle)
        with _fault_of("neighbours"):
            check_neighbours(self.neighbours)
        for field, replayed in (("board", "problem"), ("prefix", "opening"), ("start", "start_game")):
            with _fault_of(field):
                getattr(self, replayed)

    @property
    def is_warm(self) -> bool:
        """Whether it uses the games and bounds that are known already."""
        about_a_position = self.kind == "solve" and bool(self.prefix or self.position)
        return self.policy.uses_best_game and self.warm_start and not (self.cold or about_a_position)

    @property
    def identity(self) -> str | None:
        """Equal for two requests if the second should resume the first."""
        if not self.policy.resumed_by_repeating:
            return None
        drawn = (self.position,) if self.position else ()
        return (
            repr((self.kind, str(self.problem), self.opening, self.cold, self.warm_start, *drawn))
            + " all optima" * self.all_optima
        )

    @property
    def command(self) -> str:
        if self.open:
            return shlex.join(filter(None, ["gridhunt", "search", self.open.puzzle, "--open"]))
        problem, searching = self.problem, self.kind == "search"
        board = problem.board
        options = {
            "--neighbours": board.neighbours != problem.rules.default_neighbours and board.neighbours,
            "--estimate": self.kind == "estimate",
            "--all-optima": self.all_optima,
            "--method": self.method != "auto" and self.method,
            "--position": self.position,
            "--prefix" if searching else "--moves": board.moves_text(self.opening),
            "--from": self.start is not None and "FILE",
            "--target": self.target,
            "--time": self.time and f"{self.time:g}s",
            "--seed": searching and str(self.seed),
            "--no-warm-start": not self.warm_start,
            "--cold": self.cold and self.kind != "audit",
        }
        words = ["gridhunt", "prove" if self.kind == "estimate" else self.kind, self.puzzle, board.name]
        for flag, value in options.items():
            words += [flag, value] if value and isinstance(value, str) else [flag] * bool(value)
        return shlex.join(words)


def flags_of(kind: str) -> dict[str, Flag]:
    """The options that a command and its Python call offer, by their fields' names."""
    names = ["time", *POLICIES[kind].options.split(), "cold", "priority"]
    return {
        name: flag for name in names for flag in SearchRequest.model_fields[name].metadata if isinstance(flag, Flag)
    }
