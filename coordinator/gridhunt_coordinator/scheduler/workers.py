"""The workers that the scheduler has heard from, how long it waits for them, and whether any has stalled."""

import os
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from gridhunt_coordinator.schemas.views import Loss, Worker
from gridhunt_coordinator.schemas.views import now as timestamp
from gridhunt_puzzles.errors import InputError
from gridhunt_worker.logs import log
from gridhunt_worker.messages import PROTOCOL, Refusal, Restart


@dataclass(frozen=True)
class Settings:
    silence: float = 10  # seconds, for a worker that does not beat
    stall: float = 120  # for one that beats and finishes no step; five times this while it compiles
    unstarted: float = 3  # for a job that idle workers do not take
    recheck_share: float = 0.02  # of a cluster's exact jobs, chosen at random. 0 switches all rechecks off

    @classmethod
    def from_environment(cls) -> "Settings":
        seconds = 2, 1e9, "a number of seconds, at least 2"
        return cls(
            silence=_number("GRIDHUNT_LEASE_SECONDS", cls.silence, *seconds),
            stall=_number("GRIDHUNT_STALL_SECONDS", cls.stall, *seconds),
            recheck_share=_number("GRIDHUNT_RECHECK_SHARE", cls.recheck_share, 0, 1, "a number from 0 to 1"),
        )


def _number(name: str, default: float, least: float, most: float, wanted: str) -> float:
    with suppress(ValueError):
        if least <= (value := float(os.environ.get(name) or default)) <= most:
            return value
    raise InputError(f"{name} must be {wanted}")


MAX_WORKERS = 20_000
_FORGET_SECONDS = 600
_RATE_SECONDS = 3
_LATELY_SECONDS = 2
_LONGEST_REST = 60
_LOSSES_KEPT = 50


@dataclass
class WorkerState:
    name: str
    seen: float  # moved on by any time in which it could not be heard
    excused: float = 0  # that time
    plugins: frozenset[str] = frozenset()
    state: Literal["idle", "busy", "compiling", "lost", "refused"] = "idle"
    leaving: bool = False
    idle_since: float = 0
    search: str | None = None
    note: str | None = None
    jobs_done: int = 0
    failed: set[int] = field(default_factory=set)  # up to two of the jobs that failed here since one was finished
    refused_until: float = 0
    refused_for: float = 0  # seconds, which double each time
    nodes: int = 0  # since `counted_from`
    counted_from: float = 0
    nodes_per_second: float = 0

    @property
    def live(self) -> bool:
        return self.state not in ("lost", "refused") and not self.leaving

    def has(self, plugin: str | None) -> bool:
        return plugin is None or plugin in self.plugins

    def hear(self, now: float) -> None:
        self.seen, self.excused = now, 0

    def rest(self, now: float) -> None:
        if self.state != "idle" and now >= self.refused_until:
            self.state, self.idle_since, self.search, self.note = "idle", now, None, None

    def work(self, search: str | None, *, compiling: bool) -> None:
        """`search` is None for an attempt that is no longer wanted."""
        self.state, self.search, self.note = "compiling" if compiling else "busy", search, None

    def succeed(self) -> None:
        self.jobs_done += 1
        self.refused_for = 0
        self.failed.clear()

    def refuse(self, reason: str, now: float) -> Refusal:
        if not self.refused_for:
            log.warning("worker refused", worker=self.name, reason=reason)
        self.refused_for = min(max(1.0, 2 * self.refused_for), _LONGEST_REST)
        self.state, self.search, self.note, self.refused_until = "refused", None, reason, now + self.refused_for
        return Refusal(worker=self.name, reason=reason, seconds=self.refused_for)


class Workers:
    def __init__(self) -> None:
        self.members: dict[str, WorkerState] = {}
        self.faulty: dict[str, str] = {}  # those that reported a false bound, and what it was
        self.losses: deque[Loss] = deque(maxlen=_LOSSES_KEPT)  # newest first

    def hear(self, name: str, now: float) -> WorkerState:
        if name not in self.members:
            if len(self.members) >= MAX_WORKERS:
                del self.members[next(iter(self.members))]
            self.members[name] = WorkerState(name, now, idle_since=now, counted_from=now)
            log.info("worker joined", worker=name)
        member = self.members[name]
        member.hear(now)
        return member

    def hear_other_protocol(self, name: str, protocol: int, now: float) -> Refusal | None:
        """Every worker hears a refusal, so it is repeated ever less often."""
        member = self.hear(name, now)
        reason = f"it speaks protocol {protocol}, not {PROTOCOL}: install the coordinator's version of gridhunt"
        return member.refuse(reason, now) if now >= member.refused_until else None

    def blame(self, member: WorkerState, job: int, error: str, now: float) -> Refusal | None:
        """Rests a worker if this failure looks like its own, so that a broken machine uses up no job's attempts.

        That is when it has finished nothing, or has failed another job too, and some worker has not been failing.
        """
        if len(member.failed) < 2:
            member.failed.add(job)
        suspect = not member.jobs_done or len(member.failed) > 1
        if suspect and any(other.live and not other.failed for other in self.members.values()):
            return member.refuse(f"jobs fail on it, so it is resting: {error[:800]}", now)
        return None

    def leave(self, member: WorkerState) -> None:
        """It stays known for a while, since it beats until it has handed its work back."""
        if not member.leaving:
            member.leaving = True
            log.info("worker left", worker=member.name)

    def lose(self, name: str, note: str) -> None:
        if (member := self.members.get(name)) and member.state != "lost" and not member.leaving:
            member.state, member.note, member.search, member.refused_until = "lost", note, None, 0
            self.losses.appendleft(Loss(worker=name, at=timestamp(), cause=note))
            log.warning("worker lost", worker=name, reason=note)

    def able(self, plugin: str | None) -> list[WorkerState]:
        """The live workers that read this plug-in's queue, or for None the queue of the built-in puzzles."""
        return [member for member in self.members.values() if member.live and member.has(plugin)]

    def idle(self, now: float, plugin: str | None) -> list[float]:
        """For how long each able worker that has beaten lately has said that it has no job."""
        lately = (m for m in self.able(plugin) if m.state == "idle" and now - m.seen < _LATELY_SECONDS)
        return [member.seen - member.idle_since for member in lately]

    def excuse(self, seconds: float) -> None:
        for member in self.members.values():
            member.seen += seconds
            member.excused += seconds
            member.idle_since += seconds

    def review(self, now: float, silence: float) -> None:
        for name, member in list(self.members.items()):
            if now - member.seen > _FORGET_SECONDS:
                del self.members[name]
            elif now - member.seen > silence:
                self.lose(name, f"silent for {silence:g} s")
            if now - member.counted_from >= _RATE_SECONDS:
                member.nodes_per_second = member.nodes / (now - member.counted_from)
                member.nodes, member.counted_from = 0, now

    def views(self, now: float, wanted: set[str]) -> list[Worker]:
        """`wanted` holds the plug-ins that running searches need."""
        return [
            Worker(
                name=name,
                state=member.state,
                search=member.search,
                nodes_per_second=round(member.nodes_per_second),
                jobs_done=member.jobs_done,
                seconds_since_seen=round(now - member.seen + member.excused, 1),
                note=member.note or _lacking(wanted - member.plugins),
            )
            for name, member in self.members.items()
            if not member.leaving
        ]


def _lacking(plugins: set[str]) -> str | None:
    return f"it lacks the plug-in for {', '.join(sorted(plugins))}" if plugins else None


_NOTICE_SECONDS = 3
_RESTART_SECONDS = 10
_RESTARTING_SECONDS = 15  # a worker restarts as new processes, so a stall that is back this soon is the same one


class Stalls:
    """Notices that jobs wait beside idle workers that could run them, whatever the cause."""

    def __init__(self) -> None:
        self._idle_since: dict[str, float] = {}  # of each worker that has been passed over at every review
        self._restarted: dict[str, float] = {}
        self._began = self._noticed = float("-inf")
        self.seconds = 0.0  # for which the present stall has lasted, or 0

    def review(self, passed_over: Iterable[WorkerState], now: float, *, at_a_halt: bool) -> list[Restart]:
        """`at_a_halt` says that jobs wait and that none has started since the last review."""
        workers = {worker.name: worker for worker in passed_over}
        self._idle_since = {name: self._idle_since.get(name, now) for name in workers}
        self._restarted = {name: at for name, at in self._restarted.items() if now - at < _RESTART_SECONDS}
        # Up to its last beat, since a worker that has died is not idle.
        waits = {name: workers[name].seen - since for name, since in self._idle_since.items()}
        if (longest := max(waits.values(), default=0)) > _NOTICE_SECONDS:
            if now - self._noticed > _RESTARTING_SECONDS:
                self._began = now - longest
            self._noticed, self.seconds = now, now - self._began
        elif not at_a_halt or now - self._noticed > _RESTARTING_SECONDS:
            self.seconds = 0
        due = [name for name, wait in waits.items() if wait > _RESTART_SECONDS and name not in self._restarted]
        for name in due:
            self._restarted[name] = now
            log.warning("worker takes no jobs", worker=name, seconds=round(waits[name]))
        return [Restart(worker=name) for name in due]

    def clear(self, worker: str) -> None:
        self._idle_since.pop(worker, None)

    def excuse(self, seconds: float) -> None:
        self._idle_since = {name: since + seconds for name, since in self._idle_since.items()}
        self._began += seconds
        self._noticed += seconds
