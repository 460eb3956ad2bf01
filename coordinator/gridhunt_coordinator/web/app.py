"""The web application."""

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from pydantic import create_model
from starlette.exceptions import HTTPException

from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.results.health import stall
from gridhunt_coordinator.results.provenance import version
from gridhunt_coordinator.web.api import api_routes
from gridhunt_coordinator.web.guard import Guard
from gridhunt_coordinator.web.metrics import Metrics
from gridhunt_coordinator.web.pages import ServedLinks, page, page_routes
from gridhunt_puzzles.errors import Facts, GridhuntError, IllegalGame, InputError, NotFound
from gridhunt_puzzles.validation import at_fault, first_complaint

_STATUS = {InputError: 400, NotFound: 404, IllegalGame: 409, RequestValidationError: 422}
_HEALTH = create_model("Health", ok=bool, trouble=str | None)


def create_app(client: LocalClient, token: str, *, loopback: bool) -> FastAPI:
    """With `loopback` it answers only to the names of this machine."""
    app = FastAPI(title="gridhunt", version=version(), docs_url=None, redoc_url=None)
    app.add_middleware(Guard, token=token, loopback=loopback)
    app.include_router(api_routes(client))
    app.include_router(page_routes(client))

    @app.get("/metrics", response_class=PlainTextResponse)
    def metrics() -> Response:
        return Response(generate_latest(Metrics(client)), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    @app.get("/healthz", response_model=_HEALTH, responses={503: {"model": _HEALTH, "description": "Unhealthy."}})
    def health() -> JSONResponse:
        live = client.live()
        fault = stall(live) if live else "no scheduler is running"
        return JSONResponse({"ok": not fault, "trouble": (live and live.trouble) or fault}, 503 if fault else 200)

    for kind in (GridhuntError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _refusal)
    return app


def _refusal(request: Request, error: Exception) -> Response:
    """A page for someone who asked for a page, and otherwise JSON."""
    status = next((status for kind, status in _STATUS.items() if isinstance(error, kind)), 503)
    detail, facts, headers = "", Facts(), None
    if isinstance(error, GridhuntError):
        detail, facts = str(error), error.facts
    elif isinstance(error, RequestValidationError):
        first = error.errors()[0]  # its field is named without the part of the request or the validators that it passed
        faults = [{**first, "loc": [step for step in first["loc"][1:] if "[" not in str(step)]}]
        detail, facts = first_complaint(faults), at_fault(faults)
    elif isinstance(error, HTTPException):
        status, headers = error.status_code, error.headers
        detail = "there is nothing at this address" if status == 404 else error.detail
    if "text/html" in request.headers.get("accept", "") and not request.scope["path"].startswith("/api/"):
        return page(ServedLinks(request), "error", status, status=status, detail=detail)
    return JSONResponse({"detail": detail, **facts}, status, headers)
