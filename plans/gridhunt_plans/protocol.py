"""The contract between the scheduler, which knows no puzzle, and the plans, solvers and checkers, which do.

A plan asks for goals. A goal's space is cut into parts, and a job runs a solver on one part. A job may hand back
smaller parts, which become jobs too. The goal closes when all its jobs have finished.

Each solver has one pydantic model each for its args, scope and data. They are stored and sent as `Json`, into which
the scheduler never looks, and are parsed once by whoever receives them. A score in them is a `Score`.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Generic, NamedTuple, Protocol, runtime_checkable

from pydantic import BaseModel, FailFast, GetPydanticSchema, JsonValue
from pydantic_core import to_jsonable_python
from typing_extensions import TypeVar

from gridhunt_puzzles.boards import Cell, Order
from gridhunt_puzzles.digits import to_text
from gridhunt_puzzles.errors import IllegalGame
from gridhunt_puzzles.referee import Game, Problem
from gridhunt_puzzles.scores import Score

Json = JsonValue
Payload = object  # on its way out: a solver's model, or anything else that pydantic can write as JSON

Args = TypeVar("Args", default=Any)
Scope = TypeVar("Scope", default=Any)

DEFAULT_MEMORY = 2 * 2**30
ONE_GAME = 1e-6  # a warm-up of one job, so that a proof that is stopped early has a game to report


def as_json(payload: Payload) -> Json:
    written: Json = to_jsonable_python(payload)
    return written


@dataclass(frozen=True)
class Part:
    """A piece of a goal's space."""

    scope: Payload = None  # means something to the solver and the checker alone
    share: float = 1.0  # its guessed size: a fraction of the goal, or for a hand-back, of the job that gave it
    label: str = ""  # its place on the dashboard's map, such as a prefix; a hand-back may inherit its job's


@dataclass(frozen=True)
class Goal:
    id: str  # never used twice in a search
    solver: str  # a name in the registry
    args: Payload  # shared by all the goal's jobs; an integer "seed" in it is kept with the records found
    parts: Sequence[Part] = (Part(),)
    exact: bool = False  # keep what each job settled, for the manifest
    independent_jobs: bool = False  # a job's bound holds for its scope by itself, and not only with the other jobs'
    reusable: bool = False  # its result depends on the board, solver and args alone, so a stored one will do
    weight: float = 0.0  # its guessed fraction of the whole search, credited as its jobs finish
    claim: int | None = None  # in an audit: passed on to its tasks


@dataclass(frozen=True)
class Task(Generic[Args, Scope]):
    """What a solver is built from."""

    problem: Problem
    args: Args
    scope: Scope = None  # type: ignore[assignment]
    memory: int = DEFAULT_MEMORY
    claim: int | None = None  # in an audit: the bound that the manifest gives for the goal. Prune with it


@dataclass(frozen=True)
class Outcome:
    """What a job has done. It is valid after any step, so a worker can stop and hand back what is left."""

    games: Sequence[Order] = ()  # best last; finished games of the task's problem, or the report is void
    nodes: int = 0
    bound: int | None = None  # nothing in `settled` is better than this. None if nothing was settled
    settled: Payload = None  # the scope that `bound` holds for: the task's own, less `rest`
    rest: Sequence[Part] = ()  # unfinished work. A job that ran to its budget hands back strictly smaller scopes
    data: Payload = None  # for the plan
    progress: float = 0.0  # a guess at the share of its scope that a running job has done, for the time left
    wants_split: bool = False  # call `split` now, though no worker may be idle
    warning: str = ""  # for the user, such as why the rules run slowly


@dataclass(frozen=True)
class Closed:
    """A goal's outcomes, merged."""

    best: Game | None = None  # replayed by the referee
    bound: int | None = None  # the loosest of the jobs' bounds
    nodes: int = 0
    seconds: float = 0.0  # of workers' time, compilation left out
    data: Sequence[Json] = ()  # each job's that is not None, in no fixed order


@dataclass(frozen=True)
class Situation:
    """What the scheduler knows when it consults a plan."""

    best: Game | None = None  # the search's best game, found or given
    open: frozenset[str] = frozenset()  # goals asked for and not yet closed
    slots: int = 1  # jobs that can run at once
    related: Iterable[Game] = ()  # in a warm search: records of other forms and boards, looked up only if read


@dataclass(frozen=True)
class Decision:
    memo: Payload  # all the plan's state; keep it small, since it is written with every decision
    goals: Sequence[Goal] = ()  # to open now
    drop: Sequence[str] = ()  # open goals that no longer matter; they never close
    weights: Mapping[str, float] = field(default_factory=dict)  # better guesses for goals that are open
    done: bool = False
    share: float | None = None  # of the whole search, in closed goals. None if the search has no end
    bound: int | None = None  # proved for the whole problem by closed goals, or by a formula
    evidence: Sequence[str] = ()  # the closed exact goals from which the checker can derive `bound`
    line: Order | None = None  # for a solved game: a whole game of best play, whose score is the value
    failure: str | None = None  # ends the search as failed
    details: Mapping[str, Json] = field(default_factory=dict)  # more fields for the result


class Plan(Protocol):
    """Built from a SearchRequest, which it refuses with InputError. Both building and deciding must be quick."""

    def decide(self, memo: Json, closed: Mapping[str, Closed], situation: Situation) -> Decision:
        """Called with no memo at first, then whenever goals close or the situation changes.

        `closed` holds the goals that closed since the memo was made, and may be empty.
        """


class ExactPlan(Plan, Protocol):
    warm_up: float  # the worker-seconds of record search that repay themselves


class SearchArgs(BaseModel):
    """What every solver of a record search is given."""

    prefix: Order = ()  # cells that every game begins with
    seed: int
    start: Order | None = None  # a finished game to improve
    effort: float  # counted work; 1.0 takes about a second
    mates: tuple[tuple[Cell, ...], ...] = ()  # games to take parts from, on this board or one like it
    shard: tuple[int, int] = (0, 1)  # a beam may take only this one of so many equal shares of the openings


class Listing(NamedTuple):
    """An exact search whose outcome holds every best game in its scope, up to symmetry."""

    solver: str
    args: Payload
    scope: Payload


class Solver(Protocol):
    """Built in a worker, from a Task whose args and scope have been parsed.

    Its class names their types as `args_type` and `scope_type`: a model, a union of models, or None.
    """

    def step(self, to_beat: int | None) -> bool:
        """Works for about 0.2 s, and returns whether there is more to do. `to_beat` is the search's best score."""

    def outcome(self) -> Outcome: ...


@runtime_checkable
class Splitting(Protocol):
    """A solver that can give part of its scope to idle workers. It is asked between steps, so its first are short."""

    def split(self, parts: int) -> Outcome | None:
        """The outcome of a job that ends here and hands back about this many parts, or None for not now.

        The solver then goes on as the job of the first part. Later outcomes are about that part alone, except that
        `nodes` goes on counting and `games` may be repeated.
        """


@dataclass(frozen=True)
class Settled:
    """One job of a proof: nothing in this scope is better than this bound."""

    scope: Json
    bound: Score
    nodes: int = 0


# A file's jobs are read as a list, up to the first fault. A search's own, which may be millions, stay in the store.
_AS_LIST = GetPydanticSchema(lambda _, schema_of: schema_of(Annotated[list[Settled], FailFast()]))


@dataclass(frozen=True)
class Evidence:
    """One goal of a proof, in memory and in its manifest."""

    id: str
    solver: str
    args: Json
    jobs: Annotated[Sequence[Settled], _AS_LIST]


@dataclass(frozen=True)
class KnownAnswer:
    """A quick job whose scope holds a game that the referee has scored, and which asks whether there is one so good.

    It assumes nothing that other jobs establish, and hands nothing back. It is run with no claim and no score to beat.
    It shows whether a worker can be believed when it says "nothing better".
    """

    solver: str
    args: Payload
    scope: Payload
    score: int
    reports_game: bool = True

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


class FlawedProof(Exception):
    """Why a proof does not hold."""


class Checker(Protocol):
    """The part of an audit that needs no search. Its input is a stranger's file."""

    version: str  # names the exact rules, splitting and symmetry

    def conclude(self, problem: Problem, evidence: Sequence[Evidence]) -> int:
        """The bound that follows if every job's claim is true. Raises FlawedProof.

        It checks that each goal's jobs cover its space, and that each goal assumes only what others establish.
        It accepts args and scopes that state a question, and nothing that could steer its search or spare any of it.
        """

    def known_answers(self, problem: Problem, solver: str, best: Game | None) -> list[KnownAnswer]:
        """Tests of a worker that is to run this solver: none, unless proofs rest on it. `best` may be a poor game."""
