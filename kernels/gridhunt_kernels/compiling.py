"""The compiler's clock, which a worker reads without loading numba."""

import time
from collections.abc import Iterator
from contextlib import contextmanager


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
