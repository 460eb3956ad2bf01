"""Celery on Redis. Jobs leave as its tasks, controls by a channel, and reports return on a stream."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, Literal

from kombu.exceptions import KombuError
from redis import RedisError
from redis.exceptions import OutOfMemoryError

from gridhunt_coordinator.transports import MAX_BATCH, Arrival, Departure, Purge
from gridhunt_worker.broker import Broker
from gridhunt_worker.messages import Control, Job, Stop, read_report
from gridhunt_worker.queues import REDIS_ERRORS, TASK, Outage, celery_app, check, job_queue

_RETRY_SECONDS = 0.25
_LOCK_SECONDS = 10


class ClusterTransport:
    name: Literal["local", "redis"] = "redis"

    def __init__(self, broker: Broker, store: str) -> None:
        """`store` names this coordinator, and is the same after a restart."""
        self._broker, self._store = broker, store.encode(errors="replace")
        self._redis, self._app, self._outage = broker.connect(), celery_app(broker), Outage(broker)
        self._connection = self._app.connection_for_write()
        self._lock_again = 0.0
        self._full: OutOfMemoryError | None = None
        self._committed: list[bytes] = []  # reports stay in the stream until the store has them

    @property
    def trouble(self) -> str | None:
        return self._outage.cause and f"waiting for Redis at {self._broker}: {self._outage.cause}"

    def send(self, messages: Sequence[Departure]) -> None:
        """What is not sent is sent again when its lease runs out, or when its worker next beats."""
        if self.trouble:
            return
        with self._tolerating():
            with self._redis.pipeline(transaction=False) as batch:
                for message in messages:
                    if isinstance(message, Purge):
                        batch.delete(self._broker.queue(message.plugin))
                    elif isinstance(message, Control):  # no eviction: a worker ends itself if it ignores a stop
                        batch.publish(self._broker.control, message.model_dump_json())
                batch.execute()
            if jobs := [message for message in messages if isinstance(message, Job)]:
                queues = {plugin: job_queue(self._broker, plugin) for plugin in {job.plugin for job in jobs}}
                with (producer := self._connection.Producer()).batch():
                    publish = partial(self._app.send_task, TASK, producer=producer, declare=[], ignore_result=True)
                    for job in jobs:
                        shown = {"argsrepr": f"{job.solver} for {job.search}", "kwargsrepr": ""}
                        publish((job.model_dump_json(),), task_id=job.token, queue=queues[job.plugin], **shown)

    def receive(self, timeout: float) -> list[Arrival]:
        stream = self._broker.reports
        with self._tolerating():
            if self._committed:
                self._redis.xdel(stream, *self._committed)
                self._committed = []
            if time.monotonic() >= self._lock_again:
                self._lock_namespace()
            # Always from the start, so that a Redis that restarts with another clock hides nothing.
            streams: Any = self._redis.xread({stream: "0"}, count=MAX_BATCH, block=max(1, int(timeout * 1000)))
            entries = streams[0][1] if streams else []
            self._committed = [number for number, _ in entries]
            if self._full:
                self._outage.note(self._full)
            else:
                self._outage.end()
            return [read_report(fields.get(b"report", b"")) for _, fields in entries]
        time.sleep(_RETRY_SECONDS)
        return []

    def _lock_namespace(self) -> None:
        """Two coordinators in one namespace would take each other's reports, so the second waits."""
        redis, key, self._full = self._redis, self._broker.lock, None
        try:
            if self.trouble or not self._lock_again:
                self._check()
            redis.set(key, self._store, nx=True, ex=_LOCK_SECONDS)
        except OutOfMemoryError as error:  # the reports must still be read, since it may be they that fill it
            self._full = error
        if redis.get(key) not in (self._store, None):
            raise RedisError(f"another coordinator uses the namespace {self._broker.namespace}: give each its own")
        redis.expire(key, _LOCK_SECONDS)
        self._lock_again = time.monotonic() + (_RETRY_SECONDS if self._full else 1)

    def _check(self) -> None:
        """Tries what sending needs, so that a missing right is one lasting outage, and not one for each job."""
        check(self._redis, self._broker)
        self._redis.publish(self._broker.control, Stop(token="").model_dump_json())
        self._redis.delete(self._broker.scratch)
        self._redis.lpush(self._broker.scratch, "")
        self._redis.expire(self._broker.scratch, 1)

    def close(self) -> None:
        with suppress(*REDIS_ERRORS):
            if not self.trouble:
                self._redis.delete(self._broker.lock)
        self._connection.collect()
        self._redis.close()

    @contextmanager
    def _tolerating(self) -> Iterator[None]:
        try:
            yield
        except (*REDIS_ERRORS, KombuError) as error:
            self._outage.note(error.__cause__ or error if isinstance(error, KombuError) else error)
            self._lock_again = 0.0
            self._connection.collect()
            self._connection = self._app.connection_for_write()
