"""The web application."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from gridhunt_coordinator.local_client import LocalClient
from gridhunt_coordinator.web.api import api_routes
from gridhunt_coordinator.web.guard import Guard
from gridhunt_coordinator.web.metrics import metrics_routes
from gridhunt_puzzles.errors import GridhuntError, IllegalGame, InputError, NotFound
from gridhunt_puzzles.validation import first_complaint

_STATUS = {InputError: 400, NotFound: 404, IllegalGame: 409}


def create_app(client: LocalClient, token: str | None, *, loopback: bool) -> FastAPI:
    """`loopback` says that the server listens on a loopback address alone."""
    app = FastAPI(title="gridhunt", docs_url=None, redoc_url=None)
    app.add_middleware(Guard, token=token, loopback=loopback)
    app.include_router(api_routes(client))
    app.include_router(metrics_routes(client))

    @app.get("/healthz")
    def health() -> JSONResponse:
        live = client.live()
        trouble = live.trouble if live else "no scheduler is running"
        return JSONResponse({"ok": live is not None, "trouble": trouble}, 200 if live else 503)

    @app.exception_handler(GridhuntError)
    def refuse(_: Request, error: GridhuntError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, _STATUS.get(type(error), 503))

    @app.exception_handler(RequestValidationError)
    def refuse_invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        return JSONResponse({"detail": first_complaint(error.errors())}, 422)

    return app
