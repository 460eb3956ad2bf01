"""The workers that the scheduler has heard from."""

from dataclasses import dataclass
from typing import Literal

from gridhunt_coordinator.views import Worker
from gridhunt_worker.logs import log

MAX_WORKERS = 20_000
_FORGET_SECONDS = 600
_RATE_SECONDS = 3


@dataclass
class Member:
    seen: float
    state: Literal["idle", "busy", "compiling", "lost", "refused"] = "idle"
    idle_since: float = 0
    search: str | None = None
    note: str | None = None
    jobs_done: int = 0
    nodes: int = 0  # since `counted_from`
    counted_from: float = 0
    nodes_per_second: float = 0

    @property
    def live(self) -> bool:
        return self.state not in ("lost", "refused")

    def rest(self, now: float) -> None:
        if self.state != "idle":
            self.state, self.idle_since, self.search, self.note = "idle", now, None, None


class Roster:
    def __init__(self) -> None:
        self.members: dict[str, Member] = {}

    def hear(self, name: str, now: float) -> Member:
        if name not in self.members:
            if len(self.members) >= MAX_WORKERS:
                del self.members[next(iter(self.members))]
            self.members[name] = Member(now, idle_since=now, counted_from=now)
            log.info("worker joined", worker=name)
        member = self.members[name]
        member.seen = now
        return member

    def leave(self, name: str) -> None:
        if self.members.pop(name, None):
            log.info("worker left", worker=name)

    def lose(self, name: str, note: str) -> None:
        if (member := self.members.get(name)) and member.live:
            member.state, member.note, member.search = "lost", note, None
            log.warning("worker lost", worker=name, reason=note)

    def is_live(self, name: str) -> bool:
        return name in self.members and self.members[name].live

    @property
    def slots(self) -> int:
        return sum(member.live for member in self.members.values())

    def longest_idle(self, now: float) -> float:
        """Among workers that have beaten lately, for how long one has said that it has no job."""
        idle = (m.seen - m.idle_since for m in self.members.values() if m.state == "idle" and now - m.seen < 2)
        return max(idle, default=0.0)

    def review(self, now: float, patience: float) -> None:
        for name, member in list(self.members.items()):
            if now - member.seen > _FORGET_SECONDS:
                del self.members[name]
            elif now - member.seen > patience:
                self.lose(name, f"silent for {patience:g} s")
            if now - member.counted_from >= _RATE_SECONDS:
                member.nodes_per_second = member.nodes / (now - member.counted_from)
                member.nodes, member.counted_from = 0, now

    def views(self, now: float) -> list[Worker]:
        return [
            Worker(
                name=name,
                state=member.state,
                search=member.search,
                nodes_per_second=round(member.nodes_per_second),
                jobs_done=member.jobs_done,
                seconds_since_seen=round(now - member.seen, 1),
                note=member.note,
            )
            for name, member in self.members.items()
        ]
