"""The JSON that commands print and routes return. Scores are decimal strings."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from gridhunt_puzzles.errors import InputError, printable
from gridhunt_puzzles.referee import Game, Problem

State = Literal["running", "paused", "done", "cancelled", "failed"]
Status = Literal["optimal", "best-known"]
LAST_TELLING_SHARE = 0.9  # a proof's last parts are those that were most underestimated, so no higher share is shown
MAX_LINE = 200
Line = Annotated[str, Field(max_length=MAX_LINE)]


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def instant(text: str) -> datetime | None:
    """None if it is no date, as an imported credit's may not be."""
    try:
        time = datetime.fromisoformat(text)
        return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        return None


def is_recent(time: str | None) -> bool:
    return time is not None and datetime.now(UTC) - datetime.fromisoformat(time) < timedelta(days=7)


class View(BaseModel):
    model_config = ConfigDict(defer_build=True)


class About(View):
    puzzle: str
    board: str  # a shape or a graph goes by a digest
    board_spec: str  # with the content of a shape or a graph
    neighbours: str | None

    @property
    def problem(self) -> Problem:
        return Problem.parse(self.puzzle, self.board_spec, self.neighbours)


def about(problem: Problem) -> dict[str, Any]:
    """The fields of `About`."""
    board = problem.board
    return {"puzzle": problem.rules.name, "board": board.name, "board_spec": board.spec, "neighbours": board.neighbours}


class Credit(View):
    """Where a game came from."""

    found_at: Line | None = None
    finder: Line | None = None
    origin: Annotated[str, Field(max_length=20_000)] | None = None  # the command that found it, or "submitted"
    search: Line | None = None
    job: int | None = None
    seed: int | None = None


def submitted_by(finder: str | None) -> Credit:
    if finder and (len(finder) > MAX_LINE or printable(finder) != finder):
        raise InputError(f"a finder's name must be one line of at most {MAX_LINE} printable characters")
    return Credit(found_at=now(), finder=finder or None, origin="submitted")


class Published(View):
    score: str
    source: str


class Checked(View):
    """How far a program that shares no code with gridhunt has confirmed a bound. See docs/proofs/checking.md."""

    level: Literal["confirmed", "partly", "gridhunt-only"]
    text: str
    repeated: float | None = None  # the share of a cluster's jobs that a second worker ran again


class Result(About, extra="allow"):
    """A best game, and what is proved about it. `score` is null if a search stopped before it had a game."""

    score: str | None
    status: Status
    bound: str | None
    gap: float | None = None  # the larger of the bound and the score over the smaller, less 1
    order: list[list[int]] | None
    grid: list[list[str | None]] | None
    nodes: int = 0
    seconds: float = 0
    seconds_to_best: float = 0
    worker_seconds: float = 0  # inside the solvers' steps, over all workers
    bound_from: About | None = None  # of a record whose bound was proved for another puzzle or board
    checked: Checked | None = None  # of a record with a bound
    published: Published | None = None
    credit: Credit | None = None
    warnings: list[str] = []  # such as a bound that was withdrawn
    position: str | None = Field(default=None, exclude_if=lambda text: text is None)  # drawn; the order follows it

    @property
    def problem(self) -> Problem:
        if self.position is None:
            return super().problem
        from gridhunt_puzzles.reading.positions import starting_at  # slow to import, and seldom needed

        return starting_at(super().problem, self.position)

    @property
    def game(self) -> Game | None:
        """Replayed."""
        problem = self.problem
        return None if self.order is None else problem.replay(problem.board.order_of(self.order))

    @property
    def is_proved(self) -> bool:
        return self.status == "optimal"

    @property
    def details(self) -> dict[str, Any]:
        """Its plan's own fields, such as an estimate's core_hours."""
        return self.model_extra or {}


class Improvement(About):
    score: str
    credit: Credit


class Change(Result):
    """A record that has improved, or got a tighter bound, since some time."""

    previous: str | None  # the best score before then
    improved: bool
    became_proved: bool


class Submission(Result):
    """A submitted game. `status` and `bound` say how it stands."""

    improved: bool  # better than every game known before
    previous: str | None  # the best score known before
    stored: list[About] = []  # the problems whose record it became
    finder_added: bool = False  # it is the stored record, which was submitted without a name


class Fault(View):
    """A bound that was withdrawn, or a worker that reported a false one."""

    kind: Literal["bound", "worker"]
    found_at: str
    text: str

    @property
    def is_recent(self) -> bool:
        return is_recent(self.found_at)


class JobCounts(View):
    waiting: int
    running: int
    done: int
    failed: int


class SearchFacts(View, json_schema_serialization_defaults_required=True):
    """What a search's row in the store and its view have in common."""

    id: str
    state: State = "running"
    reason: str | None = None  # why it stopped: finished, already known, optimal, target, time, or an error
    resumable: bool = True  # it still has its goals and jobs
    waiting_for: str | None = None  # if it is running and none of its jobs is
    warnings: list[str] = []
    beat_record: bool = False  # it found a game better than every one known
    previous_record: str | None = None  # the best score known until then
    equalled: Literal["record", "optimum"] | None = None  # by a game that it found itself
    repeats: bool = False  # an audit with no plan, which runs a cluster's ended proof again, each job on another worker
    created_at: str
    ended_at: str | None = None
    seconds: float = 0  # while workers were at it, compilation left out
    compiling: bool = False


class Search(SearchFacts, About):
    kind: str
    outcome: str = ""  # the state and the reason in a word or three, such as "proved" or "out of time"
    notice: str | None = None  # in the answer to a launch that met an unfinished search: what became of it
    batch: str | None = None  # shared by the searches of one command with several boards
    open: bool = False  # it takes the unproved boards in turn, and shows the present one
    records_set: int = 0  # by such a search, counting each turn once
    improved: list[About] = []  # the boards on which a search of the open boards set a record
    opening: str | None = None  # the moves that all its games begin with
    position: str | None = None  # drawn, if its games do not begin from the empty board
    cold: bool = False
    sample: int | None = None  # how many jobs an audit reruns, if not all
    command: str
    priority: int
    target: str | None
    time_limit: float | None
    stops_in: float | None = None  # seconds until its time limit, while it runs
    seconds_left: float | None  # a forecast of its work, if one can be made. A record search has only its time limit
    share_done: float | None  # estimated, and held at LAST_TELLING_SHARE until the end
    jobs: JobCounts
    result: Result | None


class Moment(View):
    seconds: float
    score: str | None
    bound: str | None


class Region(View):
    """The jobs that share a label, such as a prefix."""

    label: str
    waiting: int
    running: int
    done: int
    pruned: int  # exact jobs that finished and found no game, and jobs that became needless
    best: str | None


class TroubledJob(View):
    id: int
    label: str
    attempts: int
    set_aside: bool
    error: str


class SearchDetail(Search):
    timeline: list[Moment]
    regions: list[Region]
    troubled_jobs: list[TroubledJob]


class Worker(View):
    """One worker process, which runs one job at a time."""

    name: str
    state: Literal["idle", "busy", "compiling", "lost", "refused"]
    search: str | None
    nodes_per_second: float
    jobs_done: int
    seconds_since_seen: float
    note: str | None


class Loss(View):
    """A worker that went without saying so."""

    worker: str
    at: str
    cause: str


class Health(View):
    """The cluster's state in a word, and what to do about it."""

    level: Literal["good", "warning", "bad"]
    title: str
    advice: str
    stalled: bool = False  # running searches are held up


class Counters(View):
    """Totals since the scheduler started."""

    nodes: int = 0
    jobs_finished: int = 0
    jobs_failed: int = 0
    leases_expired: int = 0
    reports_rejected: int = 0  # by the referee, or for contradicting themselves
    reports_stale: int = 0  # late or repeated
    messages_malformed: int = 0
    job_seconds: float = 0
    job_seconds_buckets: list[int] = []  # how many jobs fell in each of JOB_SECONDS_LIMITS, then above them all


JOB_SECONDS_LIMITS = (0.1, 0.3, 1, 3, 10, 30, 100, 300)


class Live(View):
    """What a running scheduler knows and the store need not keep."""

    at: float  # Unix time
    serving: bool  # it runs detached searches too
    transport: Literal["local", "redis"]
    trouble: str | None  # why the transport is down
    queue_depth: int  # jobs sent and not yet started
    retries_queued: int = 0  # those of them that have failed before
    stall_seconds: float = 0  # for which jobs have waited beside idle workers that could run them
    missing_plugins: list[str] = []  # that a running search needs and no worker has
    counters: Counters
    workers: list[Worker]
    losses: list[Loss] = []  # the latest, newest first
