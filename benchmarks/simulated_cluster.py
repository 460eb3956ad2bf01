"""A cluster of any size on one core: the real scheduler, store and solvers, in simulated time.

Each step of a solver and each turn of the scheduler really runs, and takes its CPU time on the simulated clock.
Messages and commits are charged for. Compiling is not, and what a process caches is filled once for all the workers.
"""

import argparse
import heapq
import itertools
import shlex
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from benchmarks.harness import run_cold, verdict
from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.results.search_views import final_result, search_view
from gridhunt_coordinator.scheduler.loop import Scheduler
from gridhunt_coordinator.scheduler.workers import Settings
from gridhunt_coordinator.schemas.views import Result
from gridhunt_coordinator.store import mailbox, searches
from gridhunt_coordinator.store.connection import writing
from gridhunt_coordinator.store.home import Home
from gridhunt_coordinator.store.mailbox import Launch
from gridhunt_coordinator.transports import Arrival, Departure, Evict, Purge
from gridhunt_kernels.compiling import compile_clock
from gridhunt_plans.protocol import DEFAULT_MEMORY, Outcome, Solver
from gridhunt_plans.registry import solver_class
from gridhunt_plans.request import SearchRequest, request_of
from gridhunt_worker.attempt import Attempt
from gridhunt_worker.messages import Beat, Control, Final, Job, Report, Stop, read_report
from gridhunt_worker.names import installed_plugins, is_among
from gridhunt_worker.runner import BEAT_SECONDS, GLANCE_SECONDS

MESSAGE_SECONDS = 0.0005  # one way, on a local network
BYTES_PER_SECOND = 100e6
JOB_SECONDS = 0.0035  # Celery's own time for a task
COMMIT_SECONDS = 0.001  # before a turn's messages can leave


@dataclass(frozen=True)
class Run:
    """A finished search. Its times are simulated."""

    result: Result
    seconds: float
    jobs: int
    messages: int
    scheduler_seconds: float
    forecasts: list[tuple[float, float | None]]  # at each turn, the search's seconds and the seconds said to be left


class _Stopwatch:
    """This process's CPU time, less the share of it that went to compiling."""

    def __init__(self) -> None:
        self._began = (time.process_time(), time.monotonic(), compile_clock.seconds)

    def seconds(self) -> float:
        cpu, wall, compiled = self._began
        compiling = (compile_clock.seconds - compiled) / max(time.monotonic() - wall, 1e-9)
        return (time.process_time() - cpu) * max(0.0, 1 - compiling)


class SimulatedTransport:
    """Runs the workers while the scheduler waits for them. Jobs wait in one queue, as they do in Redis."""

    trouble: str | None = None

    def __init__(self, workers: int, *, checked: bool) -> None:
        """A checked cluster has its jobs rechecked and repeated, as one on Redis does."""
        self.name: Literal["local", "redis"] = "redis" if checked else "local"
        self.now = 0.0  # of the event that is being run, or of the start of the scheduler's turn
        self.messages = 0
        self.scheduler_seconds = 0.0
        self._events: list[tuple[float, int, Callable[[], None]]] = []
        self._serial = itertools.count()
        self._link_free = {"in": 0.0, "out": 0.0}
        self._arrivals: list[str] = []
        self._queue: dict[str, Job] = {}
        self._turn = _Stopwatch()
        self._workers = [_Worker(f"host{number // 4}-simulated-{number}", self) for number in range(workers)]
        self._idle = deque(self._workers)

    def clock(self) -> float:
        """The scheduler's."""
        return self.now + self._turn.seconds()

    def send(self, messages: Sequence[Departure]) -> None:
        for message in messages:
            if isinstance(message, Evict):
                raise RuntimeError(f"the scheduler gave up on {message.worker}")
            if isinstance(message, Purge):  # the stops that come with it have the same effect
                continue
            text = message.model_dump_json()
            self._post("out", self.clock() + COMMIT_SECONDS, text, partial(self._deliver, message))

    def receive(self, timeout: float) -> list[Arrival]:
        with self.pause(0.0):
            deadline = self.now + timeout
            while not self._arrivals and self.now < deadline:
                self._run_until(min(self._events[0][0], deadline))
        arrivals, self._arrivals = self._arrivals, []
        return [read_report(report) for report in arrivals]

    @contextmanager
    def pause(self, seconds: float) -> Iterator[None]:
        """Ends the scheduler's turn, and lets it sleep. The block takes no simulated time."""
        worked = self._turn.seconds()
        self.scheduler_seconds += worked
        self._run_until(self.now + worked + seconds)
        yield
        self._turn = _Stopwatch()

    def close(self) -> None:
        self._events.clear()

    def after(self, seconds: float, action: Callable[[], None]) -> None:
        self._at(self.now + seconds, action)

    def report(self, report: Report) -> None:
        text = report.model_dump_json()
        self._post("in", self.now, text, lambda: self._arrivals.append(text))

    def free(self, worker: "_Worker") -> None:
        self._idle.append(worker)
        self._hand_out()

    def _post(self, link: str, sent: float, text: str, arrive: Callable[[], None]) -> None:
        """All the messages in one direction share a link, and keep their order."""
        self.messages += 1
        self._link_free[link] = max(self._link_free[link], sent) + len(text) / BYTES_PER_SECOND
        self._at(self._link_free[link] + MESSAGE_SECONDS, arrive)

    def _at(self, moment: float, action: Callable[[], None]) -> None:
        heapq.heappush(self._events, (moment, next(self._serial), action))

    def _run_until(self, moment: float) -> None:
        while self._events[0][0] <= moment:
            self.now, _, action = heapq.heappop(self._events)
            action()
        self.now = moment

    def _deliver(self, message: Job | Control) -> None:
        if isinstance(message, Job):
            self._queue[message.token] = message
            self._hand_out()
        elif isinstance(message, Stop) and message.token in self._queue:
            del self._queue[message.token]
        else:
            for worker in self._workers:
                worker.hear(message)

    def _hand_out(self) -> None:
        while self._queue and self._idle:
            self._idle.popleft().start(self._queue.pop(next(iter(self._queue))))


class _Worker:
    """Stands for a `Runner`. A step runs when it begins, and what it found is reported when it ends."""

    def __init__(self, name: str, cluster: SimulatedTransport) -> None:
        self._name, self._cluster, self._plugins = name, cluster, frozenset(installed_plugins())
        self._attempt: Attempt | None = None
        self._trials_passed: deque[object] = deque()
        self._beat_for_ever()

    def start(self, job: Job) -> None:
        self._attempt = attempt = Attempt(self._name, job, job.memory)
        self._cluster.after(JOB_SECONDS, partial(self._build, attempt))

    def hear(self, message: Control) -> None:
        if self._attempt:
            self._attempt.hear(message)

    def _build(self, attempt: Attempt) -> None:
        if is_among(self._name, attempt.job.avoid):
            self._cluster.report(attempt.final(untouched=True))
            self._attempt = None
            return self._cluster.after(GLANCE_SECONDS, partial(self._cluster.free, self))
        self._beat()
        solver_class(attempt.job.solver, attempt.problem)
        watch = _Stopwatch()
        if mistake := attempt.mistake_in_trials(self._trials_passed):
            raise RuntimeError(mistake)
        solver = attempt.solver()
        self._cluster.after(watch.seconds(), partial(self._step, attempt, solver))

    def _step(self, attempt: Attempt, solver: Solver) -> None:
        watch = _Stopwatch()
        more, outcome = solver.step(attempt.to_beat), solver.outcome()
        seconds = watch.seconds()
        self._cluster.after(seconds, partial(self._stepped, attempt, solver, more, outcome, seconds))

    def _stepped(self, attempt: Attempt, solver: Solver, more: bool, outcome: Outcome, seconds: float) -> None:
        watch = _Stopwatch()
        attempt.note_step(outcome, seconds)
        report = attempt.split(solver) if more and not attempt.stopped_at else attempt.result()
        self._cluster.after(watch.seconds(), partial(self._report, attempt, solver, report))

    def _report(self, attempt: Attempt, solver: Solver, report: Final | None) -> None:
        if report:
            self._cluster.report(report)
            if not report.successor:
                self._attempt = None
                return self._cluster.free(self)
            attempt.go_on(report)
        elif attempt.unsent_games:
            self._beat()
        self._step(attempt, solver)

    def _beat(self) -> None:
        beat = Beat(worker=self._name, plugins=self._plugins)
        if self._attempt:
            self._attempt.describe(beat)
            self._attempt.streamed = beat.games or self._attempt.streamed
        self._cluster.report(beat)

    def _beat_for_ever(self) -> None:
        self._beat()
        self._cluster.after(BEAT_SECONDS, self._beat_for_ever)


def simulate(request: SearchRequest, workers: int, settings: Settings | None = None, times: int = 1) -> Run:
    """Runs the request in an empty home, so many times in a row. A record search needs a time or a target."""
    forecasts = []
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder))
        home.prepare()
        name = LocalClient(home).launch(request).id
        with writing(home) as db:
            cluster = SimulatedTransport(workers, checked=settings is not None)
            scheduler = Scheduler(home, db, cluster, settings or Settings(), serving=True, clock=cluster.clock)
            while True:
                with cluster.pause(scheduler.turn()):
                    search = search_view(searches.get(db, name))
                    forecasts.append((search.seconds, search.seconds_left))
                    if search.state == "running":
                        continue
                    if not (times := times - 1):
                        break
                name = str(mailbox.ask(home, Launch(request=request), scheduler.turn))
    if search.state != "done":
        raise RuntimeError(f"{search.command} failed: {search.reason}")
    result = final_result(search)
    return Run(result, cluster.now, search.jobs.done, cluster.messages, cluster.scheduler_seconds, forecasts)


def time_left_holds(run: Run) -> bool:
    """From a tenth of the run's time to nine tenths."""
    total = run.result.seconds
    ratios = [max(left or 0, 0.1) / (total - at) for at, left in run.forecasts if total / 10 <= at <= total * 0.9]
    print(f"the time left was said to be from {min(ratios):.2f} to {max(ratios):.2f} times the truth")
    return verdict("worst factor in the time left", max(*ratios, 1 / min(ratios)), at_most=2)


def describe(workers: int, run: Run) -> str:
    result = run.result
    return (
        f"{workers:4} simulated workers: {run.seconds:.3f} s, {result.worker_seconds:.2f} s in solvers, "
        f"{run.scheduler_seconds:.2f} s in the scheduler, {result.nodes:,} nodes, {run.jobs:,} jobs, "
        f"{run.messages:,} messages, {result.status} {result.score}"
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", nargs="?", default="prove", choices=["prove", "estimate", "search", "solve"])
    parser.add_argument("puzzle", nargs="?", default="differences")
    parser.add_argument("board", nargs="?", default="4x14")
    parser.add_argument("--neighbours")
    parser.add_argument("--workers", type=int, nargs="+", help="without it, 1 and 2 are checked against real runs")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--target", help="the score at which to stop")
    parser.add_argument("--time", type=float, help="the simulated seconds after which to stop")
    parser.add_argument("--memory", type=int, default=DEFAULT_MEMORY, help="bytes for each worker, all in this process")
    options = vars(parser.parse_args())
    counts = options.pop("workers")
    request = request_of(**options, cold=True)
    met = []
    for workers in counts or (1, 2):
        print(describe(workers, run := simulate(request, workers)), flush=True)
        if not counts:
            real = run_cold(*shlex.split(request.command)[1:], "--workers", str(workers))["seconds"]
            error = max(run.seconds / real, real / run.seconds)
            met.append(verdict(f"factor between that and a real run's {real} s", error, at_most=1.5, goal=1.25))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
