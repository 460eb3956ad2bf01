"""Requests to a coordinator, through the proxy and with the certificates that the environment names."""

import ipaddress
import os
import socket
import ssl
import time
import urllib.request
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httpx2 as httpx
from pydantic import TypeAdapter, ValidationError

from gridhunt_coordinator.clients.tokens import find_token
from gridhunt_puzzles.errors import GridhuntError, IllegalGame, InputError, NotFound, Unavailable, quoted

T = TypeVar("T")

_TIMEOUT = httpx.Timeout(130, connect=5)
_OUTAGE_SECONDS = 60  # for which a search is still followed while its coordinator restarts
_RETRY_SECONDS = 0.2
_ERRORS: dict[int, type[GridhuntError]] = {
    400: InputError,
    404: NotFound,
    409: IllegalGame,
    413: InputError,
    422: InputError,
}


class Connection:
    def __init__(self, url: str, token: str | None) -> None:
        try:
            parts = urlsplit(url)
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError
            self._address = httpx.URL(f"{url.rstrip('/')}/api/v1/")
        except (ValueError, httpx.InvalidURL):
            raise InputError("the coordinator's URL is malformed: write http://HOST:PORT") from None
        self.name = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
        self._route = Route(self._address)
        self._http = httpx.Client(base_url=self._address, timeout=_TIMEOUT, transport=self._route.transport)
        if token and (not (token.isascii() and token.isprintable()) or token != token.strip()):
            raise InputError("the token must be printable ASCII, with no space at either end")
        self._token = token
        self._answered: float | None = None

    def call(self, kind: type[T], verb: str, path: str, *, patient: bool = False, **options: Any) -> T:
        """A `patient` call waits for a coordinator that has answered lately to come back."""
        token = verb != "GET" and (self._token or self._own_token())  # reading needs none
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        response = self._send(verb, path, patient, headers=headers, **options)
        try:
            if response.is_success:
                adapter = TypeAdapter(kind)
                return (adapter.validate_python if kind is bytes else adapter.validate_json)(response.content)
            detail = " ".join(str(response.json()["detail"]).split())
        except ValidationError:
            complaint = "does not answer as a gridhunt coordinator does"
        except (ValueError, LookupError, TypeError):
            complaint = f"answered {response.status_code} {response.reason_phrase}"
        else:
            raise _ERRORS.get(response.status_code, Unavailable)(detail)
        raise Unavailable(f"{self.name}{self._route.through} {complaint}")

    def sign_in(self) -> str:
        """An ending for a page's URL that signs a browser in, if the coordinator is this user's and made its token."""
        return f"#token={token}" if (token := self._own_token()) else ""

    def _own_token(self) -> str | None:
        port = self._address.port or (443 if self._address.scheme == "https" else 80)
        return find_token(port) if all(leads_to_loopback(self._address.host)) else None

    def _send(self, verb: str, path: str, patient: bool, **options: Any) -> httpx.Response:
        while True:
            try:
                response = self._http.request(verb, path, **options)
            except httpx.HTTPError as error:
                if not (patient and self._answered and time.monotonic() - self._answered < _OUTAGE_SECONDS):
                    cause = self._route.explain(error)
                    raise Unavailable(f"cannot reach the coordinator at {self.name}{cause}") from None
                time.sleep(_RETRY_SECONDS)
            else:
                self._answered = time.monotonic()
                return response


class Route:
    def __init__(self, url: httpx.URL) -> None:
        setting, proxy = _proxy_for(url) or (None, None)
        self.through = f" through the proxy in {setting}" if proxy else ""
        secure = url.scheme == "https" or (proxy and proxy.scheme == "https")
        certificates = _certificates() if secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self.transport = httpx.HTTPTransport(
            verify=certificates,
            proxy=proxy and httpx.Proxy(proxy, ssl_context=certificates if proxy.scheme == "https" else None),
        )

    def explain(self, error: httpx.HTTPError) -> str:
        """The end of a sentence that says that the coordinator was not reached."""
        advice = ""
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            setting = _certificates_setting()
            advice = f" (it was checked against {setting})" if setting else " (SSL_CERT_FILE can name your own CA)"
            if "key usage" in str(error).lower() or "Key Identifier" in str(error) or "marked critical" in str(error):
                advice = " (Python 3.13 and later refuse a certificate that lacks this extension: make it anew)"
        return f"{self.through}: {str(error) or 'timed out'}{advice}"


def _proxy_for(url: httpx.URL) -> tuple[str, httpx.URL] | None:
    """The setting's name and its URL. No message shows the URL, which may hold a password."""
    proxies = urllib.request.getproxies()
    scheme = next((scheme for scheme in (url.scheme, "all") if proxies.get(scheme)), None)
    if scheme is None or _exempt(url) or any(leads_to_loopback(url.host)):  # which a proxy takes for its own
        return None
    address, names = proxies[scheme], (f"{scheme}_proxy", f"{scheme}_proxy".upper())
    setting = next((name for name in names if os.environ.get(name)), "the system's settings")
    try:
        proxy = httpx.URL(address if "://" in address else f"http://{address}")
    except httpx.InvalidURL:
        proxy = httpx.URL()
    if proxy.scheme not in ("http", "https") or not proxy.host:
        raise InputError(
            f"the proxy in {setting} must be an http:// or https:// URL: mend it, or add {url.host} to NO_PROXY"
        )
    return setting, proxy


def _exempt(url: httpx.URL) -> bool:
    return any(map(urllib.request.proxy_bypass, (url.host, url.netloc.decode())))


def leads_to_loopback(host: str) -> list[bool]:
    """For each of its addresses."""
    try:
        addresses = [ipaddress.ip_address(found[4][0]) for found in socket.getaddrinfo(host, None)]
    except (OSError, ValueError):  # only the proxy may know the name
        return [f".{host}".rstrip(".").endswith(".localhost")]
    plain = [getattr(address, "ipv4_mapped", None) or address for address in addresses]
    return [address.is_loopback or address.is_unspecified for address in plain]


def _certificates_setting() -> str | None:
    return next((name for name in ("SSL_CERT_FILE", "SSL_CERT_DIR") if os.environ.get(name)), None)


def _certificates() -> ssl.SSLContext:
    try:
        return httpx.create_ssl_context()
    except OSError as error:
        setting = _certificates_setting()
        place = f"{setting}, {quoted(os.environ[setting], 200)}" if setting else "this system"
        raise InputError(f"cannot load the certificates of {place}: {error.strerror or error}") from None
