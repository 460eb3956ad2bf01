"""Attempts at jobs: sending them, hearing from them, and giving up on them."""

import os
import secrets
from bisect import bisect_left
from dataclasses import dataclass

from gridhunt_coordinator.scheduler.campaign import Campaign
from gridhunt_coordinator.scheduler.roster import Member, Roster
from gridhunt_coordinator.store import jobs
from gridhunt_coordinator.store.connection import Db
from gridhunt_coordinator.store.jobs import JobRow
from gridhunt_coordinator.views import JOB_SECONDS_LIMITS, Counters
from gridhunt_puzzles.errors import IllegalGame, InputError
from gridhunt_worker.logs import log
from gridhunt_worker.messages import PROTOCOL, Beat, Better, Control, Final, Job, Refusal, Sender, Stop, Work


@dataclass(frozen=True)
class Patience:
    """In seconds."""

    silence: float = 10  # for a worker that does not beat
    stall: float = 120  # for one that beats and finishes no step; five times this while it compiles
    unstarted: float = 3  # for a job that idle workers do not take

    @classmethod
    def from_environment(cls) -> "Patience":
        def setting(name: str, default: float) -> float:
            text = os.environ.get(name) or str(default)
            if not text.replace(".", "", 1).isdecimal() or float(text) < 2:
                raise InputError(f"{name} must be a number of seconds, at least 2")
            return float(text)

        return cls(setting("GRIDHUNT_LEASE_SECONDS", cls.silence), setting("GRIDHUNT_STALL_SECONDS", cls.stall))


@dataclass
class Lease:
    campaign: Campaign
    job: JobRow
    sent: float
    heard: float
    progressed: float
    steps: int = 0
    nodes: int = 0
    seconds: float = 0
    compiling: bool = False
    stopping: bool = False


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
        job.token = secrets.token_hex(12)
        jobs.save_lease(self._db, job)
        self.held[job.token] = Lease(campaign, job, now, now, now)
        self.outbox.append(campaign.message(job, job.token))

    def inherit(self, campaign: Campaign, now: float, *, workers_survive: bool) -> None:
        """Takes over the leases that an earlier scheduler left."""
        for job in jobs.leased(self._db, campaign.ledger.id):
            self.held[job.token or ""] = lease = Lease(campaign, job, now, now, now)
            if not workers_survive:
                self._release(lease)

    def hear(self, report: Sender | None, now: float) -> None:
        if report is None:
            self.counters.messages_malformed += 1
        elif isinstance(report, Beat):
            self._beat(report, self.roster.hear(report.worker, now), now)
        elif isinstance(report, Final):
            self._final(report, self.roster.members.get(report.worker) or Member(now), now)
        else:
            member = self.roster.hear(report.worker, now)
            reason = f"it speaks protocol {report.protocol}, not {PROTOCOL}: install the coordinator's version"
            member.state, member.note = "refused", reason
            self.outbox.append(Refusal(worker=report.worker, reason=reason))

    def _beat(self, beat: Beat, member: Member, now: float) -> None:
        self.counters.messages_malformed += beat.dropped
        if beat.token is None:
            member.rest(now)
        elif lease := self._lease_of(beat):
            member.state, member.search = "compiling" if beat.compiling else "busy", lease.campaign.ledger.id
            self._progress(lease, beat, member, now)
        else:
            self.outbox.append(Stop(token=beat.token))
        if beat.leaving:
            self.roster.leave(beat.worker)

    def _progress(self, lease: Lease, beat: Beat, member: Member, now: float) -> None:
        campaign, job = lease.campaign, lease.job
        if job.worker is None:
            job.worker = beat.worker
            jobs.save_lease(self._db, job)
            lease.progressed, self._newest_started = now, max(self._newest_started, lease.sent)
        if beat.steps > lease.steps or beat.compiling != lease.compiling:
            lease.progressed = now
        lease.heard, lease.steps, lease.compiling = now, max(lease.steps, beat.steps), beat.compiling
        if not self._accept(lease, beat, member):
            return
        if lease.stopping:
            self.outbox.append(Stop(token=beat.token or ""))
        elif (score := campaign.to_beat) not in (None, beat.to_beat) and score:
            self._tell(Better(search=campaign.ledger.id, score=score))

    def _final(self, report: Final, member: Member, now: float) -> None:
        member.rest(now)
        lease = self._lease_of(report)
        if lease is None:
            self.counters.reports_stale += 1
        elif report.error is not None:
            self._fail(lease, report.error)
        elif report.untouched:
            self._release(lease)
        elif self._accept(lease, report, member):
            del self.held[report.token or ""]
            lease.campaign.finish(lease.job, report)
            member.jobs_done += 1
            self.counters.jobs_finished += 1
            self.counters.job_seconds += report.seconds
            self.counters.job_seconds_buckets[bisect_left(JOB_SECONDS_LIMITS, report.seconds)] += 1

    def _lease_of(self, report: Work) -> Lease | None:
        lease = self.held.get(report.token or "")
        return lease if lease and lease.job.worker in (None, report.worker) else None

    def _accept(self, lease: Lease, report: Work, member: Member) -> bool:
        """Counts a report's work and replays its games. An illegal one voids the whole attempt."""
        nodes, seconds, ledger = (
            max(0, report.nodes - lease.nodes),
            max(0.0, report.seconds - lease.seconds),
            lease.campaign.ledger,
        )
        lease.nodes, lease.seconds = lease.nodes + nodes, lease.seconds + seconds
        ledger.nodes += nodes
        ledger.worker_seconds += seconds
        member.nodes += nodes
        self.counters.nodes += nodes
        try:
            lease.campaign.referee(lease.job, report.games)
        except IllegalGame as error:
            self.counters.reports_rejected += 1
            self._fail(lease, f"the referee rejected a game from {report.worker}: {error}")
            return False
        return True

    def _tell(self, message: Control) -> None:
        if message not in self.outbox:
            self.outbox.append(message)

    def announce(self, campaign: Campaign) -> None:
        """Tells running jobs the search's new best score."""
        if score := campaign.to_beat:
            self._tell(Better(search=campaign.ledger.id, score=score))

    def recall(self, *, everything: bool = False) -> None:
        """Stops the attempts whose search or goal has stopped. Those that can still hand work back stay leased."""
        for token, lease in list(self.held.items()):
            campaign = lease.campaign
            needless = not campaign.ledger.resumable or lease.job.goal not in campaign.goals
            if needless or ((everything or not campaign.running) and not lease.stopping):
                lease.stopping = True
                self.outbox.append(Stop(token=token))
                if needless or lease.job.worker is None:
                    self._release(lease)

    def excuse(self, seconds: float) -> None:
        """Time in which no worker could be heard counts against none."""
        for lease in self.held.values():
            lease.sent, lease.heard, lease.progressed = (
                t + seconds for t in (lease.sent, lease.heard, lease.progressed)
            )
        for member in self.roster.members.values():
            member.seen += seconds
            member.idle_since += seconds
        self._newest_started += seconds

    def lose_worker(self, name: str, cause: str) -> None:
        self.roster.lose(name, cause)
        for lease in [lease for lease in self.held.values() if lease.job.worker == name]:
            self._expire(lease, f"its worker {name} was lost: {cause}")

    def review(self, now: float) -> None:
        """Ends the leases that have run out. Only a failure after a start counts as an attempt."""
        patience = self._patience
        self.roster.review(now, patience.silence)
        idle = self.roster.longest_idle(now)
        for lease in list(self.held.values()):
            worker = lease.job.worker
            if worker is None:
                overtaken = self._newest_started - lease.sent > patience.silence
                if overtaken or min(idle, now - lease.sent) > patience.unstarted:
                    self._release(lease)
            elif now - lease.heard > patience.silence:
                if self.roster.is_live(worker):  # it went on to other work, and its report was lost
                    self.counters.leases_expired += 1
                    self._release(lease)
                else:
                    self._expire(lease, f"its worker {worker} was silent for {patience.silence:g} s")
            elif now - lease.progressed > patience.stall * (5 if lease.compiling else 1):
                self._expire(lease, f"it made no progress on {worker} for {now - lease.progressed:.0f} s")

    def _expire(self, lease: Lease, cause: str) -> None:
        self.counters.leases_expired += 1
        self.evicted.append(lease.job.worker or "")
        log.warning("lease expired", search=lease.campaign.ledger.id, job=lease.job.id)
        self._fail(lease, cause)

    def _fail(self, lease: Lease, error: str) -> None:
        self.counters.jobs_failed += 1
        self._release(lease)
        lease.campaign.fail(lease.job, error)

    def _release(self, lease: Lease) -> None:
        """The job waits again, and its old token is void."""
        token, lease.job.token, lease.job.worker = lease.job.token or "", None, None
        del self.held[token]
        jobs.save_lease(self._db, lease.job)
        if not lease.stopping:
            self.outbox.append(Stop(token=token))
