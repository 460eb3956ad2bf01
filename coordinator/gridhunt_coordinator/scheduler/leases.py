"""Attempts at jobs: sending them, stopping them, and giving up on them."""

import math
import secrets
from collections import defaultdict
from dataclasses import dataclass

from gridhunt_coordinator.scheduler.search import ActiveSearch
from gridhunt_coordinator.scheduler.workers import STALL_SECONDS, Workers
from gridhunt_coordinator.store import Db, jobs
from gridhunt_coordinator.store.open_goals import MAX_ATTEMPTS
from gridhunt_coordinator.transports import Evict, Purge
from gridhunt_worker.messages import Stop


@dataclass
class Lease:
    """Its times are on the clock `Workers.listened`."""

    token: str
    search: ActiveSearch
    job: jobs.JobRow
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


class Leases:
    """Only the attempt that holds a job's token can finish it, so a late or repeated report counts for nothing."""

    def __init__(self, db: Db, workers: Workers) -> None:
        self._db, self.workers = db, workers
        self._newest_started: dict[str | None, float] = defaultdict(float)  # for each queue, when that job was sent
        self._moved: set[str | None] = set()  # the queues from which a job has started since the last review
        self.held: dict[str, Lease] = {}

    def hold(self, search: ActiveSearch, job: jobs.JobRow, token: str, worker: str | None = None) -> Lease:
        job.token, job.worker, now = token, worker, self.workers.listened
        jobs.save_lease(self._db, job)
        self.held[token] = lease = Lease(token, search, job, now, now, now)
        return lease

    def grant(self, search: ActiveSearch, job: jobs.JobRow) -> Lease:
        lease = self.hold(search, job, secrets.token_hex(12))
        message = search.message(job, lease.token)
        message.beat_every_step = len(self.workers.members) <= 16
        self.workers.outbox.append(message)
        return lease

    def inherit(self, search: ActiveSearch, *, alive: bool) -> None:
        """Takes over the leases that an earlier scheduler left, if their attempts may still be running."""
        for job in jobs.leased(self._db, search.row.id):
            lease = self.hold(search, job, job.token or "", job.worker)
            lease.inherited = lease.started
            if not alive:
                self.release(lease)

    def start(self, lease: Lease, worker: str) -> None:
        lease.job.worker, lease.progressed, plugin = worker, self.workers.listened, lease.search.plugin
        self._newest_started[plugin] = max(self._newest_started[plugin], lease.sent)
        self._moved.add(plugin)
        jobs.save_lease(self._db, lease.job)

    def stop(self, lease: Lease) -> None:
        """A started attempt stays leased, to hand its work back."""
        if not lease.started:
            self.release(lease)
        elif not lease.stopping:
            lease.stopping = True
            self.workers.outbox.append(Stop(token=lease.token))

    def recall(self, *, everything: bool = False) -> None:
        """Stops the attempts whose search or goal has stopped."""
        for lease in list(self.held.values()):
            search = lease.search
            if not search.row.resumable or lease.job.goal not in search.goals:
                self.release(lease)
            elif everything or not search.wants_workers:
                self.stop(lease)

    def lose_worker(self, name: str, cause: str) -> None:
        self.workers.lose(name, cause)
        for lease in [lease for lease in self.held.values() if lease.job.worker == name]:
            self._expire(lease, f"its worker {name} was lost: {cause}")

    def review(self) -> None:
        """Ends the leases that have run out. Only a failure after a start counts as an attempt."""
        settings, now = self.workers.settings, self.workers.listened
        self.workers.review()
        queues: dict[str | None, list[Lease]] = defaultdict(list)
        for lease in list(self.held.values()):
            worker = lease.job.worker
            if worker is None:
                queues[lease.search.plugin].append(lease)
            elif now - lease.heard > settings.silence:
                if (member := self.workers.members.get(worker)) and member.live:  # it went on, and its report was lost
                    self.workers.counters.leases_expired += 1
                    self.release(lease)
                else:
                    self._expire(lease, f"its worker {worker} was silent for {settings.silence:g} s")
            elif lease.heard - lease.progressed > settings.stall * (5 if lease.compiling else 1):
                self._expire(lease, f"it made no progress on {worker} for {now - lease.progressed:.0f} s")
        passed_over = {name for plugin, waiting in queues.items() for name in self._review_queue(plugin, waiting)}
        self.workers.review_stall(passed_over, at_a_halt=bool(queues) and not self._moved)
        self._moved.clear()

    def _review_queue(self, plugin: str | None, waiting: list[Lease]) -> list[str]:
        """Jobs that seem lost are sent again. If idle workers leave any, the whole queue starts afresh.

        Returns the workers that are passed over: the idle ones, unless the jobs are few and others are taking them.
        """
        idle = [member for member in self.workers.able(plugin) if member.state == "idle"]
        longest = max((member.seconds_passed_over for member in idle), default=0)
        untaken = min(longest, self.workers.listened - min(lease.sent for lease in waiting)) > STALL_SECONDS
        if untaken:
            self.workers.outbox.insert(0, Purge(plugin))  # ahead of the jobs that this turn has granted
        for lease in waiting:
            if untaken or self._newest_started[plugin] - lease.sent > self.workers.settings.silence:
                self.release(lease)
        return [member.name for member in idle if len(waiting) > len(idle) or plugin not in self._moved]

    def _expire(self, lease: Lease, cause: str) -> None:
        """The job is sent again at once, ahead of all that wait."""
        self.workers.counters.leases_expired += 1
        self.workers.counters.jobs_failed += 1
        self.workers.outbox.append(Evict(lease.job.worker or ""))
        self.release(lease)
        lease.search.goals.fail(lease.job, cause)
        if lease.search.running and lease.job.attempts < MAX_ATTEMPTS:
            self.grant(lease.search, lease.job)

    def release(self, lease: Lease, *, ended: bool = False) -> None:
        """The job waits again, and its old token is void. An attempt that has not `ended` is told so."""
        lease.job.token = lease.job.worker = None
        del self.held[lease.token]
        jobs.save_lease(self._db, lease.job)
        if not (ended or lease.stopping):
            self.workers.outbox.append(Stop(token=lease.token))
