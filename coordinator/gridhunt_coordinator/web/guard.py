"""What every request must pass before a route sees it, and the headers that every answer carries."""

import hmac
import ipaddress
from contextlib import suppress
from urllib.parse import urlsplit

from pydantic_core import from_json
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gridhunt_coordinator.web.rendering import CONTENT_POLICY

MAX_BODY_BYTES = 16 * 2**20  # an audit sends a whole manifest
MAX_VALUES = 250_000  # parsing takes up to 200 bytes for each, however short its text
_VALUES_A_JOB = 32  # more are allowed for each job of a proof

_HEADERS = {
    "Content-Security-Policy": f"{CONTENT_POLICY}; frame-ancestors 'none'",
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}
# A request of any other method needs the token unless it is listed here, so a new route is guarded from the start.
OPEN_POSTS = ("/api/v1/verify", "/verify", "/verify/text")


class Guard:
    def __init__(self, app: ASGIApp, token: str, loopback: bool) -> None:
        self._app, self._token, self._loopback = app, token, loopback

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in _HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        async def receive_again() -> Message:
            return {"type": "http.request", "body": bodies.pop()} if bodies else await receive()

        if scope["method"] == "HEAD":  # the server leaves the body out
            scope = {**scope, "method": "GET"}
        app, request, bodies = self._app, Request(scope, receive), list[bytes]()
        try:
            if self._loopback:
                _check_host(request.headers)
            if request.method not in ("GET", "OPTIONS"):
                if scope["path"] not in OPEN_POSTS:
                    _check_token(request.headers, self._token)
                _check_origin(request.headers)
                bodies.append(await _json_body(request))
        except HTTPException as refusal:
            app = JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
        except ClientDisconnect:
            return None
        return await app(scope, receive_again, send_with_headers)


def _check_host(headers: Headers) -> None:
    """A site that points its own name at 127.0.0.1 is its own origin, but its name still shows in Host."""
    with suppress(ValueError):
        name = urlsplit(f"//{headers.get('host', 'localhost')}").hostname or ""
        if name == "localhost" or ipaddress.ip_address(name).is_loopback:
            return
    raise HTTPException(403, "this server answers only as localhost, unless GRIDHUNT_TOKEN gives it its token")


def _check_token(headers: Headers, token: str) -> None:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    complaint = "the token is not this coordinator's"
    if scheme.lower() != "bearer":
        complaint = "this coordinator needs its token, the one that it was given or else its store's file named token: "
        complaint += "set GRIDHUNT_TOKEN or --token, or send Authorization: Bearer"
    elif hmac.compare_digest(given.strip().encode("latin-1"), token.encode(errors="surrogateescape")):
        return
    raise HTTPException(401, complaint, {"WWW-Authenticate": "Bearer"})


def _check_origin(headers: Headers) -> None:
    """Browsers say where a request comes from, and a page cannot change what they say. Scripts say nothing."""
    if "sec-fetch-site" in headers:
        ours = headers["sec-fetch-site"] in ("same-origin", "none")
    else:
        ours = "origin" not in headers or headers["origin"].partition("://")[2] == headers.get("host")
    if not ours:
        raise HTTPException(403, "a page of another site may not send this request")


async def _json_body(request: Request) -> bytes:
    too_large = HTTPException(413, f"the request is larger than {MAX_BODY_BYTES >> 20} MB")
    declared = request.headers.get("content-length", "0")
    if not declared.isdecimal() or len(declared) > 20 or int(declared) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise too_large
    if not body:
        return b""
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, "the body must be JSON, sent with Content-Type: application/json")
    jobs = body.count(b'"scope"') if request.scope["path"] in ("/api/v1/searches", "/api/v1/progress") else 0
    if sum(map(body.count, b"[{,")) > MAX_VALUES + _VALUES_A_JOB * jobs:  # every value but the first follows one
        raise HTTPException(413, f"the request has more than {MAX_VALUES:,} commas and opening brackets")
    try:
        # Stricter than the routes' parser, which lets in NaN and half surrogates that nothing can write out again.
        from_json(body, allow_inf_nan=False)
    except ValueError as error:
        raise HTTPException(400, f"the body is not JSON: {error}") from None
    return bytes(body)
