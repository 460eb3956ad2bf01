"""How much of the workers' time is spent in solvers, and what a second worker adds, locally and through Redis."""

import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.harness import verdict
from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.store.home import Home
from tests.processes import Machine, wait_until

# Annealing alone, so that every node costs the same.
SEARCH = ("search", "sums", "8x8", "--method", "anneal", "--seed", "1")
SECONDS = 8  # for each of the four runs


def run(workers: int, *, through_redis: bool) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        machine = Machine(Path(folder))
        try:
            if through_redis:
                coordinator = machine.serve("--redis", machine.redis().url, "--workers", workers)
                wait_until(lambda: len(LocalClient(Home(machine.home)).workers()) == workers)
                where = ("--coordinator", coordinator.url)
            else:
                where = ("--workers", str(workers))
            result: dict[str, Any] = machine.json(*SEARCH, "--cold", "--time", f"{SECONDS}s", *where)
        finally:
            machine.stop_all()
    return result


def main() -> int:
    met = []
    for name, through_redis in (("locally", False), ("through Redis", True)):
        speeds = []
        for workers in (1, 2):
            result = run(workers, through_redis=through_redis)
            speeds.append(result["nodes"] / result["seconds"])
            inside = result["worker_seconds"] / (result["seconds"] * workers)
            what = f"{name}, {workers} worker(s) at {speeds[-1]:,.0f} nodes a second: share of time in solvers"
            met.append(verdict(what, inside, at_least=0.95))
        met.append(verdict(f"{name}, throughput of 2 workers over 1", speeds[1] / speeds[0], at_least=1.5, goal=1.8))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
