"""Attempts at jobs: sending them, stopping them, and giving up on them."""

import math
import secrets
from collections import defaultdict
from dataclasses import dataclass

from gridhunt_coordinator.scheduler.open_goals import MAX_ATTEMPTS
from gridhunt_coordinator.scheduler.search import ActiveSearch
from gridhunt_coordinator.scheduler.workers import Settings, Stalls, Workers, WorkerState
from gridhunt_coordinator.schemas.views import JOB_SECONDS_LIMITS, Counters
from gridhunt_coordinator.store import Db, jobs
from gridhunt_coordinator.store.jobs import JobRow
from gridhunt_coordinator.transports.base import Departure, Purge
from gridhunt_worker.messages import Final, Stop

_FEW_WORKERS = 16


@dataclass
class Lease:
    token: str
    search: ActiveSearch
    job: JobRow
    sent: float
    heard: float
    progressed: float
    steps: int = 0
    nodes: int = 0  # counted so far, like `seconds`
    seconds: float = 0
    inherited: bool = False  # and not heard of since, so an earlier scheduler has counted its work
    compiling: bool = False
    stopping: bool = False
    progress: float = 0  # as its solver guesses
    asked: float = -math.inf  # when it was last asked to split
    parts_asked: int = 0  # for other workers

    @property
    def started(self) -> bool:
        return self.job.worker is not None

    @property
    def weight(self) -> float:
        """The job's share of its whole search, as the plan guesses it."""
        goal = self.search.goals.get(self.job.goal)
        return goal.weight * self.job.share if goal else 0.0

    @property
    def work_left(self) -> float:
        return self.weight * (1 - self.progress)


class Leases:
    """Only the attempt that holds a job's token can finish it, so a late or repeated report counts for nothing."""

    def __init__(self, db: Db, settings: Settings) -> None:
        self._db = db
        self._settings = settings
        self._newest_started: dict[str | None, float] = {}  # for each queue, when that job was sent
        self._moved: set[str | None] = set()  # the queues from which a job has started since the last review
        self.held: dict[str, Lease] = {}
        self.workers = Workers()
        self.stalls = Stalls()
        self.counters = Counters(job_seconds_buckets=[0] * (len(JOB_SECONDS_LIMITS) + 1))
        self.outbox: list[Departure] = []  # to be sent once the store has committed
        self.evicted: list[str] = []  # workers that are frozen or stuck

    def grant(self, search: ActiveSearch, job: JobRow, now: float) -> Lease:
        job.token = token = secrets.token_hex(12)
        jobs.save_lease(self._db, job)
        self.held[token] = lease = Lease(token, search, job, now, now, now)
        message = search.message(job, token)
        message.beat_every_step = len(self.workers.members) <= _FEW_WORKERS
        self.outbox.append(message)
        return lease

    def extend(self, ended: Lease, kept: JobRow, report: Final, now: float) -> bool:
        """Leases the part that a worker kept when it split its job, unless the worker was meant to stop."""
        token = report.successor
        if ended.stopping or token is None or token == ended.token or token in self.held:
            return False
        kept.token, kept.worker = token, report.worker
        jobs.save_lease(self._db, kept)
        self.held[token] = Lease(token, ended.search, kept, now, now, now)
        return True

    def inherit(self, search: ActiveSearch, now: float, *, alive: bool) -> None:
        """Takes over the leases that an earlier scheduler left, if their attempts may still be running."""
        for job in jobs.leased(self._db, search.row.id):
            lease = Lease(job.token or "", search, job, now, now, now, inherited=job.worker is not None)
            self.held[lease.token] = lease
            if not alive:
                self.release(lease)

    def start(self, lease: Lease, worker: str, now: float) -> None:
        lease.job.worker, lease.progressed = worker, now
        self._newest_started[lease.search.plugin] = max(self._newest_started.get(lease.search.plugin, 0), lease.sent)
        self._moved.add(lease.search.plugin)
        jobs.save_lease(self._db, lease.job)

    def decline(self, lease: Lease, member: WorkerState, now: float) -> None:
        """A worker that leaves a job to others, as it must a recheck of its own work, has not stalled."""
        self.release(lease, ended=True)
        member.idle_since = now
        self.stalls.clear(member.name)

    def stop(self, lease: Lease) -> None:
        """A started attempt stays leased, to hand its work back."""
        if not lease.started:
            self.release(lease)
        elif not lease.stopping:
            lease.stopping = True
            self.outbox.append(Stop(token=lease.token))

    def recall(self, *, everything: bool = False) -> None:
        """Stops the attempts whose search or goal has stopped."""
        for lease in list(self.held.values()):
            search = lease.search
            if not search.row.resumable or lease.job.goal not in search.goals:
                self.release(lease)
            elif everything or not search.wants_workers:
                self.stop(lease)

    def excuse(self, seconds: float) -> None:
        """Time in which workers could not be heard counts against none."""
        for lease in self.held.values():
            lease.sent += seconds
            lease.heard += seconds
            lease.progressed += seconds
        self.workers.excuse(seconds)
        self.stalls.excuse(seconds)
        self._newest_started = {plugin: sent + seconds for plugin, sent in self._newest_started.items()}

    def lose_worker(self, name: str, cause: str, now: float) -> None:
        self.workers.lose(name, cause)
        for lease in [lease for lease in self.held.values() if lease.job.worker == name]:
            self._expire(lease, f"its worker {name} was lost: {cause}", now)

    def review(self, now: float) -> None:
        """Ends the leases that have run out. Only a failure after a start counts as an attempt."""
        settings = self._settings
        self.workers.review(now, settings.silence)
        queues: dict[str | None, list[Lease]] = defaultdict(list)
        for lease in list(self.held.values()):
            worker = lease.job.worker
            if worker is None:
                queues[lease.search.plugin].append(lease)
            elif now - lease.heard > settings.silence:
                if (member := self.workers.members.get(worker)) and member.live:  # it went on, and its report was lost
                    self.counters.leases_expired += 1
                    self.release(lease)
                else:
                    self._expire(lease, f"its worker {worker} was silent for {settings.silence:g} s", now)
            elif lease.heard - lease.progressed > settings.stall * (5 if lease.compiling else 1):
                self._expire(lease, f"it made no progress on {worker} for {now - lease.progressed:.0f} s", now)
        self._look_for_stalls(queues, now)
        for plugin, waiting in queues.items():
            self._review_queue(plugin, waiting, now)

    def _look_for_stalls(self, queues: dict[str | None, list[Lease]], now: float) -> None:
        """An idle worker is passed over unless the jobs that wait are few, and other workers are taking them."""
        passed_over = []
        for plugin, waiting in queues.items():
            idle = [worker for worker in self.workers.able(plugin) if worker.state == "idle"]
            if len(waiting) > len(idle) or plugin not in self._moved:
                passed_over += idle
        self.outbox += self.stalls.review(passed_over, now, at_a_halt=bool(queues) and not self._moved)
        self._moved.clear()

    def _review_queue(self, plugin: str | None, waiting: list[Lease], now: float) -> None:
        """Jobs that seem lost are sent again. If idle workers leave any, the whole queue starts afresh."""
        idle = max(self.workers.idle(now, plugin), default=0.0)
        untaken = min(idle, now - min(lease.sent for lease in waiting)) > self._settings.unstarted
        if untaken:
            self.outbox.insert(0, Purge(plugin))  # ahead of the jobs that this turn has granted
        for lease in waiting:
            if untaken or self._newest_started.get(plugin, 0) - lease.sent > self._settings.silence:
                self.release(lease)

    def _expire(self, lease: Lease, cause: str, now: float) -> None:
        """The job is sent again at once, ahead of all that wait."""
        self.counters.leases_expired += 1
        self.counters.jobs_failed += 1
        self.evicted.append(lease.job.worker or "")
        self.release(lease)
        self.fail(lease, cause)
        if lease.search.running and lease.job.attempts < MAX_ATTEMPTS:
            self.grant(lease.search, lease.job, now)

    def fail(self, lease: Lease, error: str) -> None:
        lease.search.goals.fail(lease.job, error)
        lease.search.changed = True

    def release(self, lease: Lease, *, ended: bool = False) -> None:
        """The job waits again, and its old token is void. An attempt that has not `ended` is told so."""
        lease.job.token = lease.job.worker = None
        del self.held[lease.token]
        jobs.save_lease(self._db, lease.job)
        if not (ended or lease.stopping):
            self.outbox.append(Stop(token=lease.token))
