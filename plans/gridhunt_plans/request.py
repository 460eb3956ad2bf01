"""The five kinds of request. Each is sent, stored with its search, and given to its plan, all in one form."""

import shlex
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal, Self, cast, get_args

from pydantic import BeforeValidator, Field, model_validator

from gridhunt_plans.options import Cells, Count, Flag, Form, Moves, SearchOptions
from gridhunt_puzzles.boards import MAX_SPEC_LENGTH, Order, check_neighbours
from gridhunt_puzzles.digits import to_text
from gridhunt_puzzles.errors import GridhuntError, IllegalGame, InputError, either, quoted
from gridhunt_puzzles.game_rules import start_of
from gridhunt_puzzles.referee import Game, Problem, rules_of
from gridhunt_puzzles.validation import naming_the_field

Name = Annotated[str, Field(max_length=200)]
Spec = Annotated[
    str,
    Field(max_length=MAX_SPEC_LENGTH),
    BeforeValidator(lambda side: to_text(side) if type(side) is int else side, json_schema_input_type=str | int),
]


@dataclass(frozen=True)
class Policy:
    """All that the scheduler needs to know about a kind of request."""

    uses_best_game: bool = True  # it may start from a known game, and its jobs hear the best score
    ends_when_optimal: bool = True  # once its game meets a bound that was proved before
    resumed_by_repeating: bool = False  # Ctrl-C pauses it, and the same request goes on from there
    runs_proof_jobs: bool = False  # whose args and scopes depend on the proof version
    stores_proof: bool = False  # its plan's bound is kept, with a manifest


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


def _read(problem: Problem, drawing: str) -> tuple[Problem, Order]:
    from gridhunt_puzzles.reading.positions import read_position  # slow to import, and seldom needed

    return read_position(problem, drawing)


class _Request(SearchOptions, Named):
    policy: ClassVar[Policy] = Policy()
    offered: ClassVar[tuple[str, ...]] = ()  # by its command and its Python call, beside time, cold and priority

    kind: str
    batch: Name | None = None  # names the command that asked for several boards

    @classmethod
    def flags(cls) -> dict[str, Flag]:
        """By their fields' names."""
        names = ("time", *cls.offered, "cold", "priority")
        return {name: flag for name in names for flag in cls.model_fields[name].metadata if isinstance(flag, Flag)}

    @property
    def opening(self) -> Order:
        """The moves that all its games begin with, which the referee has accepted."""
        try:
            if order := self.problem.board.order_of(getattr(self, "prefix", [])):
                self.problem.play(order)
        except IllegalGame as error:
            raise InputError(f"the opening moves are illegal: {error}") from None
        return order

    @property
    def start_game(self) -> Game | None:
        if (start := getattr(self, "start", None)) is None:
            return None
        game, opening = self.problem.replay(self.problem.board.order_of(start)), self.opening
        if game.order[: len(opening)] != opening:
            raise InputError("the game to improve does not begin with the prefix")
        return game

    @property
    def is_warm(self) -> bool:
        """Whether it uses the games and bounds that are known already."""
        return self.policy.uses_best_game and self.warm_start and not self.cold

    @property
    def identity(self) -> str | None:
        """Equal for two requests if the second should resume the first."""
        if not self.policy.resumed_by_repeating:
            return None
        drawn = filter(None, [getattr(self, "position", None)])
        terms = (self.kind, str(self.problem), self.opening, self.cold, self.warm_start, *drawn)
        return repr(terms) + " all optima" * getattr(self, "all_optima", False)

    def check(self) -> None:
        """Raises an error that names the field at fault, if the puzzle, the board or a move is not understood."""
        field = "puzzle"
        try:
            rules_of(self.puzzle)
            field = "neighbours"
            check_neighbours(self.neighbours)
            for field, replayed in (("board", "problem"), ("prefix", "opening"), ("start", "start_game")):  # noqa: B007
                getattr(self, replayed)
        except GridhuntError as error:
            raise error.about(field=field) from None

    @property
    def command(self) -> str:
        problem, board, searching = self.problem, self.problem.board, self.kind == "search"
        options = {
            "--neighbours": board.neighbours != problem.rules.default_neighbours and board.neighbours,
            "--estimate": self.kind == "estimate",
            "--all-optima": getattr(self, "all_optima", False),
            "--method": self.method != "auto" and self.method,
            "--position": start_of(problem.rules),
            "--prefix" if searching else "--moves": board.moves_text(self.opening),
            "--from": getattr(self, "start", None) is not None and "FILE",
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


class RecordRequest(_Request):
    offered = ("method", "target", "seed", "start", "prefix", "memory")

    kind: Literal["search"] = "search"
    start: Annotated[Cells | None, Flag("--from", "FILE", "A game to improve; - reads standard input.")] = None
    prefix: Annotated[Moves, Flag("--prefix", "MOVES", 'An opening to keep, as in "0,0 0,2 1,1".')] = Field(default=[])


class ProofRequest(_Request):
    policy = Policy(resumed_by_repeating=True, runs_proof_jobs=True, stores_proof=True)
    offered = ("memory", "warm_start", "all_optima", "seed")

    kind: Literal["prove"] = "prove"
    start: Cells | None = None
    all_optima: Annotated[bool, Flag("--all-optima", None, "Count and list the best games, up to symmetry.")] = False


class EstimateRequest(_Request):
    policy = Policy(ends_when_optimal=False, resumed_by_repeating=True)

    kind: Literal["estimate"] = "estimate"


class SolveRequest(_Request):
    policy = Policy(resumed_by_repeating=True)

    kind: Literal["solve"] = "solve"
    prefix: Moves = Field(default=[])
    position: str | None = Field(default=None, exclude_if=lambda text: text is None)  # drawn; the prefix follows it

    @model_validator(mode="after")
    def _read_position(self) -> Self:
        """Keeps a drawing as one plain line or, in a game where it only shows an opening, as those moves."""
        if self.position is not None:
            problem, opening = _read(super().problem, self.position)
            self.position = start_of(problem.rules)
            self.prefix = [*(problem.board.cells[cell] for cell in opening), *self.prefix]
        return self

    @property
    def problem(self) -> Problem:
        return super().problem if self.position is None else _read(super().problem, self.position)[0]

    @property
    def is_warm(self) -> bool:
        return super().is_warm and not (self.prefix or self.position)


class AuditRequest(_Request):
    policy = Policy(uses_best_game=False, ends_when_optimal=False, runs_proof_jobs=True)

    kind: Literal["audit"] = "audit"
    manifest: dict[str, Any] | None = None  # the proof, which the store keeps apart
    sample: Count | None = None  # how many of its jobs to rerun; null for all
    adopt: bool = False  # store the proof if it passes

    @model_validator(mode="after")
    def _adopted_whole(self) -> Self:
        if self.adopt and self.sample is not None:
            raise ValueError("a proof is adopted only by an audit of all its jobs")
        return self


_Any = RecordRequest | ProofRequest | EstimateRequest | SolveRequest | AuditRequest
KINDS: dict[str, type[_Any]] = {kind.model_fields["kind"].default: kind for kind in get_args(_Any)}
FIELDS = {name for kind in KINDS.values() for name in kind.model_fields}


def _of_its_kind(fields: Any) -> Any:
    """One form serves every kind over HTTP, so another kind's field may be there, if it is empty."""
    if not isinstance(fields, dict):
        return fields
    if (kind := KINDS.get(name := str(fields.get("kind", "search")))) is None:
        raise InputError(f"unknown kind {quoted(name)}: use {either(KINDS)}")
    foreign = FIELDS - kind.model_fields.keys()
    if stray := [field for field in sorted(foreign - {"sample"}) if fields.get(field) not in (None, False, "", [])]:
        raise InputError(f"{name} takes no {stray[0]}")
    return kind.model_validate({field: value for field, value in fields.items() if field not in foreign})


SearchRequest = Annotated[_Any, Field(discriminator="kind"), BeforeValidator(_of_its_kind)]


def request_of(**fields: Any) -> SearchRequest:
    """A record search, unless `kind` says otherwise. Raises InputError, which names the field at fault."""
    with naming_the_field():
        return cast(SearchRequest, _of_its_kind(fields))
