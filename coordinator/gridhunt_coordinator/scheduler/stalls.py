"""Noticing that jobs wait beside idle workers that could run them, whatever the cause."""

from collections.abc import Iterable

from gridhunt_coordinator.scheduler.workers import WorkerState
from gridhunt_worker.logs import log
from gridhunt_worker.messages import Restart

_NOTICE_SECONDS = 3
_RESTART_SECONDS = 10
_RESTARTING_SECONDS = 15  # a worker restarts as new processes, so a stall that is back this soon is the same one


class Stalls:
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
