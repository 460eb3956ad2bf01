"""Requests to a coordinator, through the proxy and with the certificates that the environment names."""

import ipaddress
import os
import re
import socket
import ssl
import time
import urllib.request
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httpx2 as httpx
from pydantic import TypeAdapter, ValidationError

from gridhunt_coordinator.clients.tokens import find_token
from gridhunt_puzzles.errors import IllegalGame, InputError, NotFound, Unavailable, quoted

T = TypeVar("T")

_OUTAGE_SECONDS = 60  # for which a search is still followed while its coordinator restarts
_ERRORS = {400: InputError, 404: NotFound, 409: IllegalGame, 413: InputError, 422: InputError}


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
        setting, proxy = _proxy_for(self._address) or (None, None)
        self._route = f"{self.name} through the proxy in {setting}" if proxy else self.name
        timeout, transport = httpx.Timeout(130, connect=5), _transport(self._address, proxy)
        self._http = httpx.Client(base_url=self._address, timeout=timeout, transport=transport)
        if token and (not (token.isascii() and token.isprintable()) or token != token.strip()):
            raise InputError("the token must be printable ASCII, with no space at either end")
        self._token = token
        self._answered: float | None = None

    def call(self, kind: type[T], verb: str, path: str, *, patient: bool = False, **options: Any) -> T:
        """A `patient` call waits for a coordinator that has answered lately to come back."""
        token = verb != "GET" and (self._token or self.own_token())  # reading needs none
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        response = self._send(verb, path, patient, headers=headers, **options)
        with suppress(ValidationError):
            if response.is_success:
                adapter = TypeAdapter(kind)
                return (adapter.validate_python if kind is bytes else adapter.validate_json)(response.content)
        try:
            detail = " ".join(str(response.json()["detail"]).split())
        except (ValueError, LookupError, TypeError):
            answer = f"answered {response.status_code} {response.reason_phrase}"
            raise Unavailable(f"{self._route} {answer}, and not as a gridhunt coordinator does") from None
        raise _ERRORS.get(response.status_code, Unavailable)(detail)

    def own_token(self) -> str | None:
        """The one that the coordinator made, if it is this user's and on this machine."""
        port = self._address.port or (443 if self._address.scheme == "https" else 80)
        return find_token(port) if all(_leads_to_loopback(self._address.host)) else None

    def _send(self, verb: str, path: str, patient: bool, **options: Any) -> httpx.Response:
        while True:
            try:
                response = self._http.request(verb, path, **options)
            except httpx.HTTPError as error:
                if not (patient and self._answered and time.monotonic() - self._answered < _OUTAGE_SECONDS):
                    cause = f"{str(error) or 'timed out'}{_certificate_advice(str(error))}"
                    raise Unavailable(f"cannot reach the coordinator at {self._route}: {cause}") from None
                time.sleep(0.2)
            else:
                self._answered = time.monotonic()
                return response


def _transport(url: httpx.URL, proxy: httpx.URL | None) -> httpx.HTTPTransport:
    """Certificates are read only if they are needed."""
    secure_proxy = proxy and proxy.scheme == "https"
    secure = url.scheme == "https" or secure_proxy
    try:
        trust = httpx.create_ssl_context() if secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    except OSError as error:
        place = f"{name}, {quoted(os.environ[name], 200)}" if (name := _certificates_setting()) else "this system"
        raise InputError(f"cannot load the certificates of {place}: {error.strerror or error}") from None
    through = proxy and httpx.Proxy(proxy, ssl_context=trust if secure_proxy else None)
    return httpx.HTTPTransport(verify=trust, proxy=through)


def _certificates_setting() -> str | None:
    return next((name for name in ("SSL_CERT_FILE", "SSL_CERT_DIR") if os.environ.get(name)), None)


def _certificate_advice(error: str) -> str:
    if "CERTIFICATE_VERIFY_FAILED" not in error:
        return ""
    if re.search("(?i)key usage|key identifier|marked critical", error):
        return " (Python 3.13 and later refuse a certificate that lacks this extension: make it anew)"
    setting = _certificates_setting()
    return f" (it was checked against {setting})" if setting else " (SSL_CERT_FILE can name your own CA)"


def _proxy_for(url: httpx.URL) -> tuple[str, httpx.URL] | None:
    """The setting's name and its URL. No message shows the URL, which may hold a password."""
    proxies = urllib.request.getproxies()
    scheme = next((scheme for scheme in (url.scheme, "all") if proxies.get(scheme)), None)
    is_exempt = scheme and any(map(urllib.request.proxy_bypass, (url.host, url.netloc.decode())))
    if scheme is None or is_exempt or any(_leads_to_loopback(url.host)):  # which a proxy takes for its own
        return None
    address, names = proxies[scheme], (f"{scheme}_proxy", f"{scheme}_proxy".upper())
    setting = next((name for name in names if os.environ.get(name)), "the system's settings")
    with suppress(httpx.InvalidURL):
        proxy = httpx.URL(address if "://" in address else f"http://{address}")
        if proxy.scheme in ("http", "https") and proxy.host:
            return setting, proxy
    advice = f"mend it, or add {url.host} to NO_PROXY"
    raise InputError(f"the proxy in {setting} must be an http:// or https:// URL: {advice}")


def _leads_to_loopback(host: str) -> list[bool]:
    """For each of its addresses."""
    try:
        addresses = [ipaddress.ip_address(found[4][0]) for found in socket.getaddrinfo(host, None)]
    except (OSError, ValueError):  # only the proxy may know the name
        return [f".{host}".rstrip(".").endswith(".localhost")]
    plain = [getattr(address, "ipv4_mapped", None) or address for address in addresses]
    return [address.is_loopback or address.is_unspecified for address in plain]
