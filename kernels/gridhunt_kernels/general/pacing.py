"""The cost of a plug-in's rules cannot be counted, so it is timed."""

import time
from collections.abc import Callable

from gridhunt_kernels.compiling import compile_clock

FIRST_RATE = 1000.0  # nodes a second


class Pace:
    def __init__(self) -> None:
        self.nodes, self.seconds = 0, 0.0  # of this thread, compiling left out
        self.rate = FIRST_RATE

    def run(self, kernel: Callable[..., int], *args: object, seconds: float = 0.02) -> None:
        """The kernel's last argument is the number of nodes to stop after, and it returns how many it took."""
        began, compiled = time.thread_time(), compile_clock.seconds
        nodes = kernel(*args, round(self.rate * seconds))
        self.nodes += nodes
        if compile_clock.seconds == compiled:
            self.seconds += (spent := max(time.thread_time() - began, 1e-6))
            if seconds and (spent > seconds or nodes >= self.rate * seconds - 1):
                self.rate = max(min(nodes / spent, 8 * self.rate), 100.0)
