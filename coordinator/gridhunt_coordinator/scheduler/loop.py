"""The scheduler's loop. Each turn is one transaction, and nothing is sent until it has committed."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress

from gridhunt_coordinator import mailbox
from gridhunt_coordinator.home import Home, write_whole
from gridhunt_coordinator.scheduler.campaign import Campaign
from gridhunt_coordinator.scheduler.desk import abandoned, answer_letters
from gridhunt_coordinator.scheduler.hearing import Hearing
from gridhunt_coordinator.scheduler.keeping import stop_search
from gridhunt_coordinator.scheduler.leases import Leases
from gridhunt_coordinator.scheduler.patience import Patience
from gridhunt_coordinator.scheduler.sharing import dispatch, make_way
from gridhunt_coordinator.store import goals, searches
from gridhunt_coordinator.store.connection import Db
from gridhunt_coordinator.store.upkeep import trim_log
from gridhunt_coordinator.transports.base import MAX_BATCH, Arrival, Transport
from gridhunt_coordinator.views import Live
from gridhunt_worker.messages import Better

_WAIT_SECONDS = 0.05  # for reports, before looking at the clock and the mailbox
_REVIEW_SECONDS = 0.25
_LONGEST_TURN = 2.0  # a longer one means that this process was held up, not its workers
_HAND_BACK_SECONDS = 1.5
# Some of a turn's work grows with the workers, so with many of them turns are spaced out and take more reports each.
_TURN_SECONDS_PER_WORKER = 50e-6
_PUBLISH_SECONDS_PER_WORKER = 1e-3
_LONGEST_SPACING = 0.25
_LONGEST_UNPUBLISHED = 5.0


class Scheduler:
    def __init__(
        self,
        home: Home,
        db: Db,
        transport: Transport,
        patience: Patience,
        *,
        serving: bool,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        """One that is not serving runs only the searches that a command is waiting for."""
        self._home, self._db, self._transport, self._serving = home, db, transport, serving
        self._leases = Leases(db, patience)
        self._campaigns: dict[str, Campaign] = {}
        self._clock, self._now = clock, clock()
        self._clock_rates: dict[Campaign, float] = {}
        self._next_review = self._next_publication = self._next_turn = 0.0
        self._load(attempts_alive=transport.workers_survive)

    @property
    def seconds_to_next_turn(self) -> float:
        return max(0.0, self._next_turn - self._clock())

    def turn(self, *, closing: bool = False) -> None:
        reports = self._transport.receive(_WAIT_SECONDS)
        behind = len(reports) >= MAX_BATCH
        self._tick(behind)
        leases, scores = self._leases, {campaign: campaign.to_beat for campaign in self._campaigns.values()}
        out_of_date = self._hear(reports)
        if letters := mailbox.letters(self._home):
            self._save(everything=True)
            answer_letters(self._home, self._db, letters)
            self._load(attempts_alive=False)
        if reviewing := self._now >= self._next_review:
            self._review()
        slots = leases.roster.slots
        for name, campaign in self._campaigns.items():
            campaign.advance(max(1, slots))
            if campaign.to_beat and (campaign in out_of_date or campaign.to_beat != scores.get(campaign)):
                leases.outbox.append(Better(search=name, score=campaign.to_beat))
        leases.recall(everything=closing)
        if slots and not closing and not self._transport.trouble:
            if reviewing:
                make_way(leases, self._campaigns.values(), self._now)
            dispatch(self._db, leases, self._campaigns.values(), slots, self._now)
        self._take_census(slots)
        self._save(everything=reviewing)
        self._db.commit()
        self._send()
        if reviewing and self._now >= self._next_publication:
            self._publish()
            trim_log(self._db, self._home)
        self._next_turn = self._now + (0 if behind else min(slots * _TURN_SECONDS_PER_WORKER, _LONGEST_SPACING))

    def close(self) -> None:
        """Workers that end with us get a moment to hand their work back. The others carry on."""
        deadline = self._clock() + _HAND_BACK_SECONDS
        while not self._transport.workers_survive and self._clock() < deadline:
            if all(lease.compiling for lease in self._leases.held.values()):
                break
            self.turn(closing=True)
        self._save(everything=True)
        self._db.commit()

    def _hear(self, reports: list[Arrival]) -> set[Campaign]:
        hearing = Hearing(self._leases, self._now, workers_alike=self._transport.name == "local")
        for report in reports:
            hearing.hear(report)
        return hearing.out_of_date

    def _load(self, *, attempts_alive: bool) -> None:
        """Brings the campaigns in line with the store, which commands change."""
        for name, campaign in self._campaigns.items():
            campaign.ledger = searches.find(self._db, name) or campaign.ledger  # an ended one may have been forgotten
        for ledger in searches.active(self._db):
            if ledger.state == "running" and ledger.id not in self._campaigns and (self._serving or ledger.holder):
                self._campaigns[ledger.id] = campaign = Campaign(self._db, ledger)
                self._leases.inherit(campaign, self._now, alive=attempts_alive)
        self._pause_abandoned()
        self._leases.recall()

    def _tick(self, behind: bool) -> None:
        elapsed = self._clock() - self._now
        self._now += elapsed
        if self._transport.trouble or behind or elapsed > _LONGEST_TURN:
            self._leases.excuse(elapsed)
        for campaign, rate in self._clock_rates.items():
            campaign.ledger.seconds += min(elapsed, _LONGEST_TURN) * rate

    def _take_census(self, slots: int) -> None:
        """A search's clock runs while workers are at it, less the part of them that is compiling."""
        leases = self._leases.held.values()
        leased = {lease.campaign for lease in leases}
        started = Counter(lease.campaign for lease in leases if lease.started)
        compiling = Counter(lease.campaign for lease in leases if lease.compiling)
        self._clock_rates = {}
        for campaign in self._campaigns.values():
            campaign.ledger.jobs_running, campaign.ledger.compiling = started[campaign], compiling[campaign] > 0
            between_jobs = campaign in leased and not started and slots
            if campaign.running and (started[campaign] or between_jobs):
                self._clock_rates[campaign] = 1 - compiling[campaign] / max(1, started[campaign])

    def _review(self) -> None:
        self._next_review = self._now + _REVIEW_SECONDS
        self._leases.review(self._now)
        goals.sweep(self._db)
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
            queue_depth=sum(not lease.started for lease in leases.held.values()),
            counters=leases.counters,
            workers=leases.roster.views(self._now),
        )
        self._next_publication = self._now + min(len(live.workers) * _PUBLISH_SECONDS_PER_WORKER, _LONGEST_UNPUBLISHED)
        with suppress(OSError):  # if the disk is full, the next commit says so
            write_whole(self._home.live, live.model_dump_json().encode())
