"""Celery on Redis. Jobs leave by its queue, controls by a channel, and reports return on a stream."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, Literal

from kombu.exceptions import KombuError
from redis import RedisError

from gridhunt_coordinator.transports.base import Arrival
from gridhunt_worker.broker import QUEUE, TASK, Broker
from gridhunt_worker.logs import log
from gridhunt_worker.messages import Control, Job, read_report

_BATCH = 2000


class ClusterTransport:
    name: Literal["local", "redis"] = "redis"
    workers_survive = True

    def __init__(self, broker: Broker) -> None:
        self._broker = broker
        self._redis = broker.connect()
        self._app = broker.celery()
        self._producer: Any = None
        self._committed: list[bytes] = []  # reports stay in the stream until the store has them
        self.trouble: str | None = None

    def send(self, messages: Sequence[Job | Control]) -> None:
        """What is not sent is sent again when its lease runs out, or when its worker next beats."""
        with self._tolerating():
            with self._redis.pipeline(transaction=False) as controls:
                for message in messages:
                    if not isinstance(message, Job):
                        controls.publish(self._broker.control, message.model_dump_json())
                controls.execute()
            for message in messages:
                if isinstance(message, Job):
                    self._enqueue(message)

    def _enqueue(self, job: Job) -> None:
        self._producer = self._producer or self._app.amqp.Producer(self._app.connection_for_write())
        arguments = [job.model_dump_json()]
        self._app.send_task(TASK, arguments, queue=QUEUE, producer=self._producer, ignore_result=True, argsrepr="()")

    def receive(self, timeout: float) -> list[Arrival]:
        with self._tolerating():
            if self._committed:
                self._redis.xdel(self._broker.reports, *self._committed)
            # Always from the start, so that a Redis that restarts with another clock hides nothing.
            streams: Any = self._redis.xread({self._broker.reports: "0"}, count=_BATCH, block=int(timeout * 1000))
            entries = streams[0][1] if streams else []
            self._committed = [number for number, _ in entries]
            if self.trouble:
                self.trouble = None
                log.info("Redis is back", redis=str(self._broker))
            return [read_report(fields.get(b"report", b"")) for _, fields in entries]
        time.sleep(timeout)
        return []

    def evict(self, worker: str) -> None:
        """A cluster's worker ends itself if it ignores a stop."""

    def close(self) -> None:
        self._hang_up()
        self._redis.close()
        self._app.close()

    @contextmanager
    def _tolerating(self) -> Iterator[None]:
        try:
            yield
        except (RedisError, KombuError, OSError) as error:
            reason = self._broker.without_secret(error)
            if not self.trouble:
                log.warning("waiting for Redis", redis=str(self._broker), reason=reason)
            self.trouble = f"waiting for Redis at {self._broker}: {reason}"
            self._hang_up()

    def _hang_up(self) -> None:
        if self._producer:
            with suppress(RedisError, KombuError, OSError):
                self._producer.connection.collect()
            self._producer = None
