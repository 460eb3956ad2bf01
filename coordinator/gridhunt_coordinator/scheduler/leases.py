"""Attempts at jobs: sending them, stopping them, and giving up on them."""

import secrets
from dataclasses import dataclass

from gridhunt_coordinator.scheduler.campaign import MAX_ATTEMPTS, Campaign
from gridhunt_coordinator.scheduler.patience import Patience
from gridhunt_coordinator.scheduler.roster import Roster
from gridhunt_coordinator.store import jobs
from gridhunt_coordinator.store.connection import Db
from gridhunt_coordinator.store.jobs import JobRow
from gridhunt_coordinator.views import JOB_SECONDS_LIMITS, Counters
from gridhunt_worker.messages import Control, Job, Stop

_FEW_WORKERS = 16


@dataclass
class Lease:
    token: str
    campaign: Campaign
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

    @property
    def started(self) -> bool:
        return self.job.worker is not None


class Leases:
    """Only the attempt that holds a job's token can finish it, so a late or repeated report counts for nothing."""

    def __init__(self, db: Db, patience: Patience) -> None:
        self._db = db
        self._patience = patience
        self._newest_started = 0.0  # when the job was sent, of those that have started
        self.held: dict[str, Lease] = {}
        self.roster = Roster()
        self.counters = Counters(job_seconds_buckets=[0] * (len(JOB_SECONDS_LIMITS) + 1))
        self.outbox: list[Job | Control] = []  # to be sent once the store has committed
        self.evicted: list[str] = []  # workers that are frozen or stuck

    def grant(self, campaign: Campaign, job: JobRow, now: float) -> None:
        job.token = token = secrets.token_hex(12)
        jobs.save_lease(self._db, job)
        self.held[token] = Lease(token, campaign, job, now, now, now)
        self.outbox.append(campaign.message(job, token, beat_every_step=len(self.roster.members) <= _FEW_WORKERS))

    def inherit(self, campaign: Campaign, now: float, *, alive: bool) -> None:
        """Takes over the leases that an earlier scheduler left, if their attempts may still be running."""
        for job in jobs.leased(self._db, campaign.ledger.id):
            lease = Lease(job.token or "", campaign, job, now, now, now, inherited=job.worker is not None)
            self.held[lease.token] = lease
            if not alive:
                self.release(lease)

    def start(self, lease: Lease, worker: str, now: float) -> None:
        lease.job.worker, lease.progressed = worker, now
        self._newest_started = max(self._newest_started, lease.sent)
        jobs.save_lease(self._db, lease.job)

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
            campaign = lease.campaign
            if not campaign.ledger.resumable or lease.job.goal not in campaign.goals:
                self.release(lease)
            elif everything or not campaign.running:
                self.stop(lease)

    def excuse(self, seconds: float) -> None:
        """Time in which workers could not be heard counts against none."""
        for lease in self.held.values():
            lease.sent += seconds
            lease.heard += seconds
            lease.progressed += seconds
        self.roster.excuse(seconds)
        self._newest_started += seconds

    def lose_worker(self, name: str, cause: str, now: float) -> None:
        self.roster.lose(name, cause)
        for lease in [lease for lease in self.held.values() if lease.job.worker == name]:
            self._expire(lease, f"its worker {name} was lost: {cause}", now)

    def review(self, now: float) -> None:
        """Ends the leases that have run out. Only a failure after a start counts as an attempt."""
        patience = self._patience
        self.roster.review(now, patience.silence)
        idle = max(self.roster.idle(now), default=0.0)
        for lease in list(self.held.values()):
            worker = lease.job.worker
            if worker is None:
                overtaken = self._newest_started - lease.sent > patience.silence
                if overtaken or min(idle, now - lease.sent) > patience.unstarted:
                    self.release(lease)
            elif now - lease.heard > patience.silence:
                if self.roster.is_live(worker):  # it went on to other work, and its report was lost
                    self.counters.leases_expired += 1
                    self.release(lease)
                else:
                    self._expire(lease, f"its worker {worker} was silent for {patience.silence:g} s", now)
            elif lease.heard - lease.progressed > patience.stall * (5 if lease.compiling else 1):
                self._expire(lease, f"it made no progress on {worker} for {now - lease.progressed:.0f} s", now)

    def _expire(self, lease: Lease, cause: str, now: float) -> None:
        """The job is sent again at once, ahead of all that wait."""
        self.counters.leases_expired += 1
        self.counters.jobs_failed += 1
        self.evicted.append(lease.job.worker or "")
        self.release(lease)
        lease.campaign.fail(lease.job, cause)
        if lease.campaign.running and lease.job.attempts < MAX_ATTEMPTS:
            self.grant(lease.campaign, lease.job, now)

    def release(self, lease: Lease, *, ended: bool = False) -> None:
        """The job waits again, and its old token is void. An attempt that has not `ended` is told so."""
        lease.job.token = lease.job.worker = None
        del self.held[lease.token]
        jobs.save_lease(self._db, lease.job)
        if not (ended or lease.stopping):
            self.outbox.append(Stop(token=lease.token))
