"""The scheduler's loop. Each turn is one transaction, and nothing is sent until it has committed."""

import time
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass

from gridhunt_coordinator.scheduler import campaigns
from gridhunt_coordinator.scheduler.commands import answer_commands
from gridhunt_coordinator.scheduler.dispatch import dispatch, preempt
from gridhunt_coordinator.scheduler.launches import abandoned
from gridhunt_coordinator.scheduler.leases import Lease, Leases
from gridhunt_coordinator.scheduler.reports import ReportHandler
from gridhunt_coordinator.scheduler.search import ActiveSearch
from gridhunt_coordinator.scheduler.withdrawals import withdraw_refuted
from gridhunt_coordinator.scheduler.workers import Settings, Workers
from gridhunt_coordinator.schemas.views import Live
from gridhunt_coordinator.store import Db, faults, jobs, mailbox, records
from gridhunt_coordinator.store.connection import begin, trim_log
from gridhunt_coordinator.store.home import Home, write_whole
from gridhunt_coordinator.transports import MAX_BATCH, Transport
from gridhunt_puzzles.errors import Unavailable
from gridhunt_worker.logs import log
from gridhunt_worker.messages import Better, Wanted

_LONGEST_TURN = 2.0  # a longer one means that this process was held up, not its workers
_LATE_BEAT_SECONDS = 1.5
_BETWEEN_JOBS_SECONDS = 0.5
# Some of a turn's work grows with the workers, so with many of them turns are spaced out and take more reports each.
_TURN_SECONDS_PER_WORKER = 50e-6
_LOCKED = "waiting for another program to release its write lock on the store"


@dataclass
class Scheduler:
    _home: Home
    _db: Db
    _transport: Transport
    _settings: Settings
    serving: bool  # if not, it runs only the searches that a command is waiting for
    clock: Callable[[], float] = time.monotonic
    ending: Callable[[], bool] = bool

    def __post_init__(self) -> None:
        db, is_local = self._db, self._transport.name == "local"  # and so its workers end with it
        self._workers = Workers(self.clock(), self._settings, alike=is_local)
        self._leases = Leases(db, self._workers)
        self._reports = ReportHandler(db, self._leases)
        self._searches: dict[str, ActiveSearch] = {}
        self._running: list[ActiveSearch] = []  # as they were last loaded
        self._next_review = self._next_wanted = self._repeats_from = 0.0
        self._lock(db)
        withdraw_refuted(db)
        self._workers.faulty.update(faults.faulty_workers(db))
        self._last_fault, self._last_record = faults.last(db), 0
        self._load(attempts_alive=not is_local)

    def turn(self, *, closing: bool = False) -> float:
        """Returns the seconds to wait before the next."""
        reports, workers = self._transport.receive(timeout=0.05), self._workers
        behind = len(reports) >= MAX_BATCH
        self._lock(self._db)
        self._tick(behind)
        for report in reports:
            self._reports.hear(report)
        if files := mailbox.waiting(self._home):
            self._save(everything=True)
            answer_commands(self._home, self._db, files, self._lock)
            self._lock(self._db)
            self._load()
        if found := faults.read(self._db, after=self._last_fault):
            self._last_fault = found[-1].id
            for search in self._searches.values():
                search.heed(found)
            self._save(everything=True)
            self._load()  # a fault may have launched audits
        if reviewing := workers.now >= self._next_review:
            self._review()
        slots = len(workers.able(None))
        for name, search in self._searches.items():
            search.advance(max(1, len(workers.able(search.plugin)) if search.plugin else slots))
            if (score := search.best.to_beat) is not None and score != search.announced:
                search.announced = score
                workers.outbox.append(Better(search=name, score=score))
        self._follow_endings()
        self._give_way()
        self._leases.recall(everything=closing)
        if slots and not closing and not self._transport.trouble:
            if reviewing:
                preempt(self._leases, self._searches.values())
            dispatch(self._db, self._leases, self._searches.values())
        self._count_jobs()
        self._save(everything=reviewing)
        self._db.commit()
        if workers.outbox:
            self._transport.send(workers.outbox)
            workers.outbox = []
        if reviewing:
            self._publish()
            trim_log(self._db, self._home)
        return 0 if behind else max(0, workers.now + min(slots * _TURN_SECONDS_PER_WORKER, 0.25) - self.clock())

    def close(self) -> None:
        """Workers that end with us get a moment to hand their work back. The others carry on."""
        deadline, leases = self.clock() + 1.5, self._leases.held.values()
        while self._workers.alike and self.clock() < deadline and not all(lease.compiling for lease in leases):
            self.turn(closing=True)
        self._save(everything=True)
        self._db.commit()

    def _lock(self, db: Db) -> None:
        """Waits for as long as another program, such as a database browser, holds the write lock."""

        def waiting(tries: int) -> None:
            if self.ending():
                raise Unavailable(f"it ended while {_LOCKED}")
            if tries % 300 == 0:  # about once a minute
                log.warning(_LOCKED, store=str(self._home.database))
            self._publish(_LOCKED)

        begin(db, waiting)

    def _load(self, *, attempts_alive: bool = False) -> None:
        """Brings the active in line with the store, which commands change."""
        for search in self._searches.values():
            search.reload()
        for row in campaigns.due(self._db):
            if row.id not in self._searches and (self.serving or row.holder):
                self._searches[row.id] = search = ActiveSearch(self._db, row, self._workers)
                self._leases.inherit(search, alive=attempts_alive)
        self._pause_abandoned()
        self._running = [search for search in self._searches.values() if search.running]

    def _give_way(self) -> None:
        """Repeats leave the workers to a search above them, since it can share out its jobs only among idle ones."""
        top = max((search.row.request.priority for search in self._running), default=0)
        for search in self._searches.values():
            is_outranked = search.row.request.priority < top or self._workers.now < self._repeats_from
            search.wants_workers = search.running and not (search.row.repeats and is_outranked)

    def _follow_endings(self) -> None:
        """After a search has stopped, it may be another board's turn, or time to repeat its jobs."""
        if stopped := [search.row for search in self._running if not search.running]:
            self._repeats_from = self._workers.now + 1  # so that the next of a series of proofs need not wait
            self._save(everything=True)
            for row in stopped:
                if row.campaign and not row.resumable:
                    self._searches.pop(row.id, None)
                    campaigns.take_next_board(self._db, row)
            self._load()

    def _tick(self, behind: bool) -> None:
        """A search's clock runs while workers are heard to be at it, less the part of them that is compiling."""
        workers, before = self._workers, self._workers.now
        workers.now = self.clock()
        if self._transport.trouble:
            return
        if not behind and workers.now - before <= _LONGEST_TURN:
            workers.listened += workers.now - before
        for search in self._searches.values():
            working_until = search.heard_at + (_LATE_BEAT_SECONDS if search.row.jobs_running else _BETWEEN_JOBS_SECONDS)
            search.row.seconds += search.clock_rate * max(0.0, min(workers.now, working_until) - before)

    def _count_jobs(self) -> None:
        started: dict[ActiveSearch, list[Lease]] = {}
        for lease in self._leases.held.values():
            if lease.started:
                started.setdefault(lease.search, []).append(lease)
        for search in self._searches.values():
            row, own = search.row, started.get(search, [])
            compiling = sum(lease.compiling for lease in own)
            row.jobs_running, row.compiling, row.waiting_for = len(own), compiling > 0, self._awaited(search, started)
            search.has_compiled |= row.compiling
            if compiling and not row.worker_seconds:  # its clock starts after the last spell
                row.seconds = row.turn_began
            search.clock_rate = 1 - compiling / max(1, len(own)) if search.running else 0
            search.share_running = sum(lease.weight * lease.progress for lease in own if lease.progress)

    def _awaited(self, search: ActiveSearch, started: Collection[ActiveSearch]) -> str | None:
        if self._transport.trouble:
            return "Redis"
        if search in started or self._workers.now < search.heard_at + _LATE_BEAT_SECONDS:
            return None
        if not self._workers.able(plugin := search.plugin):
            return f"a worker that has the plug-in for {plugin}" if plugin else "a worker"
        if any(other.row.request.priority > search.row.request.priority for other in started):
            return "searches of a higher priority"
        if not all(map(search.rechecks.can_run, jobs.waiting(self._db, search.row.id, 1))):
            return "another worker, to run again what these have done"
        return "a worker to take its jobs" if self._workers.idle(plugin) else "a worker to come free"

    def _review(self) -> None:
        self._next_review = self._workers.now + min(max(0.25, len(self._workers.members) / 1000), 1)  # it visits each
        self._leases.review()
        if self._workers.now >= self._next_wanted:
            self._next_wanted = self._workers.now + 2
            self._workers.outbox += [Wanted(plugin=plugin) for plugin in self._wanted_plugins()]
        self._pause_abandoned()
        if self._last_record != (last := records.last(self._db)):
            self._last_record = last
            for search in self._searches.values():
                search.best.take_up_known()
        busy = {lease.search for lease in self._leases.held.values()}
        for name in [name for name, search in self._searches.items() if not (search.running or search in busy)]:
            if (search := self._searches.pop(name)).row.resumable:
                search.save()

    def _wanted_plugins(self) -> set[str]:
        return {plugin for search in self._searches.values() if search.running and (plugin := search.plugin)}

    def _pause_abandoned(self) -> None:
        for search in self._searches.values():
            if abandoned(self._home, search.row):
                self._home.forget_holder(search.row.holder or "")
                search.stop("paused", "the command that ran it has ended")

    def _save(self, *, everything: bool) -> None:
        for search in self._searches.values():
            if search.row.resumable and (everything or search.changed or search.goals.unsaved):
                search.save()

    def _publish(self, trouble: str | None = None) -> None:
        workers, wanted = self._workers, self._wanted_plugins()
        queued = [lease for lease in self._leases.held.values() if not lease.started]
        live = Live(
            at=time.time(),
            serving=self.serving,
            transport=self._transport.name,
            trouble=trouble or self._transport.trouble,
            queue_depth=len(queued),
            retries_queued=sum(lease.job.attempts > 0 for lease in queued),
            stall_seconds=round(workers.stall_seconds, 1),
            missing_plugins=sorted(plugin for plugin in wanted if not workers.able(plugin)),
            counters=workers.counters,
            workers=[member.view(workers.now, wanted) for member in workers.members.values() if not member.leaving],
            losses=list(workers.losses),
        )
        with suppress(OSError):  # if the disk is full, the next commit says so
            write_whole(self._home.live, live.model_dump_json().encode())
