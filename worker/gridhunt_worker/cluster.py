"""A cluster worker: a Celery pool whose processes each run jobs, beat, and listen to the control channel."""

import logging
import mmap
import os
import signal
import sys
import threading
import time
import warnings
from typing import Any

from celery import signals
from redis import RedisError

from gridhunt_worker.broker import MAX_REPORTS, QUEUE, TASK, Broker
from gridhunt_worker.logs import log, start_logging
from gridhunt_worker.messages import Job, read_instruction
from gridhunt_worker.resources import job_memory
from gridhunt_worker.runner import Runner

_RETRY_SECONDS = 0.5
_TRIES_WHEN_LEAVING = 4


class _Process:
    """One process of the pool, and its link to the coordinator."""

    def __init__(self, broker: Broker, leaving: mmap.mmap, memory: int) -> None:
        self._broker = broker
        self._redis = broker.connect()
        self._leaving = leaving
        self._refusal = ""
        self.runner = Runner(self, memory)
        self.runner.start_beating()
        threading.Thread(target=self._listen, daemon=True).start()

    def send(self, report: str, *, insist: bool) -> None:
        tries_left = _TRIES_WHEN_LEAVING
        while True:
            try:
                self._redis.xadd(self._broker.reports, {"report": report}, maxlen=MAX_REPORTS)
                return
            except (RedisError, OSError):
                tries_left -= self.leaving()
                if not insist or not tries_left:
                    return
                time.sleep(_RETRY_SECONDS)

    def leaving(self) -> bool:
        return bool(self._leaving[0])

    def refused(self, reason: str) -> None:
        if reason != self._refusal:
            self._refusal = reason
            log.error("this worker gets no jobs", reason=reason)

    def run(self, payload: object) -> None:
        job = read_instruction(payload) if isinstance(payload, str) else None
        if not isinstance(job, Job):
            self.runner.hear(None)
            return
        # systemd and Slurm signal the whole pool, and by default that would end this job without a report.
        usual = signal.signal(signal.SIGTERM, self._leave)
        try:
            self.runner.run(job)
        finally:
            signal.signal(signal.SIGTERM, usual)

    def _leave(self, *_: object) -> None:
        self._leaving[0] = 1
        os.kill(os.getppid(), signal.SIGTERM)

    def _listen(self) -> None:
        while True:
            try:
                with self._redis.pubsub(ignore_subscribe_messages=True) as channel:
                    channel.subscribe(self._broker.control)
                    while True:
                        heard = channel.get_message(timeout=10)
                        if heard is None:
                            channel.ping()  # finds a connection that died silently
                        elif heard["type"] == "message":
                            message = read_instruction(heard["data"])
                            self.runner.hear(None if isinstance(message, Job) else message)
            except (RedisError, OSError):
                time.sleep(_RETRY_SECONDS)


def wait_for(broker: Broker) -> None:
    said = ""
    while True:
        try:
            with broker.connect() as redis:
                redis.ping()
            return
        except (RedisError, OSError) as error:
            if said != (said := str(error)):
                log.warning("waiting for Redis", redis=str(broker), reason=said)
            time.sleep(_RETRY_SECONDS)


def work(broker: Broker, processes: int) -> None:
    """Runs until SIGTERM or Ctrl-C, and then hands back what is unfinished."""
    wait_for(broker)
    app = broker.celery()
    leaving = mmap.mmap(-1, 1)  # one byte that the pool's processes share
    here: list[_Process] = []  # in each of them, itself

    def start(**_: Any) -> None:
        here.append(_Process(broker, leaving, job_memory(processes)))

    def leave(**_: Any) -> None:
        leaving[0] = 1

    def run(*payloads: object, **_: object) -> None:
        here[0].run(payloads[0] if payloads else None)

    app.task(name=TASK)(run)
    signals.setup_logging.connect(lambda **_: None, weak=False)
    signals.worker_process_init.connect(start, weak=False)
    signals.worker_shutting_down.connect(leave, weak=False)
    signals.worker_process_shutdown.connect(lambda **_: here[0].runner.beat(leaving=True), weak=False)
    logging.getLogger("celery.worker.consumer.consumer").addFilter(_drop_traceback)
    warnings.filterwarnings("ignore", message="(?s).*superuser privileges")
    log.info("worker started", redis=str(broker), namespace=broker.namespace, processes=processes)
    app.Worker(
        concurrency=processes,
        pool="prefork",
        queues=[QUEUE],
        quiet=True,
        without_mingle=True,
        without_gossip=True,
        without_heartbeat=True,
    ).start()


def _drop_traceback(record: logging.LogRecord) -> bool:
    """A lost connection is routine, and Celery's message about it says enough."""
    record.exc_info = None
    return True


def _work_for_serve(processes: int) -> None:
    """The workers that `gridhunt serve` starts for itself, which leave when it closes their standard input."""

    def leave_with_parent() -> None:
        os.read(0, 1)
        os.kill(os.getpid(), signal.SIGTERM)

    broker = Broker(os.environ["GRIDHUNT_REDIS"], os.environ["GRIDHUNT_NAMESPACE"])
    start_logging(broker.without_secret)
    threading.Thread(target=leave_with_parent, daemon=True).start()
    work(broker, processes)


if __name__ == "__main__":
    _work_for_serve(int(sys.argv[1]))
