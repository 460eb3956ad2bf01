"""The workers that the scheduler has heard from, how long it waits for them, and whether any has stalled."""

import math
import os
from collections import deque
from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import BaseModel, Field, ValidationError

from gridhunt_coordinator.schemas import views
from gridhunt_coordinator.transports import Departure
from gridhunt_puzzles.errors import InputError
from gridhunt_worker.logs import log
from gridhunt_worker.messages import Refusal, Restart

MAX_WORKERS = 20_000
STALL_SECONDS = 3  # for which jobs may wait beside idle workers, before they are sent again
_RESTART_SECONDS = 10  # and before those workers restart
_RESTARTING_SECONDS = 15  # a worker restarts as new processes, so a stall that is back this soon is the same one

_Seconds = Annotated[float, Field(ge=2, le=1e9)]


class Settings(BaseModel, validate_by_name=True):
    silence: _Seconds = Field(default=10, validation_alias="GRIDHUNT_LEASE_SECONDS")  # of a worker that does not beat
    stall: _Seconds = Field(default=120, validation_alias="GRIDHUNT_STALL_SECONDS")  # of one that finishes no step
    recheck_share: float = Field(default=0.02, ge=0, le=1, validation_alias="GRIDHUNT_RECHECK_SHARE")

    @classmethod
    def from_environment(cls) -> "Settings":
        try:
            return cls.model_validate({name: text for name, text in os.environ.items() if text}, by_name=False)
        except ValidationError as error:
            raise InputError("{loc[0]} is wrong: {msg}".format(**error.errors()[0])) from None


@dataclass
class WorkerState:
    name: str
    seen: float = 0  # on the clock `Workers.listened`, like the next two
    passed_over_since: float = 0  # from when it has been idle beside jobs that it could run
    restarted_at: float = -math.inf
    really_seen: float = 0
    plugins: frozenset[str] = frozenset()
    state: Literal["idle", "busy", "compiling", "lost", "refused"] = "idle"
    leaving: bool = False  # it stays known for a while, since it beats until it has handed its work back
    search: str | None = None
    note: str | None = None
    jobs_done: int = 0
    failed: set[int] = field(default_factory=set)  # up to two of the jobs that failed here since one was finished
    refused_until: float = 0
    refused_for: float = 0  # seconds, which double each time
    nodes: int = 0  # since its rate was last worked out
    nodes_per_second: float = 0

    @property
    def live(self) -> bool:
        return self.state not in ("lost", "refused") and not self.leaving

    @property
    def seconds_passed_over(self) -> float:
        """Up to its last beat, since a worker that has died is not idle."""
        return self.seen - self.passed_over_since

    def has(self, plugin: str | None) -> bool:
        return plugin is None or plugin in self.plugins

    def work(self, search: str | None, *, compiling: bool = False) -> None:
        """`search` is None for an attempt that is no longer wanted."""
        self.state, self.search, self.note = "compiling" if compiling else "busy", search, None
        self.passed_over_since = self.seen

    def view(self, now: float, wanted: set[str]) -> views.Worker:
        """`wanted` holds the plug-ins that running searches need."""
        lacking = ", ".join(sorted(wanted - self.plugins))
        note = self.note or (f"it lacks the plug-in for {lacking}" if lacking else None)
        age = round(now - self.really_seen, 1)
        return views.Worker.model_validate(vars(self) | {"note": note, "seconds_since_seen": age})


class Workers:
    def __init__(self, now: float, settings: Settings, *, alike: bool) -> None:
        """Workers that are alike, being one machine's, cannot check each other, and none is blamed for a failure."""
        self.now = self._counted_from = now
        self.settings, self.alike, self.recheck_share = settings, alike, 0 if alike else settings.recheck_share
        self.counters = views.Counters(job_seconds_buckets=[0] * (len(views.JOB_SECONDS_LIMITS) + 1))
        self.listened = 0.0  # a clock that stands still while workers cannot be heard, so that no such time counts
        self.members: dict[str, WorkerState] = {}
        self.faulty: dict[str, str] = {}  # those that reported a false bound, and what it was
        self.losses: deque[views.Loss] = deque(maxlen=50)  # newest first
        self.outbox: list[Departure] = []  # to be sent once the store has committed
        self.stall_seconds = 0.0  # for which the present stall has lasted
        self._stall_began = self._stall_noticed = -math.inf

    def hear(self, name: str) -> WorkerState:
        if name not in self.members:
            if len(self.members) >= MAX_WORKERS:
                del self.members[next(iter(self.members))]
            self.members[name] = WorkerState(name, passed_over_since=self.listened)
            log.info("worker joined", worker=name)
        member = self.members[name]
        member.seen, member.really_seen = self.listened, self.now
        return member

    def rest(self, member: WorkerState) -> None:
        if member.state != "idle" and self.now >= member.refused_until:
            member.work(None)
            member.state = "idle"

    def refuse(self, member: WorkerState, reason: str) -> None:
        """Every worker hears a refusal, so it is repeated ever less often."""
        if not member.refused_for:
            log.warning("worker refused", worker=member.name, reason=reason)
        if self.now >= member.refused_until:
            member.refused_for = min(max(1.0, 2 * member.refused_for), 60)
            member.refused_until = self.now + member.refused_for
            self.outbox.append(Refusal(worker=member.name, reason=reason, seconds=member.refused_for))
        member.state, member.search, member.note = "refused", None, reason

    def is_to_blame(self, member: WorkerState, job: int) -> bool:
        """Whether a failure looks like the worker's own, so that a broken machine uses up no job's attempts.

        That is when it has finished nothing, or has failed another job too, and some worker has not been failing.
        """
        if len(member.failed) < 2:
            member.failed.add(job)
        suspect = not self.alike and (not member.jobs_done or len(member.failed) > 1)
        return suspect and any(other.live and not other.failed for other in self.members.values())

    def lose(self, name: str, note: str) -> None:
        if (member := self.members.get(name)) and member.state != "lost" and not member.leaving:
            member.state, member.note, member.search, member.refused_until = "lost", note, None, 0
            self.losses.appendleft(views.Loss(worker=name, at=views.now(), cause=note))
            log.warning("worker lost", worker=name, reason=note)

    def able(self, plugin: str | None) -> list[WorkerState]:
        """The live workers that read this plug-in's queue, or for None the queue of the built-in puzzles."""
        return [member for member in self.members.values() if member.live and member.has(plugin)]

    def idle(self, plugin: str | None) -> list[WorkerState]:
        """The able workers that have lately said that they have no job."""
        return [member for member in self.able(plugin) if member.state == "idle" and self.listened - member.seen < 2]

    def review(self) -> None:
        for name, member in list(self.members.items()):
            if self.listened - member.seen > 600:  # it has been shown as lost for long enough
                del self.members[name]
            elif self.listened - member.seen > (silence := self.settings.silence):
                self.lose(name, f"silent for {silence:g} s")
        if (seconds := self.now - self._counted_from) >= 3:  # long enough for a steady rate
            self._counted_from = self.now
            for member in self.members.values():
                member.nodes_per_second, member.nodes = round(member.nodes / seconds), 0

    def review_stall(self, passed_over: set[str], *, at_a_halt: bool) -> None:
        """Notices that jobs wait beside idle workers, whatever the cause. `at_a_halt` says that none is starting."""
        now = self.listened
        for name, member in self.members.items():
            if name not in passed_over:
                member.passed_over_since = now
            elif member.seconds_passed_over > _RESTART_SECONDS and now - member.restarted_at >= _RESTART_SECONDS:
                member.restarted_at = now
                log.warning("worker takes no jobs", worker=name, seconds=round(member.seconds_passed_over))
                self.outbox.append(Restart(worker=name))
        is_new = now - self._stall_noticed > _RESTARTING_SECONDS
        longest = max((self.members[name].seconds_passed_over for name in passed_over), default=0)
        if longest > STALL_SECONDS:
            self._stall_began, self._stall_noticed = now - longest if is_new else self._stall_began, now
            self.stall_seconds = now - self._stall_began
        elif is_new or not at_a_halt:
            self.stall_seconds = 0
