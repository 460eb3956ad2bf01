"""Proofs on real processes and a real Redis, on several hosts, under random faults. Linux only.

Every proof must end with the known optimum and pass a full audit, no game that was accepted may be lost, and work
must soon run again after each fault.
"""

import argparse
import random
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path

from benchmarks.fault_kinds import FaultyCluster, FaultyNetwork
from benchmarks.harness import verdict
from gridhunt_coordinator.clients.base import follow
from gridhunt_coordinator.schemas.views import Live, Search
from gridhunt_coordinator.store import jobs, records
from gridhunt_coordinator.store.connection import reading
from gridhunt_plans.manifest import Manifest
from gridhunt_plans.request import naming, request_of
from tests.hosts import Namespaces
from tests.processes import Machine, wait_until

Known = tuple[str, str, str]  # a puzzle, a board and its optimum

PROOFS: list[Known] = [
    ("sums", "6x6", "150941453"),
    ("differences", "6x6", "536"),
    ("sums-min", "3x4", "8"),
    ("differences-product", "6x6", "3804444882783883039052887160625"),
    ("sums-one-seed", "5x5", "297136"),
]
LIED_ABOUT: Known = ("differences", "3x7", "166")
_PROOFS_FOR_A_LIAR = 10
_AT_ONCE = 2
_CALM_SECONDS = 1.5  # the most between one fault and the next


@dataclass
class Tally:
    faults: Counter[str] = field(default_factory=Counter)
    proofs: int = 0
    resumed: int = 0  # after the faults had used up all of one job's attempts
    liars_named: int = 0
    stalls: dict[str, float] = field(default_factory=dict)  # the longest after each kind of fault, in seconds
    wrongs: list[str] = field(default_factory=list)


class Storm:
    def __init__(self, cluster: FaultyCluster, proofs: Sequence[Known], seed: int) -> None:
        self._cluster, self._client = cluster, cluster.client
        self._random, self._next_proofs = random.Random(seed), cycle(proofs)
        self._running: dict[str, Known] = {}
        self._best: dict[str, int] = {}  # the score that each search was last seen with
        self._manifests: list[Manifest] = []
        self._tally = Tally()
        self.kinds = [*cluster.kinds(), self.lying_worker]

    def run(self, faults: int) -> Tally:
        kinds, tally = self.kinds, self._tally
        self._launch()
        wait_until(lambda: self._look() and self._best, 900)  # by then the first kernel is compiled
        for number in range(faults):
            if number % len(kinds) == 0:
                self._random.shuffle(kinds)
            time.sleep(self._random.uniform(0, _CALM_SECONDS))
            wait_until(self._some_job_is_running, 900)
            (fault := kinds[number % len(kinds)])()
            name, ended, stall = fault.__name__, time.monotonic(), self._recover()
            tally.faults[name] += 1
            tally.stalls[name] = max(stall, tally.stalls.get(name, 0))
            then = f"a stall of {stall:.1f} s, and a new job after {time.monotonic() - ended:.1f} s"
            print(f"fault {number + 1}: {name}, then {then}", *tally.wrongs, file=sys.stderr)
        wait_until(lambda: not self._look(), 900)
        self._audit()
        with reading(self._client.home) as db:
            self._expect(db.execute("PRAGMA integrity_check").fetchone() == ("ok",), "the store is damaged")
        return tally

    def lying_worker(self) -> None:
        """It gets proofs of its own, ahead of the others. Honest workers may take all of one's jobs."""
        with self._cluster.liar() as name:
            for _ in range(_PROOFS_FOR_A_LIAR):
                self._finish(self._prove(LIED_ABOUT, priority=2))
                if any(name in fault.text for fault in self._client.faults()):
                    self._tally.liars_named += 1
                    break

    def _finish(self, search: str) -> None:
        wait_until(lambda: all(running.id != search for running in self._look()), 900)

    def _recover(self) -> float:
        """Waits until a job that was sent after the fault has started, and returns the longest stall meanwhile.

        That is the longest time in which no proof was searched or compiled for, or jobs waited beside an idle worker.
        """
        old, longest = set(self._leases()), 0.0
        work, moved = None, time.monotonic()
        while not any(worker and token not in old for token, worker in self._leases().items()):
            searches, live = self._look(), self._client.live()
            self._launch()
            before, work = work, [(search.jobs.done, search.result and search.result.nodes) for search in searches]
            longest = max(longest, time.monotonic() - moved, live.stall_seconds if live else 0)
            assert longest < 900, "the cluster has stalled for good"
            if before not in (None, work) or (live and _is_compiling(live)):
                moved = time.monotonic()
            time.sleep(0.1)
        return max(longest, time.monotonic() - moved)

    def _leases(self) -> dict[str | None, str | None]:
        with reading(self._client.home) as db:
            return {job.token: job.worker for search in self._running for job in jobs.leased(db, search)}

    def _some_job_is_running(self) -> bool:
        searches = self._look()
        self._launch()
        return any(search.jobs.running and not search.compiling for search in searches)

    def _launch(self) -> None:
        while len(self._running) < _AT_ONCE:
            if (known := next(self._next_proofs)) not in self._running.values():
                self._prove(known, priority=int(self._random.random() < 0.25))

    def _prove(self, known: Known, priority: int) -> str:
        terms = request_of(kind="prove", puzzle=known[0], board=known[1], cold=True, warm_start=False, seed=1)
        terms.priority = priority
        self._running[search := self._client.launch(terms).id] = known
        return search

    def _look(self) -> list[Search]:
        """Checks all that can be checked now, and returns the proofs that are still running."""
        for process in (self._cluster.coordinator, *self._cluster.workers.values()):
            assert process.poll() is None, f"a process ended by itself: {process.log.read_text()[-2000:]}"
        searches = [self._client.search(name) for name in self._running]
        for search in searches:
            self._check_record(search)
            if search.state == "failed" and "was silent" in (search.reason or ""):
                self._tally.resumed += 1
                self._client.steer(search.id, "resume")
            elif search.state != "running":
                self._check_proof(search)
        return [search for search in searches if search.id in self._running]

    def _check_record(self, search: Search) -> None:
        problem, seen, game = search.problem, self._best.get(search.id), search.result and search.result.game
        if seen is not None:
            with reading(self._client.home) as db:
                stored = records.best(db, problem)
            kept = game and stored and not any(problem.better(seen, each.score) for each in (game, stored[0]))
            self._expect(bool(kept), f"{problem} lost a game worth {seen}")
        if game:
            self._best[search.id] = game.score

    def _check_proof(self, search: Search) -> None:
        optimum, result = self._running.pop(search.id)[2], search.result
        self._tally.proofs += 1
        right = result is not None and (result.status, result.score, result.bound) == ("optimal", optimum, optimum)
        self._expect(right, f"{search.problem} ended as {search.state} ({search.reason}) with {result}")
        if right:
            self._manifests.append(Manifest.read(self._client.manifest(search.problem)))

    def _audit(self) -> None:
        """Reruns every job of every proof, in peace and on an ordinary worker."""
        for worker in self._cluster.workers.values():
            worker.terminate()
            worker.wait(120)
        self._cluster.hosts.spawn("worker0", sys.executable, "-m", "gridhunt", "worker", "--workers", 1)
        for manifest in self._manifests:
            request = request_of(kind="audit", **naming(manifest.problem), manifest=manifest.model_dump())
            audit = follow(self._client, self._client.launch(request))
            self._expect(audit.reason == "finished", f"a proof of {audit.problem} fails its audit: {audit.reason}")

    def _expect(self, holds: bool, otherwise: str) -> None:
        if not holds:
            self._tally.wrongs.append(otherwise)


def _is_compiling(live: Live) -> bool:
    """Whether a worker has said so within a beat and a half."""
    unheard = [worker.seconds_since_seen for worker in live.workers if worker.state == "compiling"]
    return any(seconds + time.time() - live.at < 1.5 for seconds in unheard)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=18)
    parser.add_argument("--seed", type=int, default=1, help="fixes the faults and their order, but not what they meet")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        machine = Machine(Path(folder))
        try:
            cluster = FaultyNetwork(Namespaces(machine), options.seed)
            tally = Storm(cluster, PROOFS, options.seed).run(options.faults)
        finally:
            machine.stop_all()
    for kind, count in sorted(tally.faults.items()):
        print(f"{kind}: {count} times, and the longest stall was {tally.stalls[kind]:.1f} s")
    print(f"{tally.proofs} proofs, resumed {tally.resumed} times for a job that was set aside", *tally.wrongs, sep="\n")
    print(f"{tally.liars_named} of {tally.faults['lying_worker']} lying workers were named as faulty")
    right = verdict("wrong results, failed audits and lost games", len(tally.wrongs), at_most=0)
    return 0 if verdict("the longest stall, s", max(tally.stalls.values()), at_most=10, goal=30) and right else 1


if __name__ == "__main__":
    sys.exit(main())
