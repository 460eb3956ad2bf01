"""A worker process for one machine: jobs arrive on standard input, and reports leave on standard output."""

import ctypes
import os
import queue
import signal
import sys
import threading

from gridhunt_worker.messages import Job, read_instruction
from gridhunt_worker.names import passing_name
from gridhunt_worker.runner import Runner


class _Process(Runner):
    def __init__(self, memory: int) -> None:
        self._out = os.fdopen(os.dup(1), "w", encoding="utf-8")
        os.dup2(2, 1)  # so that a stray print cannot damage a report
        self._lock = threading.Lock()
        self._jobs: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        super().__init__(passing_name(), memory, ctypes.c_bool())

    def send(self, report: str, *, insist: bool) -> bool:
        try:
            with self._lock:
                print(report, file=self._out, flush=True)
        except OSError:
            os._exit(0)
        return True

    def _listen(self) -> None:
        for message in map(read_instruction, sys.stdin.buffer):
            if isinstance(message, Job):
                self._jobs.put(message)
            else:
                self.hear(message)
        os._exit(0)  # the coordinator has gone, even if it was killed

    def _leave(self, *_: object) -> None:
        self.leaving.value = True
        self._jobs.put(None)

    def work(self) -> None:
        signal.signal(signal.SIGTERM, self._leave)
        for duty in (self._listen, self.beat_for_ever):
            threading.Thread(target=duty, daemon=True).start()
        while job := self._jobs.get():
            self.run(job)
        self.beat(leaving=True)
        os._exit(0)


if __name__ == "__main__":
    _Process(int(sys.argv[1])).work()
