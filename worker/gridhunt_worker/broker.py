"""A Redis, and our corner of it."""

import re
import ssl
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from gridhunt_puzzles.errors import InputError, quoted
from gridhunt_worker.messages import PROTOCOL

if TYPE_CHECKING:
    from redis import Redis

RETRY_SECONDS = 0.5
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
        if self.tls.keys() & _TLS_FILES:
            self._check_tls_files()

    def __str__(self) -> str:
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"

    @property
    def address(self) -> str:
        """The URL without its options, and as secret. Its name and password are quoted, as kombu splits at `;`."""
        parts = urlsplit(self.url)
        user, password = (quote(unquote(part or ""), safe="") for part in (parts.username, parts.password))
        return str(self).replace("://", f"://{user}:{password}@") if user or password else str(self)

    def queue(self, plugin: str | None = None) -> str:
        """The Celery queue of a plug-in's jobs, or of the built-in puzzles'. Redis keeps it as a list of this name."""
        return f"{self.namespace}:jobs-v{PROTOCOL}" + (f":{plugin}" if plugin else "")

    @property
    def scratch(self) -> str:
        """A key on which rights are tried."""
        return f"{self.namespace}:scratch"

    @property
    def reports(self) -> str:
        return f"{self.namespace}:reports"

    @property
    def lock(self) -> str:
        """The key that says which coordinator uses this namespace."""
        return f"{self.namespace}:coordinator"

    @property
    def control(self) -> str:
        """Channels are shared by all of a server's databases, so this one names its own."""
        return f"{self.namespace}:control:{int(urlsplit(self.url).path.strip('/') or 0)}"

    def connect(self) -> "Redis":
        """A client that fails at once, since its callers know what is safe to repeat."""
        from redis import Redis
        from redis.backoff import NoBackoff
        from redis.retry import Retry

        return Redis.from_url(self.address, retry=Retry(NoBackoff(), 0), **self.sockets, **self.tls)

    @property
    def sockets(self) -> dict[str, Any]:
        return {
            "socket_timeout": _TIMEOUT_SECONDS,
            "socket_connect_timeout": _TIMEOUT_SECONDS,
            "socket_keepalive": True,
        }

    @property
    def tls(self) -> dict[str, Any]:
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

    def _check_tls_files(self) -> None:
        authority, certificate, key = map(self.tls.get, _TLS_FILES)
        try:
            context = ssl.create_default_context(cafile=authority)
            if certificate or key:
                context.load_cert_chain(certificate or "", key, password="")
        except (OSError, ValueError) as error:
            raise InputError(f"cannot load the TLS files that the Redis URL names: {error}") from None
