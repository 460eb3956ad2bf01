"""For the load benchmark: a proof of as many empty jobs as we like, and workers that only pretend."""

import os
import time
from base64 import b64decode
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, cast

from pydantic_core import from_json, to_json

from gridhunt.cli import main
from gridhunt_coordinator.results import shipped
from gridhunt_plans.protocol import Closed, Decision, Evidence, FlawedProof, Goal, Json, Part, Situation
from gridhunt_plans.registry import register
from gridhunt_plans.request import SearchRequest
from gridhunt_puzzles.referee import Problem
from gridhunt_worker.broker import MAX_REPORTS, Broker
from tests.inline import with_proof

# The optimum, since the coordinator would withdraw any lower bound.
GAME = cast(shipped.AtlasEntry, shipped.entry(Problem.parse("sums", "8x8"))).game


class _Parts:
    def __len__(self) -> int:
        return int(os.environ["SIMULATED_JOBS"])

    def __iter__(self) -> Iterator[Part]:
        share = 1 / len(self)
        return (Part({"job": job, "prefix": GAME.order[:12]}, share, f"region {job >> 12}") for job in range(len(self)))


class ProofPlan:
    """All its jobs wait in the store from the start, which is the hardest case."""

    warm_up = 0.0

    def __init__(self, request: SearchRequest) -> None:
        pass

    def decide(self, memo: Json, closed: Mapping[str, Closed], situation: Situation) -> Decision:
        if closed:
            return Decision(True, done=True, bound=closed["all"].bound, evidence=["all"])
        goals = [] if memo else [Goal("all", "sums.exact", {}, cast(Sequence[Part], _Parts()), exact=True, weight=1)]
        return Decision(True, goals, share=0)


class ProofChecker:
    version = "simulated"

    def conclude(self, problem: Problem, evidence: Sequence[Evidence]) -> int:
        times, bound = bytearray(len(_Parts())), 0
        for job in evidence[0].jobs:
            times[cast(dict[str, int], job.scope)["job"]] += 1
            bound = max(bound, job.bound)
        if set(times) != {1}:
            raise FlawedProof("a job is missing or repeated")
        return bound


class Crowd:
    """Workers that take jobs from Celery's queue and send what real ones do, all through one connection."""

    def __init__(self, broker: Broker, workers: int) -> None:
        self._broker, self._redis = broker, broker.connect()
        self._idle = deque(f"host{number // 8}-{number}-0" for number in range(workers))
        self._busy: deque[tuple[float, str, Any]] = deque()  # when it began, the worker and its job
        self._beats = deque((time.monotonic() + n / workers, name) for n, name in enumerate(self._idle))
        self._jobs: dict[str, Any] = {}
        self._unread: deque[tuple[float, bytes]] = deque()  # when a batch was sent, and its last entry
        self.beats = self.finished = 0
        self.latencies: list[float] = []  # from sending a report until the store has committed it

    def act(self, job_seconds: float) -> None:
        now, reports = time.monotonic(), []
        while self._busy and now - self._busy[0][0] >= job_seconds:
            began, worker, _ = self._busy.popleft()
            reports.append(self._final(worker, now - began))
            self._idle.append(worker)
        taken: Any = self._idle and self._redis.rpop(self._broker.queue(), len(self._idle))
        for envelope in taken or ():
            worker = self._idle.popleft()
            self._jobs[worker] = job = from_json(from_json(b64decode(from_json(envelope)["body"]))[0][0])
            self._busy.append((now, worker, job))
            reports.append(self._beat(worker))
        while self._beats[0][0] <= now:
            worker = self._beats.popleft()[1]
            self._beats.append((now + 1, worker))
            reports.append(self._beat(worker))
        self._send(reports)

    def _beat(self, worker: str) -> Any:
        self.beats += 1
        token = self._jobs[worker]["token"] if worker in self._jobs else None
        return {"kind": "beat", "worker": worker, "token": token, "steps": self.beats, "to_beat": str(GAME.score)}

    def _final(self, worker: str, seconds: float) -> Any:
        self.finished += 1
        job = self._jobs.pop(worker)
        work = {"nodes": 10**6, "seconds": seconds, "games": [GAME.order] * (self.finished % 10 == 1)}
        outcome = {"bound": str(GAME.score), "settled": job["scope"]}
        return {"kind": "final", "worker": worker, "token": job["token"], **work, **outcome}

    def _send(self, reports: list[Json]) -> None:
        with self._redis.pipeline(transaction=False) as batch:
            for report in reports:
                batch.xadd(self._broker.reports, {"report": to_json(report)}, maxlen=MAX_REPORTS)
            began = time.monotonic()
            batch.xrange(self._broker.reports, count=1)
            *added, oldest = batch.execute()
        while self._unread and (not oldest or _place(self._unread[0][1]) < _place(oldest[0][0])):
            self.latencies.append(time.monotonic() - self._unread.popleft()[0])
        if added:
            self._unread.append((began, added[-1]))


def _place(entry: bytes) -> list[int]:
    return [int(part) for part in entry.split(b"-")]


def command_line() -> None:
    """`gridhunt`, with this proof in place of the one for `sums`."""
    register(with_proof(ProofPlan, ProofChecker))
    main()
