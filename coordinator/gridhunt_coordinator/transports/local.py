"""Worker processes on this machine, joined by pipes. No server is needed."""

import os
import queue
import subprocess
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

from gridhunt_coordinator.transports import Arrival, Death, Departure, Evict
from gridhunt_puzzles.errors import Unavailable
from gridhunt_worker import processes
from gridhunt_worker.messages import Control, Final, Job, Stop, read_report
from gridhunt_worker.resources import job_memory

_MAX_FAILED_STARTS = 5


class _Child:
    """A worker process. Writing to it never blocks, even if it is frozen."""

    def __init__(self, memory: int) -> None:
        self.process = processes.start("gridhunt_worker.local", memory, stdout=subprocess.PIPE)
        self._plugin_files = os.environ.get("GRIDHUNT_PLUGINS")
        self.name: str | None = None  # known once it has started
        self.token: str | None = None
        self.outbox: queue.SimpleQueue[Job | Control | None] = queue.SimpleQueue()
        threading.Thread(target=self._write, daemon=True).start()

    def hear(self, message: Departure) -> None:
        """A purge needs nothing, since the stops that come with it empty the queue."""
        if isinstance(message, Control):
            self.outbox.put(message)
        if isinstance(message, Evict) and message.worker == self.name:
            self.process.kill()
        elif self.name and not self.token and self._plugin_files != os.environ.get("GRIDHUNT_PLUGINS"):
            self.process.terminate()  # its successor will have the plug-ins that were loaded since

    def _write(self) -> None:
        assert self.process.stdin
        with suppress(OSError), self.process.stdin as pipe:
            while message := self.outbox.get():
                pipe.write(message.model_dump_json().encode() + b"\n")
                pipe.flush()


class LocalTransport:
    name: Literal["local", "redis"] = "local"
    trouble: str | None = None

    def __init__(self, workers: int) -> None:
        self._memory = job_memory(max(1, workers))
        self._arrivals: queue.SimpleQueue[Arrival] = queue.SimpleQueue()
        self._lock = threading.Lock()  # guards the three below, and each child's token
        self._children: list[_Child] = []
        self._queued: dict[str, Job] = {}
        self._closed = False
        self._failure: str | None = None
        self._keepers = [threading.Thread(target=self._keep_a_child, daemon=True) for _ in range(workers)]
        for keeper in self._keepers:
            keeper.start()

    def send(self, messages: Sequence[Departure]) -> None:
        with self._lock:
            for message in messages:
                if isinstance(message, Job):
                    self._queued[message.token] = message
                elif isinstance(message, Stop) and message.token in self._queued:
                    del self._queued[message.token]
                else:
                    for child in self._children:
                        child.hear(message)
            self._hand_out()

    def receive(self, timeout: float) -> list[Arrival]:
        if self._failure:
            raise Unavailable(self._failure)
        with suppress(queue.Empty):
            return [self._arrivals.get(timeout=timeout), *(self._arrivals.get() for _ in range(self._arrivals.qsize()))]
        return []

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for child in self._children:
                child.process.kill()
        for keeper in self._keepers:
            keeper.join()

    def _hand_out(self) -> None:
        for child in self._children:
            if self._queued and child.name and not child.token:
                child.token = next(iter(self._queued))
                child.outbox.put(self._queued.pop(child.token))

    def _keep_a_child(self) -> None:
        """Starts a worker, and another whenever it dies."""
        failed_starts = 0
        while failed_starts < _MAX_FAILED_STARTS:
            with self._lock:
                if self._closed:
                    return
                try:
                    self._children.append(child := _Child(self._memory))
                except OSError as error:
                    self._failure = f"cannot start a worker process: {error.strerror}"
                    return
            self._listen(child)
            with self._lock:
                self._children.remove(child)
            child.outbox.put(None)
            status = child.process.wait()
            failed_starts = 0 if child.name else failed_starts + 1
            if child.name:
                cause = f"it was killed by signal {-status}" if status < 0 else f"it exited with status {status}"
                self._arrivals.put(Death(child.name, cause))
            time.sleep(0 if self._closed else 0.2)
        self._failure = f"worker processes exit as they start, with status {status}"

    def _listen(self, child: _Child) -> None:
        assert child.process.stdout
        with child.process.stdout as pipe:
            for line in pipe:
                self._arrivals.put(report := read_report(line))
                if report and ((isinstance(report, Final) and not report.successor) or not child.name):
                    with self._lock:
                        child.name, child.token = report.worker, None
                        self._hand_out()
