"""Requests to a coordinator's HTTP API, with its refusals raised as errors."""

import time
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httpx2 as httpx
from pydantic import TypeAdapter, ValidationError

from gridhunt_coordinator.clients.proxies import Route, leads_to_loopback
from gridhunt_coordinator.clients.tokens import find_token
from gridhunt_puzzles.errors import GridhuntError, IllegalGame, InputError, NotFound, Unavailable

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
