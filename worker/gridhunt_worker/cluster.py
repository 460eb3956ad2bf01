"""A cluster worker: it keeps a Celery pool running, and starts another whenever that ends or takes no jobs.

Each of the pool's processes runs jobs, beats, and listens to the control channel.
"""

import ctypes
import logging
import mmap
import multiprocessing
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any

import billiard.pool
from celery import bootsteps, signals
from celery.exceptions import WorkerShutdown
from redis.exceptions import NoPermissionError

from gridhunt_puzzles.errors import Unavailable
from gridhunt_worker.broker import MAX_REPORTS, RETRY_SECONDS, Broker
from gridhunt_worker.logs import log, start_logging
from gridhunt_worker.messages import Control, Job, Refusal, Restart, Wanted, read_instruction
from gridhunt_worker.names import installed_plugins, lasting_name
from gridhunt_worker.queues import REDIS_ERRORS, TASK, Outage, celery_app, check_for_worker, job_queue
from gridhunt_worker.resources import job_memory
from gridhunt_worker.runner import Runner

_EXIT_SECONDS = 40  # for a pool to hand its jobs back, before it is killed
_RESTART_SECONDS = 5
_UNREADABLE = (ValueError, LookupError, TypeError, AttributeError, RecursionError)  # from kombu, for junk in a queue


class _Process(Runner):
    """One process of the pool, and its link to the coordinator."""

    def __init__(self, broker: Broker, leaving: ctypes.c_bool, memory: int) -> None:
        super().__init__(lasting_name(), memory, leaving)
        self._broker, self._redis, self._outage = broker, broker.connect(), Outage(broker)
        self._say_once = cache(partial(log.error, worker=self.name))
        for duty in (self._listen, self.beat_for_ever):
            threading.Thread(target=duty, daemon=True).start()

    def send(self, report: str, *, insist: bool) -> bool:
        tries_left = 4  # once it is leaving
        while True:
            try:
                self._redis.xadd(self._broker.reports, {"report": report}, maxlen=MAX_REPORTS)
                self._outage.end()
                return True
            except REDIS_ERRORS as error:
                self._outage.note(error)
            tries_left -= self.leaving.value
            if not insist or not tries_left:
                return False
            time.sleep(RETRY_SECONDS)

    def take(self, payload: object) -> None:
        job = read_instruction(str(payload))
        if not isinstance(job, Job):
            return self.hear(None)
        # systemd and Slurm signal the whole pool, and by default that would end this job without a report.
        usual = signal.signal(signal.SIGTERM, self._leave)
        try:
            self.run(job)
        finally:
            signal.signal(signal.SIGTERM, usual)

    def _leave(self, *_: object) -> None:
        self.leaving.value = True

    def _hear(self, message: Job | Control | None) -> None:
        match message:
            case Restart() if message.worker == self.name:
                self._say_once("this worker gets no jobs", reason="jobs wait in the queue and do not reach it")
                self._leave()
            case Refusal() if message.worker == self.name:
                self._say_once("this worker gets no jobs", reason=message.reason)
            case Wanted() if message.plugin not in self.plugins:
                reason = f"a search needs the plug-in for {message.plugin}: install it here and restart the worker"
                self._say_once("this worker lacks a plug-in", reason=reason)
        self.hear(None if isinstance(message, Job) else message)

    def _listen(self) -> None:
        """Subscribes again whenever a ping goes unanswered, since a connection can die silently."""
        while True:
            with suppress(*REDIS_ERRORS), self._redis.pubsub() as channel:
                channel.subscribe(self._broker.control)
                pinged = False
                while (heard := channel.get_message(timeout=2)) or not pinged:
                    if pinged := heard is None:
                        channel.ping()
                    elif heard["type"] == "message":
                        self._hear(read_instruction(heard["data"]))
            time.sleep(RETRY_SECONDS)


def wait_for_redis(broker: Broker, leaving: ctypes.c_bool) -> None:
    outage = Outage(broker)
    while not leaving.value:
        try:
            with broker.connect() as redis:
                check_for_worker(redis, broker)
            return outage.end()
        except REDIS_ERRORS as error:
            outage.note(error)
        time.sleep(RETRY_SECONDS)


def run_pool(broker: Broker, processes: int, leaving: ctypes.c_bool, inspectable: bool) -> None:
    """Runs until `leaving` is set, here or by another process, and the jobs have been handed back."""
    here: list[_Process] = []  # in each of the pool's processes, itself
    denial = Outage(broker)

    def run(payload: object) -> None:
        here[0].take(payload)

    def count_malformed(**_: Any) -> None:
        """The coordinator counts an empty report as a malformed message."""
        with suppress(*REDIS_ERRORS), broker.connect() as redis:
            redis.xadd(broker.reports, {"report": ""}, maxlen=MAX_REPORTS)

    def stop_if_leaving() -> None:
        if leaving.value:
            raise WorkerShutdown(0)

    class Connected(bootsteps.StartStopStep):  # type: ignore[misc]
        """Celery starts this step with each connection to Redis, and stops it when that has failed."""

        requires = ("celery.worker.consumer.tasks:Tasks",)

        def create(self, consumer: Any) -> None:
            consumer.channel_errors += _UNREADABLE

        def start(self, consumer: Any) -> None:
            self.obj = consumer.timer.call_repeatedly(0.1, stop_if_leaving)

        def stop(self, consumer: Any) -> None:
            if self.obj:
                self.obj.cancel()
            if isinstance(failure := sys.exception(), _UNREADABLE):
                count_malformed()
            elif inspectable and isinstance(failure, NoPermissionError):  # for a right that only Celery's tools need
                denial.note(failure)
            if isinstance(failure, Exception):  # and not a shutdown
                wait_for_redis(broker, leaving)  # Celery's own pause between tries grows to half a minute
                stop_if_leaving()

    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    app = celery_app(broker)
    queues = [job_queue(broker, plugin) for plugin in (None, *installed_plugins())]
    app.conf.update(task_queues=queues, worker_enable_remote_control=inspectable, worker_send_task_events=inspectable)
    app.task(name=TASK)(run)
    app.steps["consumer"].add(Connected)
    memory = job_memory(processes)
    signals.worker_process_init.connect(lambda **_: here.append(_Process(broker, leaving, memory)), weak=False)
    signals.worker_process_shutdown.connect(lambda **_: here[0].beat(leaving=True), weak=False)
    signals.task_rejected.connect(count_malformed, weak=False)
    signals.task_unknown.connect(count_malformed, weak=False)
    signals.setup_logging.connect(lambda **_: None, weak=False)
    # A process would wait 30 s for Celery to read a result that came during its shutdown. Ours are all empty.
    billiard.pool.GUARANTEE_MESSAGE_CONSUMPTION_RETRY_LIMIT = 0
    billiard.get_logger().propagate = True  # or else the pool prints its own plain text
    for name in ("celery.worker.consumer.consumer", "celery.worker.request", "kombu.transport.redis"):
        logging.getLogger(name).setLevel(logging.CRITICAL)  # an `Outage` or the pool says it in one line
    app.WorkController(
        hostname=f"gridhunt-{os.getppid()}@{socket.gethostname()}",
        concurrency=processes,
        pool_cls="prefork",
        without_mingle=True,
        without_gossip=True,
        without_heartbeat=not inspectable,
    ).start()


def work(broker: Broker, processes: int, *, inspectable: bool = False) -> None:
    """Runs until SIGTERM or Ctrl-C, and then hands back what is unfinished."""
    exiting, leaving = False, _shared_flag()

    def leave(*_: object) -> None:
        nonlocal exiting
        exiting = leaving.value = True

    def serve() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        _when(parent.join, lambda: os._exit(1))
        run_pool(broker, processes, leaving, inspectable)

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, leave)
    wait_for_redis(broker, leaving)
    log.info("worker started", redis=str(broker), namespace=broker.namespace, processes=processes)
    while not exiting:
        pool = multiprocessing.get_context("fork").Process(target=serve)
        pool.start()
        began = time.monotonic()
        while pool.is_alive() and not leaving.value:
            time.sleep(0.1)
        if not leaving.value and time.monotonic() - began < _RESTART_SECONDS:
            raise Unavailable("the worker's pool stops as it starts: its log says why")
        leaving.value = True
        pool.join(_EXIT_SECONDS if exiting else _RESTART_SECONDS)
        pool.kill()
        pool.join()
        if not exiting:
            log.warning("worker restarting", pool_status=pool.exitcode)
            leaving = _shared_flag()
            time.sleep(RETRY_SECONDS)
            wait_for_redis(broker, leaving)
    log.info("worker stopped")


def _shared_flag() -> ctypes.c_bool:
    """Processes that are forked from this one see and set the same flag."""
    return ctypes.c_bool.from_buffer(mmap.mmap(-1, 1))


def _when(wait: Callable[[], object], act: Callable[[], object]) -> None:
    threading.Thread(target=lambda: (wait(), act()), daemon=True).start()


if __name__ == "__main__":  # the workers that `gridhunt serve` starts, which leave when it closes their standard input
    start_logging()
    _when(lambda: os.read(0, 1), lambda: os.kill(os.getpid(), signal.SIGTERM))
    work(Broker(os.environ["GRIDHUNT_REDIS"], os.environ["GRIDHUNT_NAMESPACE"]), int(sys.argv[1]))
