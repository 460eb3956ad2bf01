"""The part of Celery that takes jobs from Redis, made to survive outages and malformed messages."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from celery.worker.consumer import Consumer
from celery.worker.state import maybe_shutdown
from kombu.exceptions import KombuError
from redis import RedisError

from gridhunt_worker.broker import MAX_REPORTS, Broker
from gridhunt_worker.envelope import is_sealed

_UNREADABLE = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


class JobConsumer(Consumer):  # type: ignore[misc]
    _broker: Broker
    _pulse: Callable[[], None]

    @classmethod
    def of(cls, broker: Broker, pulse: Callable[[], None]) -> type["JobConsumer"]:
        """Celery wants a class. `pulse` is called often for as long as jobs can be taken."""
        return type(cls.__name__, (cls,), {"_broker": broker, "_pulse": staticmethod(pulse)})

    def connection_for_read(self, heartbeat: float | None = None) -> Any:
        self._broker.wait(maybe_shutdown)  # Celery's own pause between tries grows to half a minute
        connection = super().connection_for_read(heartbeat)
        read = connection.transport.on_readable

        def read_or_drop(descriptor: int) -> None:
            try:
                read(descriptor)
            except _UNREADABLE:
                self._count_malformed()

        connection.transport.on_readable = read_or_drop
        return connection

    def register_with_event_loop(self, hub: Any) -> None:
        super().register_with_event_loop(hub)
        hub.on_tick.add(self._pulse)

    def create_task_handler(self) -> Callable[[Any], None]:
        handle = super().create_task_handler()

        def handle_or_drop(message: Any) -> None:
            try:
                sound = is_sealed(message.headers, message.payload)
            except (KombuError, *_UNREADABLE):
                sound = False
            if sound:
                handle(message)
            else:
                message.ack()
                self._count_malformed()

        return handle_or_drop

    def _count_malformed(self) -> None:
        """The coordinator counts an empty report as a malformed message."""
        with suppress(RedisError, OSError), self._broker.connect() as redis:
            redis.xadd(self._broker.reports, {"report": ""}, maxlen=MAX_REPORTS)
