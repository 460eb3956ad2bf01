"""What a coordinator and its workers say to each other, as validated JSON."""

from contextlib import suppress
from typing import Annotated, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from gridhunt_plans.protocol import Json
from gridhunt_puzzles.boards import MAX_CELLS
from gridhunt_puzzles.scores import Score

# Raise this whenever a message, or a solver's args or scopes, changes its meaning. It names the job queue.
PROTOCOL = 4
MAX_MESSAGE_BYTES = 4 * 2**20
MAX_HAND_BACKS = 4096

Name = Annotated[str, Field(max_length=200)]
Count = Annotated[int, Field(ge=0, lt=2**53)]
Seconds = Annotated[float, Field(ge=0, lt=1e9)]
Moves = Annotated[list[Count], Field(max_length=MAX_CELLS)]


class Message(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class Job(Message):
    """One attempt at a job. It holds all that the worker needs, the board's content too."""

    kind: Literal["job"] = "job"
    token: Name
    search: Name
    solver: Name
    puzzle: Name
    plugin: Name | None = None  # which a worker must have to get this job
    board: str
    neighbours: Name | None
    args: Json
    scope: Json = None
    memory: Count
    claim: Score | None = None
    to_beat: Score | None = None
    proof_version: Name | None = None  # which gives its args and scope their meaning
    avoid: list[Name] = []  # workers, installations or machines whose work it rechecks, and which must leave it
    game: Moves | None = None  # the search's best, from which to make jobs whose answer is known
    beat_every_step: bool = False  # keeps a search's counts exact, while there are few workers to hear


class Better(Message):
    kind: Literal["better"] = "better"
    search: Name
    score: Score


class Stop(Message):
    """Asks for this attempt's final report now."""

    kind: Literal["stop"] = "stop"
    token: Name


class Split(Message):
    """Asks these attempts to give work to idle workers, each by cutting what it has left into about so many parts."""

    kind: Literal["split"] = "split"
    tokens: list[Name]
    parts: Annotated[int, Field(ge=2, le=MAX_HAND_BACKS)]


class Refusal(Message):
    """Tells a worker why it gets no jobs. Its form is the same in every protocol."""

    kind: Literal["refusal"] = "refusal"
    worker: Name
    reason: Annotated[str, Field(max_length=1000)]
    seconds: Seconds = 0  # for which it should take no more


class Restart(Message):
    """Tells a worker that it is idle while jobs wait for it, so its link to the queue must be broken."""

    kind: Literal["restart"] = "restart"
    worker: Name


class Wanted(Message):
    """Says that a search needs this plug-in, so that a worker without it can say why it gets none of its jobs."""

    kind: Literal["wanted"] = "wanted"
    plugin: Name


class Sender(Message):
    """The part of a report that is the same in every protocol."""

    worker: Name
    protocol: Count = PROTOCOL


class Work(Sender):
    protocol: Annotated[int, Field(ge=PROTOCOL, le=PROTOCOL)] = PROTOCOL
    token: Name | None = None
    games: Annotated[list[Moves], Field(max_length=64)] = Field(default_factory=list)
    nodes: Count = 0
    seconds: Seconds = 0  # inside the solver's steps, compilation left out
    warning: Annotated[str, Field(max_length=2000)] = ""  # for the user


class Beat(Work):
    """Sent every second, busy or idle, and at once when a job starts or finds a better game."""

    kind: Literal["beat"] = "beat"
    steps: Count = 0
    progress: Annotated[float, Field(ge=0, le=1)] = 0
    compiling: bool = False
    to_beat: Score | None = None  # as the worker knows it, so that a lost Better is sent again
    leaving: bool = False
    dropped: Count = 0  # malformed messages that it got since its last beat
    plugins: Annotated[frozenset[Name], Field(max_length=1000)] = frozenset()


class HandBack(Message):
    scope: Json
    share: Annotated[float, Field(ge=0, le=1e100)]
    label: Name = ""


class Final(Work):
    """An attempt's one final report."""

    kind: Literal["final"] = "final"
    bound: Score | None = None
    settled: Json = None
    rest: Annotated[list[HandBack], Field(max_length=MAX_HAND_BACKS)] = Field(default_factory=list)
    data: Json = None
    error: Annotated[str, Field(max_length=2000)] | None = None
    blame: Literal["worker", "rules"] | None = None  # for the error: a known answer was wrong, or a plug-in is
    untouched: bool = False  # stopped before its first step
    successor: Name | None = None  # a new token, under which the worker is going on with the first part of `rest`


Control = Better | Stop | Split | Refusal | Restart | Wanted
Report = Beat | Final
Read = TypeVar("Read")

_TO_WORKER: TypeAdapter[Job | Control] = TypeAdapter(Annotated[Job | Control, Field(discriminator="kind")])
_TO_COORDINATOR: TypeAdapter[Report] = TypeAdapter(Annotated[Report, Field(discriminator="kind")])
_ANY_PROTOCOL = TypeAdapter(Sender)


def _read(adapter: TypeAdapter[Read], data: bytes | str) -> Read | None:
    with suppress(ValidationError):
        return adapter.validate_json(data) if len(data) <= MAX_MESSAGE_BYTES else None
    return None


def read_instruction(data: bytes | str) -> Job | Control | None:
    """None for a malformed message."""
    return _read(_TO_WORKER, data)


def read_report(data: bytes | str) -> Report | Sender | None:
    """A report; only its sender if that speaks another protocol; None for a malformed message."""
    report = _read(_TO_COORDINATOR, data) or _read(_ANY_PROTOCOL, data)
    return None if type(report) is Sender and report.protocol == PROTOCOL else report
