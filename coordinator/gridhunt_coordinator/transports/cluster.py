"""Celery on Redis. Jobs leave by its queue, controls by a channel, and reports return on a stream."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, Literal

from redis import RedisError

from gridhunt_coordinator.transports.base import MAX_BATCH, Arrival
from gridhunt_worker.broker import Broker
from gridhunt_worker.envelope import seal
from gridhunt_worker.logs import log
from gridhunt_worker.messages import Control, Job, read_report

MAX_QUEUED = 30_000  # more than are ever leased, so only superseded attempts fall off
_RETRY_SECONDS = 0.25
_CLAIM_SECONDS = 10


class ClusterTransport:
    name: Literal["local", "redis"] = "redis"
    workers_survive = True

    def __init__(self, broker: Broker, store: str) -> None:
        """`store` names this coordinator, and is the same after a restart."""
        self._broker, self._store = broker, store.encode(errors="replace")
        self._claim_again = 0.0
        self._redis = broker.connect()
        self._committed: list[bytes] = []  # reports stay in the stream until the store has them
        self.trouble: str | None = None

    def send(self, messages: Sequence[Job | Control]) -> None:
        """What is not sent is sent again when its lease runs out, or when its worker next beats."""
        broker = self._broker
        with self._tolerating(), self._redis.pipeline(transaction=False) as batch:
            for message in messages:
                if not isinstance(message, Job):
                    batch.publish(broker.control, message.model_dump_json())
            if jobs := [seal(message) for message in messages if isinstance(message, Job)]:
                batch.lpush(broker.jobs, *jobs)
                batch.ltrim(broker.jobs, 0, MAX_QUEUED - 1)
            batch.execute()

    def receive(self, timeout: float) -> list[Arrival]:
        stream = self._broker.reports
        with self._tolerating():
            self._claim()
            if self._committed:
                self._redis.xdel(stream, *self._committed)
            # Always from the start, so that a Redis that restarts with another clock hides nothing.
            streams: Any = self._redis.xread({stream: "0"}, count=MAX_BATCH, block=max(1, int(timeout * 1000)))
            entries = streams[0][1] if streams else []
            self._committed = [number for number, _ in entries]
            if self.trouble:
                self.trouble = None
                log.info("Redis is back", redis=str(self._broker))
            return [read_report(fields.get(b"report", b"")) for _, fields in entries]
        time.sleep(_RETRY_SECONDS)
        return []

    def _claim(self) -> None:
        """Two coordinators in one namespace would take each other's reports, so the second waits."""
        if time.monotonic() < self._claim_again:
            return
        key = self._broker.claim
        self._redis.set(key, self._store, nx=True, ex=_CLAIM_SECONDS)
        if self._redis.get(key) != self._store:
            raise RedisError(f"another coordinator uses the namespace {self._broker.namespace}: give each its own")
        self._redis.expire(key, _CLAIM_SECONDS)
        self._claim_again = time.monotonic() + 1

    def evict(self, worker: str) -> None:
        """A cluster's worker ends itself if it ignores a stop."""

    def close(self) -> None:
        with suppress(RedisError, OSError):
            if not self.trouble:
                self._redis.delete(self._broker.claim)
        self._redis.close()

    @contextmanager
    def _tolerating(self) -> Iterator[None]:
        try:
            yield
        except (RedisError, OSError) as error:
            reason = self._broker.without_secret(error)[-300:]
            if not self.trouble:
                log.warning("waiting for Redis", redis=str(self._broker), reason=reason)
            self._claim_again = 0.0
            self.trouble = f"waiting for Redis at {self._broker}: {reason}"
