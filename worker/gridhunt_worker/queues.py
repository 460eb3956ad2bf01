"""The Redis that carries a cluster's messages: Celery's queues on it, and why it cannot be used.

Celery only carries jobs: leases, attempts and results are the coordinator's.
"""

import os
import re

from celery import Celery
from kombu import Queue
from redis import Redis, RedisError, exceptions

from gridhunt_worker.broker import SOCKETS, Broker
from gridhunt_worker.logs import log, without_secret

TASK = "gridhunt.run"


def celery_app(broker: Broker) -> Celery:
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]  # another project's, which would outrank the settings below
    app = Celery("gridhunt")
    app.conf.update(
        broker_url=broker.address,
        broker_use_ssl=broker.tls or None,
        broker_transport_options={
            "ack_emulation": False,  # a lost job is sent again when its lease runs out
            "priority_steps": [0],
            "health_check_interval": 2,  # finds a connection that died silently
            "max_retries": 0,
            **SOCKETS,
        },
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_channel_error_retry=True,
        accept_content=["json"],
        task_ignore_result=True,
        task_publish_retry=False,
        worker_disable_prefetch=True,
        worker_enable_prefetch_count_reduction=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_proc_alive_timeout=60,
        worker_lost_wait=1,
    )
    return app


def job_queue(broker: Broker, plugin: str | None) -> Queue:
    """Declaring it would only write keys outside our namespace."""
    name = broker.queue(plugin)
    return Queue(name, routing_key=name, no_declare=True)


REDIS_ERRORS = (RedisError, OSError)
_CAUSES: dict[type, str] = {
    exceptions.ConnectionError: "check that it runs and can be reached ({})",
    exceptions.TimeoutError: "it does not answer: check that it runs and can be reached",
    exceptions.AuthenticationError: "check the name and password in its URL ({})",
    exceptions.OutOfMemoryError: "it is full: raise its maxmemory, or delete what fills it",
    exceptions.ReadOnlyError: "it is a read-only replica: give the URL of its primary",
    exceptions.NoPermissionError: "its ACL denies a right that is needed: see docs/operating.md ({})",
}
_CAUSES_BY_TEXT = {
    "unknown command .(HELLO|hello)": "it is older than version 6.2",
    "not allowed in cluster mode": "it is in cluster mode, which Celery's queues cannot use: give a single Redis's URL",
    "unknown command .(SELECT|XDEL)": "it is a Sentinel, which holds no data: give the URL of its primary",
    "verify failed.*(key usage|Key Identifier|Basic Constraints)": (
        "Python 3.13 and later refuse a certificate that breaks RFC 5280: make the CA's again with critical "
        "basicConstraints and keyUsage=keyCertSign, and both its own and the server's with key identifiers ({})"
    ),
}


def check(redis: Redis, broker: Broker) -> None:
    """Raises if this Redis lacks what both sides need. It passes on a Redis that is full."""
    greeting = redis.execute_command("HELLO")  # type: ignore[no-untyped-call]
    if "'cluster'" in str(greeting):  # its mode, in either protocol's form of the answer
        raise RedisError("queues are not allowed in cluster mode")
    redis.ping()
    redis.xdel(broker.reports, "0-1")
    with redis.pubsub() as channel:
        channel.subscribe(broker.control)
        channel.get_message(timeout=1)


def check_for_worker(redis: Redis, broker: Broker) -> None:
    check(redis, broker)
    redis.brpop([broker.scratch], timeout=0.01)
    redis.xadd(f"{broker.scratch}:stream", {"": ""}, nomkstream=True)


class Outage:
    """Logs when an outage begins, when its cause changes and when it ends."""

    def __init__(self, broker: Broker) -> None:
        self._broker = broker
        self.cause: str | None = None

    def note(self, error: BaseException) -> None:
        text = without_secret(error)[-300:]
        named = (cause for pattern, cause in _CAUSES_BY_TEXT.items() if re.search(pattern, text))
        if self.cause != (cause := next(named, _CAUSES.get(type(error), "{}")).format(text)):
            self.cause = cause
            log.warning("waiting for Redis", redis=str(self._broker), reason=cause)

    def end(self) -> None:
        if self.cause is not None:
            self.cause = None
            log.info("Redis is back", redis=str(self._broker))
