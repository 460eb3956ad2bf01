"""The scheduler's loop. Each turn is one transaction, and nothing is sent until it has committed."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from itertools import count

from gridhunt_coordinator.scheduler import campaigns
from gridhunt_coordinator.scheduler.commands import answer_commands
from gridhunt_coordinator.scheduler.dispatch import dispatch, preempt
from gridhunt_coordinator.scheduler.endings import stop_search
from gridhunt_coordinator.scheduler.launches import abandoned
from gridhunt_coordinator.scheduler.leases import Leases
from gridhunt_coordinator.scheduler.reports import ReportHandler
from gridhunt_coordinator.scheduler.search import ActiveSearch
from gridhunt_coordinator.scheduler.withdrawals import withdraw_refuted
from gridhunt_coordinator.scheduler.workers import Settings
from gridhunt_coordinator.schemas.views import Live
from gridhunt_coordinator.store import Db, faults, goals, jobs, mailbox, records
from gridhunt_coordinator.store.connection import begin
from gridhunt_coordinator.store.home import Home, write_whole
from gridhunt_coordinator.store.upkeep import trim_log
from gridhunt_coordinator.transports.base import MAX_BATCH, Transport
from gridhunt_puzzles.errors import Unavailable
from gridhunt_worker.logs import log
from gridhunt_worker.messages import Better, Wanted

_WAIT_SECONDS = 0.05  # for reports, before looking at the clock and the mailbox
_REVIEW_SECONDS = 0.25
_LONGEST_TURN = 2.0  # a longer one means that this process was held up, not its workers
_HAND_BACK_SECONDS = 1.5
_LATE_BEAT_SECONDS = 1.5
_BETWEEN_JOBS_SECONDS = 0.5
_WANTED_SECONDS = 2
_BEFORE_REPEATS_SECONDS = 1.0  # so that the next of a series of proofs need not wait for repeats to stop
# Some of a turn's work grows with the workers, so with many of them turns are spaced out and take more reports each.
_TURN_SECONDS_PER_WORKER = 50e-6
_PUBLISH_SECONDS_PER_WORKER = 1e-3
_LONGEST_SPACING = 0.25
_LONGEST_UNPUBLISHED = 5.0
_LOCKED = "waiting for another program to release its write lock on the store"


class Scheduler:
    def __init__(
        self,
        home: Home,
        db: Db,
        transport: Transport,
        settings: Settings,
        *,
        serving: bool,
        clock: Callable[[], float] = time.monotonic,
        ending: Callable[[], bool] = bool,
    ) -> None:
        """One that is not serving runs only the searches that a command is waiting for."""
        self._home, self._db, self._transport, self._serving = home, db, transport, serving
        self._leases = Leases(db, settings)
        self._searches: dict[str, ActiveSearch] = {}
        self._clock, self._now = clock, clock()
        self._running: list[ActiveSearch] = []  # as they were last loaded
        self._clock_rates: dict[ActiveSearch, float] = {}
        self._next_review = self._next_publication = self._next_turn = self._next_wanted = self._repeats_from = 0.0
        self._is_local, self._ending = transport.name == "local", ending
        self._recheck_share = 0 if self._is_local else settings.recheck_share  # one machine cannot check itself
        self._lock(self._db)
        withdraw_refuted(db)
        self._leases.workers.faulty.update(faults.faulty_workers(db))
        self._last_fault, self._last_record = faults.last(db), 0
        self._load(attempts_alive=transport.workers_survive)

    @property
    def seconds_to_next_turn(self) -> float:
        return max(0.0, self._next_turn - self._clock())

    def turn(self, *, closing: bool = False) -> None:
        reports = self._transport.receive(_WAIT_SECONDS)
        behind = len(reports) >= MAX_BATCH
        self._lock(self._db)
        self._tick(behind)
        leases, scores = self._leases, {search: search.best.to_beat for search in self._searches.values()}
        handler = ReportHandler(self._db, leases, self._now, workers_alike=self._is_local)
        for report in reports:
            handler.hear(report)
        if files := mailbox.waiting(self._home):
            self._save(everything=True)
            answer_commands(self._home, self._db, files, self._lock)
            self._lock(self._db)
            self._load(attempts_alive=False)
        self._heed_faults()
        if reviewing := self._now >= self._next_review:
            self._review()
            self._give_way()
        slots = len(leases.workers.able(None))
        for name, search in self._searches.items():
            search.advance(max(1, len(leases.workers.able(search.plugin)) if search.plugin else slots))
            score = search.best.to_beat
            if score is not None and (search in handler.out_of_date or score != scores.get(search)):
                leases.outbox.append(Better(search=name, score=score))
        leases.recall(everything=closing)
        self._follow_endings()
        if slots and not closing and not self._transport.trouble:
            if reviewing:
                preempt(leases, self._searches.values(), self._now)
            dispatch(self._db, leases, self._searches.values(), self._now)
        self._count_jobs()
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

    def _lock(self, db: Db) -> None:
        """Waits for as long as another program, such as a database browser, holds the write lock."""
        seconds = count()

        def waiting() -> None:
            if self._ending():
                raise Unavailable(f"it ended while {_LOCKED}")
            if next(seconds) % 60 == 0:
                log.warning(_LOCKED, store=str(self._home.database))
            self._publish(_LOCKED)

        begin(db, waiting)

    def _load(self, *, attempts_alive: bool) -> None:
        """Brings the active in line with the store, which commands change."""
        for search in self._searches.values():
            search.reload()
        for row in campaigns.due(self._db):
            if row.id not in self._searches and (self._serving or row.holder):
                self._searches[row.id] = search = ActiveSearch(self._db, row, self._leases.workers, self._recheck_share)
                self._leases.inherit(search, self._now, alive=attempts_alive)
        self._pause_abandoned()
        self._running = [search for search in self._searches.values() if search.running]
        self._give_way()

    def _give_way(self) -> None:
        """Repeats leave the workers to a search above them, since it can share out its jobs only among idle ones."""
        top = max((search.row.request.priority for search in self._running), default=0)
        for search in self._running:
            is_outranked = search.row.request.priority < top or self._now < self._repeats_from
            search.gives_way = search.row.repeats and is_outranked
        self._leases.recall()

    def _follow_endings(self) -> None:
        """After a search has stopped, it may be another board's turn, or time to repeat its jobs."""
        if stopped := [search.row for search in self._running if not search.running]:
            self._repeats_from = self._now + _BEFORE_REPEATS_SECONDS
            self._save(everything=True)
            for row in stopped:
                if row.campaign and not row.resumable:
                    self._searches.pop(row.id, None)
                    campaigns.take_next_board(self._db, row)
            self._load(attempts_alive=False)

    def _heed_faults(self) -> None:
        if found := faults.since(self._db, self._last_fault):
            self._last_fault = found[-1].id
            for search in self._searches.values():
                search.heed(found)
            self._save(everything=True)
            self._load(attempts_alive=False)  # a fault may have launched audits

    def _tick(self, behind: bool) -> None:
        elapsed = self._clock() - self._now
        self._now += elapsed
        if self._transport.trouble or behind or elapsed > _LONGEST_TURN:
            self._leases.excuse(elapsed)
        for search, rate in self._clock_rates.items() if not self._transport.trouble else ():
            working_until = search.heard_at + (_LATE_BEAT_SECONDS if search.row.jobs_running else _BETWEEN_JOBS_SECONDS)
            search.row.seconds += rate * max(0.0, min(self._now, working_until) - (self._now - elapsed))

    def _count_jobs(self) -> None:
        """A search's clock runs while workers are heard to be at it, less the part of them that is compiling."""
        leases = self._leases.held.values()
        started = Counter(lease.search for lease in leases if lease.started)
        compiling = Counter(lease.search for lease in leases if lease.compiling)
        self._clock_rates = {}
        for search in self._searches.values():
            search.row.jobs_running, search.row.compiling = started[search], compiling[search] > 0
            search.has_compiled |= search.row.compiling
            if search.row.compiling and not search.row.worker_seconds:  # its clock starts after the last spell
                search.row.seconds = search.row.turn_began
            search.share_running = 0.0
            search.row.waiting_for = self._awaited(search, started)
            if search.running:
                self._clock_rates[search] = 1 - compiling[search] / max(1, started[search])
        for lease in leases:
            if lease.progress:
                lease.search.share_running += lease.weight * lease.progress

    def _awaited(self, search: ActiveSearch, started: Counter[ActiveSearch]) -> str | None:
        if self._transport.trouble:
            return "Redis"
        if started[search] or self._now < search.heard_at + _LATE_BEAT_SECONDS:
            return None
        if not self._leases.workers.able(plugin := search.plugin):
            return f"a worker that has the plug-in for {plugin}" if plugin else "a worker"
        if any(other.row.request.priority > search.row.request.priority for other in started):
            return "searches of a higher priority"
        if not all(map(search.rechecks.can_run, jobs.waiting(self._db, search.row.id, 1))):
            return "another worker, to run again what these have done"
        return "a worker to take its jobs" if self._leases.workers.idle(self._now, plugin) else "a worker to come free"

    def _review(self) -> None:
        self._next_review = self._now + _REVIEW_SECONDS
        self._leases.review(self._now)
        if self._now >= self._next_wanted:
            self._next_wanted = self._now + _WANTED_SECONDS
            self._leases.outbox += [Wanted(plugin=plugin) for plugin in self._wanted_plugins()]
        goals.sweep(self._db)
        self._pause_abandoned()
        if self._last_record != (last := records.last(self._db)):
            self._last_record = last
            for search in self._searches.values():
                search.best.take_up_known()
        busy = {lease.search for lease in self._leases.held.values()}
        for name, search in list(self._searches.items()):
            if not search.running and search not in busy:
                if search.row.resumable:
                    search.save()
                del self._searches[name]

    def _wanted_plugins(self) -> set[str]:
        return {plugin for search in self._searches.values() if search.running and (plugin := search.plugin)}

    def _pause_abandoned(self) -> None:
        for search in self._searches.values():
            row = search.row
            if abandoned(self._home, row):
                self._home.forget_holder(row.holder or "")
                search.save()
                stop_search(self._db, row, "paused", "the command that ran it has ended")

    def _save(self, *, everything: bool) -> None:
        for search in self._searches.values():
            if search.row.resumable and (everything or search.changed):
                search.save()

    def _send(self) -> None:
        leases = self._leases
        if leases.outbox:
            self._transport.send(leases.outbox)
        for worker in leases.evicted:
            self._transport.evict(worker)
        leases.outbox, leases.evicted = [], []

    def _publish(self, trouble: str | None = None) -> None:
        leases, wanted = self._leases, self._wanted_plugins()
        queued = [lease for lease in leases.held.values() if not lease.started]
        live = Live(
            at=time.time(),
            serving=self._serving,
            transport=self._transport.name,
            trouble=trouble or self._transport.trouble,
            queue_depth=len(queued),
            retries_queued=sum(lease.job.attempts > 0 for lease in queued),
            stall_seconds=round(leases.stalls.seconds, 1),
            missing_plugins=sorted(plugin for plugin in wanted if not leases.workers.able(plugin)),
            counters=leases.counters,
            workers=leases.workers.views(self._now, wanted),
            losses=list(leases.workers.losses),
        )
        self._next_publication = self._now + min(len(live.workers) * _PUBLISH_SECONDS_PER_WORKER, _LONGEST_UNPUBLISHED)
        with suppress(OSError):  # if the disk is full, the next commit says so
            write_whole(self._home.live, live.model_dump_json().encode())
