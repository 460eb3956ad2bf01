"""A cluster worker: a Celery pool whose processes each run jobs, beat, and listen to the control channel."""

import ctypes
import logging
import mmap
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from typing import Any

from billiard.util import get_logger
from celery import Celery, signals
from celery.app.trace import setup_worker_optimizations
from celery.worker import state
from redis import RedisError

from gridhunt_puzzles.errors import Unavailable
from gridhunt_worker.broker import MAX_REPORTS, RETRY_SECONDS, Broker
from gridhunt_worker.consumer import JobConsumer
from gridhunt_worker.envelope import QUEUE, TASK
from gridhunt_worker.logs import log, start_logging
from gridhunt_worker.messages import Job, read_instruction
from gridhunt_worker.resources import job_memory
from gridhunt_worker.runner import Runner

_TRIES_WHEN_LEAVING = 4
_PULSE_SECONDS = 2.5  # Celery's loop turns at least once a second


class _Shared(ctypes.Structure):
    """What the pool's processes know of their parent, which takes jobs from Redis for them."""

    _fields_ = (("leaving", ctypes.c_bool), ("pulse", ctypes.c_double))


class _Process:
    """One process of the pool, and its link to the coordinator."""

    def __init__(self, broker: Broker, parent: _Shared, memory: int) -> None:
        self._broker = broker
        self._redis = broker.connect()
        self._parent = parent
        self._refusal = ""
        self._cut_off = False
        self.runner = Runner(self, memory)
        self.runner.start_beating()
        threading.Thread(target=self._listen, daemon=True).start()

    def send(self, report: str, *, insist: bool) -> bool:
        tries_left = _TRIES_WHEN_LEAVING
        while True:
            try:
                self._redis.xadd(self._broker.reports, {"report": report}, maxlen=MAX_REPORTS)
                self._cut_off = False
                return True
            except (RedisError, OSError) as error:
                if not self._cut_off:
                    log.warning("waiting for Redis", redis=str(self._broker), reason=str(error)[-300:])
                self._cut_off = True
            tries_left -= self.leaving()
            if not insist or not tries_left:
                return False
            time.sleep(RETRY_SECONDS)

    def ready(self) -> bool:
        return bool(time.monotonic() - self._parent.pulse < _PULSE_SECONDS)

    def leaving(self) -> bool:
        return bool(self._parent.leaving)

    def refused(self, reason: str) -> None:
        if reason != self._refusal:
            self._refusal = reason
            log.error("this worker gets no jobs", worker=self.runner.name, reason=reason)

    def run(self, payload: str) -> None:
        job = read_instruction(payload)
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
        self._parent.leaving = True
        os.kill(os.getppid(), signal.SIGTERM)

    def _listen(self) -> None:
        while True:
            with suppress(RedisError, OSError), self._redis.pubsub(ignore_subscribe_messages=True) as channel:
                channel.subscribe(self._broker.control)
                while True:
                    heard = channel.get_message(timeout=10)
                    if heard is None:
                        channel.ping()  # finds a connection that died silently
                    elif heard["type"] == "message":
                        message = read_instruction(heard["data"])
                        self.runner.hear(None if isinstance(message, Job) else message)
            time.sleep(RETRY_SECONDS)


def work(broker: Broker, processes: int) -> None:
    """Runs until SIGTERM or Ctrl-C, and then hands back what is unfinished."""
    parent = _Shared.from_buffer(mmap.mmap(-1, ctypes.sizeof(_Shared)))
    here: list[_Process] = []  # in each of the pool's processes, itself

    def leave(*_: object) -> None:
        parent.leaving, state.should_stop = True, 0

    def pulse() -> None:
        parent.pulse = time.monotonic()

    def start(**_: Any) -> None:
        here.append(_Process(broker, parent, job_memory(processes)))

    def run(payload: str) -> None:
        here[0].run(payload)

    broker.wait()
    app = _celery(broker)
    app.task(name=TASK)(run)
    setup_worker_optimizations(app)
    signals.worker_process_init.connect(start, weak=False)
    signals.worker_process_shutdown.connect(lambda **_: here[0].runner.beat(leaving=True), weak=False)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, leave)
    log.info("worker started", redis=str(broker), namespace=broker.namespace, processes=processes)
    pool = app.WorkController(
        concurrency=processes,
        pool_cls="prefork",
        consumer_cls=JobConsumer.of(broker, pulse),
        queues=[QUEUE],
        without_mingle=True,
        without_gossip=True,
        without_heartbeat=True,
    )
    pool.start()
    if not parent.leaving:
        raise Unavailable("the worker's pool has stopped: its log says why")
    log.info("worker stopped")


def _celery(broker: Broker) -> Celery:
    """Celery only carries jobs. Leases, attempts and results are the coordinator's, so its own are switched off."""
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]  # another project's, which would outrank the settings below
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    signals.setup_logging.connect(lambda **_: None, weak=False)
    logging.getLogger("celery.worker.consumer.consumer").setLevel(logging.CRITICAL)  # `Broker.wait` says it better
    get_logger().propagate = True  # or else the pool prints its own plain text
    app = Celery("gridhunt")
    app.conf.update(
        broker_url=broker.address,
        broker_use_ssl=broker.tls or None,
        broker_transport_options={
            "global_keyprefix": f"{broker.namespace}:",
            "visibility_timeout": 24 * 3600,
            "health_check_interval": 10,
            **broker.sockets,
        },
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_channel_error_retry=True,
        task_default_queue=QUEUE,
        accept_content=["json"],
        task_acks_late=True,
        task_reject_on_worker_lost=False,
        task_ignore_result=True,
        worker_prefetch_multiplier=1,
        worker_proc_alive_timeout=60,
        worker_lost_wait=1,
        worker_enable_remote_control=False,
        worker_enable_prefetch_count_reduction=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
    )
    return app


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
