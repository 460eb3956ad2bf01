"""A Redis, our corner of it, and the Celery app that queues jobs there."""

import re
import ssl
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, unquote, urlsplit

from gridhunt_puzzles.errors import InputError, quoted
from gridhunt_worker.messages import PROTOCOL

if TYPE_CHECKING:
    from celery import Celery
    from redis import Redis

TASK = "gridhunt.run"
QUEUE = f"jobs-v{PROTOCOL}"
MAX_REPORTS = 50_000  # in the stream, while no coordinator reads it
_TIMEOUT_SECONDS = 3
_TLS_FILES = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile")
_TLS_CHECKS = {"required": ssl.CERT_REQUIRED, "optional": ssl.CERT_OPTIONAL, "none": ssl.CERT_NONE}


@dataclass(frozen=True)
class Broker:
    url: str = field(repr=False)  # may hold a password, so never show it: use str(broker)
    namespace: str = "gridhunt"

    def __post_init__(self) -> None:
        try:
            parts = urlsplit(self.url)
            sound = parts.scheme in ("redis", "rediss") and parts.hostname and parts.port != 0 and not parts.fragment
        except ValueError:
            sound = False
        if not sound or not re.fullmatch(r"/?[0-9]{0,5}", parts.path) or re.search(r"\s", self.url):
            raise InputError(
                "the Redis URL is malformed: write redis://[[USER]:PASSWORD@]HOST[:PORT][/DB], or rediss:// for TLS"
            )
        if not re.fullmatch(r"[A-Za-z0-9_.-]{1,64}", self.namespace):
            raise InputError(f"bad namespace {quoted(self.namespace)}: use up to 64 letters, digits, '_', '.' or '-'")
        self._tls()

    def __str__(self) -> str:
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"

    @property
    def reports(self) -> str:
        return f"{self.namespace}:reports"

    @property
    def control(self) -> str:
        """Channels are shared by all of a server's databases, so this one names its own."""
        return f"{self.namespace}:control:{int(urlsplit(self.url).path.strip('/') or 0)}"

    def without_secret(self, text: object) -> str:
        password = urlsplit(self.url).password
        return str(text).replace(password, "***").replace(unquote(password), "***") if password else str(text)

    def connect(self) -> "Redis":
        """A client that fails at once, since its callers know what is safe to repeat."""
        from redis import Redis
        from redis.backoff import NoBackoff
        from redis.retry import Retry

        address = self.url.partition("?")[0]
        return Redis.from_url(address, retry=Retry(NoBackoff(), 0), **self._sockets(), **self._tls())

    def celery(self) -> "Celery":
        """Celery only carries jobs. Leases, attempts and results are the coordinator's, so its own are switched off."""
        from celery import Celery

        app = Celery("gridhunt", set_as_current=False)
        address = self.url.partition("?")[0]
        app.conf.update(
            broker_url=address,
            broker_read_url=address,  # these two outrank another project's CELERY_BROKER_URL
            broker_write_url=address,
            broker_use_ssl=self._tls() or None,
            broker_transport_options={
                "global_keyprefix": f"{self.namespace}:",
                "visibility_timeout": 24 * 3600,
                "max_retries": 0,
                "health_check_interval": 10,
                **self._sockets(),
            },
            broker_connection_retry_on_startup=True,
            broker_connection_max_retries=None,
            task_default_queue=QUEUE,
            task_serializer="json",
            accept_content=["json"],
            task_acks_late=True,
            task_reject_on_worker_lost=False,
            task_ignore_result=True,
            task_publish_retry=False,
            worker_prefetch_multiplier=1,
            worker_proc_alive_timeout=60,
            worker_enable_remote_control=False,
            worker_enable_prefetch_count_reduction=False,
            worker_cancel_long_running_tasks_on_connection_loss=False,
            worker_hijack_root_logger=False,
            worker_redirect_stdouts=False,
        )
        return app

    def _sockets(self) -> dict[str, Any]:
        return {
            "socket_timeout": _TIMEOUT_SECONDS,
            "socket_connect_timeout": _TIMEOUT_SECONDS,
            "socket_keepalive": True,
        }

    def _tls(self) -> dict[str, Any]:
        """Unlike Celery's default, a server's certificate is checked unless the URL says otherwise."""
        parts = urlsplit(self.url)
        options = dict(parse_qsl(parts.query))
        if parts.scheme == "redis" and not parts.query:
            return {}
        check = options.pop("ssl_cert_reqs", "required").lower().removeprefix("cert_")
        if parts.scheme == "redis" or check not in _TLS_CHECKS or set(options) - set(_TLS_FILES):
            allowed = ", ".join(("ssl_cert_reqs", *_TLS_FILES))
            raise InputError(f"the Redis URL has an unknown option: only rediss:// takes any, namely {allowed}")
        return {**options, "ssl_cert_reqs": _TLS_CHECKS[check], "ssl_check_hostname": check != "none"}
