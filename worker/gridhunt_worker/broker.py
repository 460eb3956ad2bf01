"""A Redis, and our corner of it."""

import re
import ssl
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from redis import Redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from gridhunt_puzzles.errors import InputError, quoted
from gridhunt_worker.messages import PROTOCOL

RETRY_SECONDS = 0.5
MAX_REPORTS = 50_000  # in the stream, while no coordinator reads it
SOCKETS: dict[str, Any] = {"socket_timeout": 3, "socket_connect_timeout": 3, "socket_keepalive": True}
_TLS_FILES = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile")
_TLS_CHECKS = {"required": ssl.CERT_REQUIRED, "optional": ssl.CERT_OPTIONAL, "none": ssl.CERT_NONE}


class Broker:
    def __init__(self, url: str, namespace: str = "gridhunt") -> None:
        self.url, self.namespace = url, namespace  # the URL may hold a password, so never show it: use str(broker)
        try:
            parts = urlsplit(url)
            sound = parts.scheme in ("redis", "rediss") and parts.hostname and parts.port != 0 and not parts.fragment
        except ValueError:
            sound = False
        if not sound or not re.fullmatch(r"/?[0-9]{0,5}", parts.path) or re.search(r"\s", url):
            raise InputError(
                "the Redis URL is malformed: write redis://[[USER]:PASSWORD@]HOST[:PORT][/DB], or rediss:// for TLS"
            )
        if not re.fullmatch(r"[A-Za-z0-9_.-]{1,64}", namespace):
            raise InputError(f"bad namespace {quoted(namespace)}: use up to 64 letters, digits, '_', '.' or '-'")
        self._shown = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
        # The URL without its options, and as secret. Its name and password are quoted, as kombu splits at `;`.
        user, password = (quote(unquote(part or ""), safe="") for part in (parts.username, parts.password))
        self.address = self._shown.replace("://", f"://{user}:{password}@") if user or password else self._shown
        self.tls = _tls_options(parts.scheme, parts.query)
        self.reports = f"{namespace}:reports"
        self.lock = f"{namespace}:coordinator"  # says which coordinator uses this namespace
        self.scratch = f"{namespace}:scratch"  # a key on which rights are tried
        # Channels are shared by all of a server's databases, so this one names its own.
        self.control = f"{namespace}:control:{int(parts.path.strip('/') or 0)}"

    def __str__(self) -> str:
        return self._shown

    def queue(self, plugin: str | None = None) -> str:
        """The Celery queue of a plug-in's jobs, or of the built-in puzzles'. Redis keeps it as a list of this name."""
        return f"{self.namespace}:jobs-v{PROTOCOL}" + (f":{plugin}" if plugin else "")

    def connect(self) -> Redis:
        """A client that fails at once, since its callers know what is safe to repeat."""
        return Redis.from_url(self.address, retry=Retry(NoBackoff(), 0), **SOCKETS, **self.tls)


def _tls_options(scheme: str, query: str) -> dict[str, Any]:
    """Unlike Celery's default, a server's certificate is checked unless the URL says otherwise."""
    if scheme == "redis" and not query:
        return {}
    files = dict(parse_qsl(query))
    check = files.pop("ssl_cert_reqs", "required").lower().removeprefix("cert_")
    if scheme == "redis" or check not in _TLS_CHECKS or set(files) - set(_TLS_FILES):
        allowed = ", ".join(("ssl_cert_reqs", *_TLS_FILES))
        raise InputError(f"the Redis URL has an unknown option: only rediss:// takes any, namely {allowed}")
    authority, certificate, key = map(files.get, _TLS_FILES)
    try:
        context = ssl.create_default_context(cafile=authority)
        if certificate or key:
            context.load_cert_chain(certificate or "", key, password="")
    except (OSError, ValueError) as error:
        raise InputError(f"cannot load the TLS files that the Redis URL names: {error}") from None
    return {**files, "ssl_cert_reqs": _TLS_CHECKS[check], "ssl_check_hostname": check != "none"}
