"""A scheduler on a thread of its own, so that Ctrl-C and an event loop never meet a transaction."""

import threading
from collections.abc import Callable
from contextlib import closing, suppress

from gridhunt_coordinator.scheduler.loop import Scheduler
from gridhunt_coordinator.scheduler.workers import Settings
from gridhunt_coordinator.store.connection import writing
from gridhunt_coordinator.store.home import Home
from gridhunt_coordinator.transports import Transport


class SchedulerThread:
    """Runs from when the store is free until the block ends. Until then, the store's owner schedules."""

    def __init__(self, home: Home, connect: Callable[[], Transport], *, serving: bool) -> None:
        self._home, self._connect, self._serving = home, connect, serving
        self._settings = Settings.from_environment()
        self._thread = threading.Thread(target=self._run, name="scheduler", daemon=True)
        self._ending, self.owns_store = threading.Event(), threading.Event()
        self._error: Exception | None = None
        self.ready = threading.Event()  # it has had its first turn, which on a busy machine may take long

    def __enter__(self) -> "SchedulerThread":
        self._home.prepare()
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ending.set()
        self._thread.join()

    def check(self) -> None:
        """Raises the error that ended the thread."""
        if self._error:
            raise self._error

    def _run(self) -> None:
        try:
            while not self._ending.is_set():
                with self._home.owning() as owned:
                    if owned:
                        self.owns_store.set()
                        self._schedule()
                self._ending.wait(0.1)
        except Exception as error:  # `check` raises it in the thread that can tell the user
            self._error = error

    def _schedule(self) -> None:
        with writing(self._home) as db, closing(self._connect()) as transport:
            scheduler = Scheduler(self._home, db, transport, self._settings, self._serving, ending=self._ending.is_set)
            try:
                while not self._ending.wait(scheduler.turn()):
                    self.ready.set()
                scheduler.close()
            finally:
                with suppress(OSError):
                    self._home.live.unlink()
