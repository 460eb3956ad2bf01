"""The compiler's clock, which a worker reads without loading numba, and the turns that processes take to compile."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

_BEAT_SECONDS = 0.25
_FROZEN_SECONDS = 5.0  # without a beat
_held: set[Path] = set()


class CompileClock:
    """The time that this process has spent loading, compiling or waiting for kernels."""

    def __init__(self) -> None:
        self._state: tuple[float, float | None] = (0.0, None)  # seconds banked, and when the present spell began

    @property
    def running(self) -> bool:
        return self._state[1] is not None

    @property
    def seconds(self) -> float:
        banked, since = self._state
        return banked if since is None else banked + time.monotonic() - since

    @contextmanager
    def timing(self) -> Iterator[None]:
        if self.running:
            yield
            return
        self._state = (self.seconds, time.monotonic())
        try:
            yield
        finally:
            self._state = (self.seconds, None)


compile_clock = CompileClock()


@contextmanager
def turn_to_compile(folder: Path) -> Iterator[None]:
    """Waits while another process compiles into this folder, unless that process is frozen."""
    lock, beat, done = FileLock(folder / "lock"), folder / "beat", threading.Event()

    def keep_beating() -> None:
        with suppress(OSError):
            beat.touch()
            while not done.wait(_BEAT_SECONDS):
                beat.touch()

    if folder in _held:  # one kernel calls another
        yield
        return
    with suppress(OSError):  # the folder may have been deleted
        while not lock.is_locked:
            try:
                lock.acquire(timeout=_BEAT_SECONDS)
                threading.Thread(target=keep_beating, daemon=True).start()
            except Timeout:
                if abs(time.time() - beat.stat().st_mtime) > _FROZEN_SECONDS:
                    break
    _held.add(folder)
    try:
        yield
    finally:
        _held.discard(folder)
        done.set()
        lock.release()
