"""A cluster worker: it keeps a Celery pool running, and starts another whenever that ends or takes no jobs."""

import ctypes
import mmap
import multiprocessing
import os
import signal
import sys
import threading
import time

from gridhunt_puzzles.errors import Unavailable
from gridhunt_worker.broker import RETRY_SECONDS, Broker
from gridhunt_worker.logs import log, start_logging
from gridhunt_worker.pool import run_pool, wait_for_redis

_EXIT_SECONDS = 40  # for a pool to hand its jobs back, before it is killed
_RESTART_SECONDS = 5


def work(broker: Broker, processes: int, *, inspectable: bool = False) -> None:
    """Runs until SIGTERM or Ctrl-C, and then hands back what is unfinished."""
    exiting, leaving = False, _shared_flag()

    def leave(*_: object) -> None:
        nonlocal exiting
        exiting = leaving.value = True

    def serve() -> None:
        threading.Thread(target=_die_with_parent, daemon=True).start()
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


def _die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _work_for_serve(processes: int) -> None:
    """The workers that `gridhunt serve` starts for itself, which leave when it closes their standard input."""

    def leave_with_parent() -> None:
        os.read(0, 1)
        os.kill(os.getpid(), signal.SIGTERM)

    broker = Broker(os.environ["GRIDHUNT_REDIS"], os.environ["GRIDHUNT_NAMESPACE"])
    start_logging()
    threading.Thread(target=leave_with_parent, daemon=True).start()
    work(broker, processes)


if __name__ == "__main__":
    _work_for_serve(int(sys.argv[1]))
