"""One real coordinator and Redis, under 1,000 simulated workers. Linux only, since it reads /proc.

The workers first run long jobs, which shows what a beat costs, and then finish jobs as fast as they are fed.
"""

import os
import re
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from statistics import median, quantiles

from benchmarks.harness import HERE, verdict
from benchmarks.simulated import Crowd
from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.store.home import Home
from gridhunt_coordinator.store.upkeep import store_bytes
from gridhunt_plans.request import request_of
from gridhunt_worker.broker import Broker
from tests.processes import Machine, free_port, wait_until

WORKERS, JOBS = 1000, 100_000
REAL_JOB_SECONDS = 2  # the shortest that a proof's jobs usually are
HEADROOM = 2
_QUICK_JOB_SECONDS = 0.1
_STEADY_SECONDS = 8
_TICK = 0.02


def cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def peak_megabytes(pid: int) -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) * 1024 / 1e6


def timed(action: Callable[[], object]) -> float:
    began = time.monotonic()
    action()
    return time.monotonic() - began


class Load:
    def __init__(self, machine: Machine, workers: int, jobs: int) -> None:
        self._machine, self._jobs = machine, jobs
        self._redis, self._client = machine.redis(), LocalClient(Home(machine.home))
        machine.env.update(SIMULATED_JOBS=str(jobs), PYTHONPATH=str(HERE.parent))
        serve = ("serve", "--redis", self._redis.url, "--port", free_port())
        self._coordinator = machine.spawn(
            sys.executable, "-c", "from benchmarks import simulated; simulated.command_line()", *serve
        )
        wait_until(self._client.live)
        request = request_of(kind="prove", puzzle="sums", board="8x8", cold=True, warm_start=False, seed=1)
        self._search = self._client.launch(request).id
        wait_until(lambda: self._client.search(self._search).jobs.waiting, 600)
        self._crowd = Crowd(Broker(self._redis.url), workers)
        self._largest_store = 0

    def run(self) -> bool:
        self._drive(float("inf"), lambda: time.sleep(3))
        beat = self._cost(lambda: self._crowd.beats, float("inf"), lambda: time.sleep(_STEADY_SECONDS))
        self._print_latency("beating only")
        statuses: list[float] = []
        children = sum(os.times()[2:4])  # the only ones that end meanwhile are the status commands
        began = time.monotonic()
        job = self._cost(lambda: self._crowd.finished, _QUICK_JOB_SECONDS, lambda: self._watch(statuses))
        pace = self._jobs / (time.monotonic() - began)
        self._print_latency("at full load")
        print(f"the coordinator's CPU time: {beat * 1e6:.0f} µs a beat, {job * 1e6:.0f} µs a job")
        fed = 1 / (beat + job / REAL_JOB_SECONDS) / HEADROOM
        print(f"workers that 1/{HEADROOM} of a core can feed with jobs of {REAL_JOB_SECONDS} s: {fed:,.0f}")
        print(f"the store and its log, at their largest: {self._largest_store / 1e6:.0f} MB")
        search, live = self._client.search(self._search), wait_until(self._client.live)
        assert search.result and search.result.status == "optimal", self._coordinator.log.read_text()[-2000:]
        assert search.jobs.done >= self._jobs and not live.counters.jobs_failed, live.counters
        print(f"rechecks, beyond the jobs counted: {search.jobs.done - self._jobs:,}")
        status_cpu = (sum(os.times()[2:4]) - children) / len(statuses)
        print(f"status: {median(statuses):.2f} s at the median of {len(statuses)}, and {status_cpu:.2f} s of CPU time")
        return all(
            [
                verdict("jobs a second, the proof's last check included", pace, at_least=1000),
                verdict(
                    "the coordinator's peak memory, MB", peak_megabytes(self._coordinator.pid), at_most=160, goal=500
                ),
                verdict("the slowest status command, s", max(statuses), at_most=1.5, goal=1),
            ]
        )

    def _watch(self, statuses: list[float]) -> None:
        """Until the proof ends, and the coordinator has caught up."""
        while self._client.search(self._search).state == "running":
            assert self._coordinator.poll() is None, self._coordinator.log.read_text()[-2000:]
            statuses.append(timed(lambda: self._machine.run_process("status", "--json")))
            self._largest_store = max(self._largest_store, store_bytes(self._client.home))
            for _ in range(min(100, self._jobs // 5000 + 1)):
                if self._client.search(self._search).state == "running":
                    time.sleep(0.2)
        time.sleep(0.5)

    def _cost(self, count: Callable[[], int], job_seconds: float, meanwhile: Callable[[], None]) -> float:
        """The coordinator's CPU time for each thing counted."""
        cpu, counted = cpu_seconds(self._coordinator.pid), count()
        self._crowd.latencies.clear()
        self._drive(job_seconds, meanwhile)
        return (cpu_seconds(self._coordinator.pid) - cpu) / (count() - counted)

    def _drive(self, job_seconds: float, meanwhile: Callable[[], None]) -> None:
        with ThreadPoolExecutor(1) as thread:
            watching = thread.submit(meanwhile)
            while not watching.done():
                time.sleep(max(0.0, _TICK - timed(lambda: self._crowd.act(job_seconds))))
            watching.result()

    def _print_latency(self, when: str) -> None:
        cuts, worst = quantiles(self._crowd.latencies, n=100), max(self._crowd.latencies)
        print(f"report latency, {when}: median {cuts[49]:.3f} s, 95% {cuts[94]:.3f} s, worst {worst:.3f} s")


def main() -> int:
    print(f"{WORKERS:,} workers and {JOBS:,} jobs", flush=True)
    with ExitStack() as stack:
        machine = Machine(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        stack.callback(machine.stop_all)
        return 0 if Load(machine, WORKERS, JOBS).run() else 1


if __name__ == "__main__":
    sys.exit(main())
