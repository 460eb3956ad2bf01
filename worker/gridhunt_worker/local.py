"""A worker process for one machine: jobs arrive on standard input, and reports leave on standard output."""

import os
import queue
import signal
import sys
import threading

from gridhunt_worker.messages import Job, read_instruction
from gridhunt_worker.names import passing_name
from gridhunt_worker.runner import Runner


class _Pipe:
    def __init__(self) -> None:
        self._out = os.fdopen(os.dup(1), "w", encoding="utf-8")
        os.dup2(2, 1)  # so that a stray print cannot damage a report
        self._lock = threading.Lock()
        self.told_to_leave = False

    def send(self, report: str, *, insist: bool) -> bool:
        try:
            with self._lock:
                print(report, file=self._out, flush=True)
        except OSError:
            os._exit(0)
        return True

    def leaving(self) -> bool:
        return self.told_to_leave


def main(memory: int) -> None:
    pipe = _Pipe()
    runner = Runner(passing_name(), pipe, memory)
    jobs: queue.SimpleQueue[Job | None] = queue.SimpleQueue()

    def listen() -> None:
        for line in sys.stdin.buffer:
            message = read_instruction(line)
            if isinstance(message, Job):
                jobs.put(message)
            else:
                runner.hear(message)
        os._exit(0)  # the coordinator has gone, even if it was killed

    def leave(*_: object) -> None:
        pipe.told_to_leave = True
        jobs.put(None)

    signal.signal(signal.SIGTERM, leave)
    for duty in (listen, runner.beat_for_ever):
        threading.Thread(target=duty, daemon=True).start()
    while job := jobs.get():
        runner.run(job)
    runner.beat(leaving=True)
    os._exit(0)


if __name__ == "__main__":
    main(int(sys.argv[1]))
