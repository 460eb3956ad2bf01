"""The scheduler's loop. Each turn is one transaction, and nothing is sent until it has committed."""

import time
from collections import Counter
from contextlib import suppress
from itertools import groupby

from gridhunt_coordinator import mailbox
from gridhunt_coordinator.home import Home, write_whole
from gridhunt_coordinator.scheduler.campaign import Campaign
from gridhunt_coordinator.scheduler.desk import abandoned, answer_letters
from gridhunt_coordinator.scheduler.keeping import stop_search
from gridhunt_coordinator.scheduler.leases import Leases, Patience
from gridhunt_coordinator.store import jobs, searches
from gridhunt_coordinator.store.connection import Db
from gridhunt_coordinator.transports.base import Death, Transport
from gridhunt_coordinator.views import Live

_WAIT_SECONDS = 0.05  # for reports, before looking at the clock and the mailbox
_REVIEW_SECONDS = 0.25
_LONGEST_TURN = 2.0  # a longer one means that this process was held up, not its workers
_HAND_BACK_SECONDS = 1.5


class Scheduler:
    def __init__(self, home: Home, db: Db, transport: Transport, patience: Patience, *, serving: bool) -> None:
        """One that is not serving runs only the searches that a command is waiting for."""
        self._home, self._db, self._transport, self._serving = home, db, transport, serving
        self._leases = Leases(db, patience)
        self._campaigns: dict[str, Campaign] = {}  # the one served longest ago is first
        self._now = time.monotonic()
        self._next_review = 0.0
        self._load()

    def turn(self, *, dispatch: bool = True) -> None:
        reports = self._transport.receive(_WAIT_SECONDS)
        self._tick()
        leases, scores = self._leases, {name: campaign.best for name, campaign in self._campaigns.items()}
        for report in reports:
            if isinstance(report, Death):
                leases.lose_worker(report.worker, report.cause)
            else:
                leases.hear(report, self._now)
        if letters := mailbox.letters(self._home):
            self._save(everything=True)
            answer_letters(self._home, self._db, letters)
            self._load()
        reviewing = self._now >= self._next_review
        if reviewing:
            self._review()
        slots = leases.roster.slots
        for name, campaign in self._campaigns.items():
            campaign.advance(max(1, slots))
            if campaign.best is not scores.get(name):
                leases.announce(campaign)
        leases.recall(everything=not dispatch)
        if dispatch and slots and not self._transport.trouble:
            self._dispatch(slots)
        self._save(everything=reviewing)
        self._db.commit()
        self._send()
        if reviewing:
            self._publish()

    def close(self) -> None:
        """Workers that end with us get a moment to hand their work back. The others carry on."""
        deadline = time.monotonic() + _HAND_BACK_SECONDS
        while not self._transport.workers_survive and time.monotonic() < deadline:
            if all(lease.compiling for lease in self._leases.held.values()):
                break
            self.turn(dispatch=False)
        self._save(everything=True)
        self._db.commit()
        self._home.live.unlink(missing_ok=True)

    def _load(self) -> None:
        """Brings the campaigns in line with the store, which commands change."""
        for name, campaign in self._campaigns.items():
            campaign.ledger = searches.get(self._db, name)
        for ledger in searches.active(self._db):
            if ledger.state == "running" and ledger.id not in self._campaigns and (self._serving or ledger.holder):
                self._campaigns[ledger.id] = campaign = Campaign(self._db, ledger)
                self._leases.inherit(campaign, self._now, workers_survive=self._transport.workers_survive)
        self._pause_abandoned()
        self._leases.recall()

    def _tick(self) -> None:
        """A search's clock runs while workers are at it, less the part of them that is compiling."""
        elapsed = time.monotonic() - self._now
        self._now += elapsed
        if self._transport.trouble or elapsed > _LONGEST_TURN:
            self._leases.excuse(elapsed)
        started: Counter[Campaign] = Counter()
        compiling: Counter[Campaign] = Counter()
        waiting = set()
        for lease in self._leases.held.values():
            waiting.add(lease.campaign)
            started[lease.campaign] += lease.job.worker is not None
            compiling[lease.campaign] += lease.compiling
        for campaign in self._campaigns.values():
            ledger = campaign.ledger
            ledger.jobs_running, ledger.compiling = started[campaign], compiling[campaign] > 0
            between_jobs = campaign in waiting and not started.total() and self._leases.roster.slots
            if campaign.running and (started[campaign] or between_jobs):
                ledger.seconds += min(elapsed, _LONGEST_TURN) * (1 - compiling[campaign] / max(1, started[campaign]))

    def _review(self) -> None:
        self._next_review = self._now + _REVIEW_SECONDS
        self._leases.review(self._now)
        self._pause_abandoned()
        busy = {lease.campaign for lease in self._leases.held.values()}
        for name, campaign in list(self._campaigns.items()):
            if not campaign.running and campaign not in busy:
                if campaign.ledger.resumable:
                    campaign.save()
                del self._campaigns[name]

    def _pause_abandoned(self) -> None:
        for campaign in self._campaigns.values():
            ledger = campaign.ledger
            if abandoned(self._home, ledger):
                self._home.forget_holder(ledger.holder or "")
                campaign.save()
                stop_search(self._db, ledger, "paused", "the command that ran it has ended")

    def _dispatch(self, slots: int) -> None:
        """Keeps the queue shallow. The highest priority goes first, and equal priorities share the workers."""
        room = slots + 1 + slots // 4 - len(self._leases.held)
        if room <= 0:
            return
        held = Counter(lease.campaign for lease in self._leases.held.values())
        running = sorted((c for c in self._campaigns.values() if c.running), key=lambda c: -c.ledger.request.priority)
        for _, equals in groupby(running, key=lambda campaign: campaign.ledger.request.priority):
            ready = {campaign: jobs.waiting(self._db, campaign.ledger.id, room)[::-1] for campaign in equals}
            while room and (able := [campaign for campaign in self._campaigns.values() if ready.get(campaign)]):
                campaign = min(able, key=held.__getitem__)
                self._leases.grant(campaign, ready[campaign].pop(), self._now)
                self._campaigns[campaign.ledger.id] = self._campaigns.pop(campaign.ledger.id)
                held[campaign] += 1
                room -= 1

    def _save(self, *, everything: bool) -> None:
        for campaign in self._campaigns.values():
            if campaign.ledger.resumable and (everything or campaign.changed):
                campaign.save()

    def _send(self) -> None:
        leases = self._leases
        if leases.outbox:
            self._transport.send(leases.outbox)
        for worker in leases.evicted:
            self._transport.evict(worker)
        leases.outbox, leases.evicted = [], []

    def _publish(self) -> None:
        leases = self._leases
        live = Live(
            at=time.time(),
            serving=self._serving,
            transport=self._transport.name,
            trouble=self._transport.trouble,
            queue_depth=sum(lease.job.worker is None for lease in leases.held.values()),
            counters=leases.counters,
            workers=leases.roster.views(self._now),
        )
        with suppress(OSError):  # if the disk is full, the next commit says so
            write_whole(self._home.live, live.model_dump_json().encode())
