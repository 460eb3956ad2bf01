"""The routes under /api/v1."""

from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Depends, Query, Response, Security
from fastapi.security import HTTPBearer
from pydantic import BaseModel

from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.exports.records import WRITERS
from gridhunt_coordinator.results.fields import result_fields
from gridhunt_coordinator.schemas import durations
from gridhunt_coordinator.schemas.requests import Action
from gridhunt_coordinator.schemas.views import (
    Change,
    Fault,
    Health,
    Improvement,
    Result,
    Search,
    SearchDetail,
    Submission,
    Worker,
)
from gridhunt_coordinator.store.progress import Progress
from gridhunt_coordinator.web.bodies import Launching, Offer, Typed
from gridhunt_coordinator.web.downloads import FORMATS, FormatName, file_name
from gridhunt_coordinator.web.record_cache import RecordCache
from gridhunt_plans.manifest import Manifest
from gridhunt_puzzles.referee import Problem

T = TypeVar("T")

Responses = dict[int | str, dict[str, Any]]
Limit = Annotated[int, Query(ge=1, le=1000)]
Offset = Annotated[int, Query(ge=0, le=10**9)]

_TOTAL = "X-Total-Count"
_PAGED: Responses = {
    200: {"headers": {_TOTAL: {"description": "The length of the whole list.", "schema": {"type": "integer"}}}}
}
_NEEDS_TOKEN = [Security(HTTPBearer(auto_error=False))]  # for the OpenAPI document: the guard does the checking


class Refusal(BaseModel):
    detail: str


_REFUSALS: Responses = {
    "4XX": {"model": Refusal, "description": "Refused, and why."},
    503: {"model": Refusal, "description": "The store cannot be read or written."},
}
_TEXTS = {form.media_type: {"schema": {"type": "string"}} for form in FORMATS.values() if "json" not in form.media_type}
_EXPORTED: Responses = {200: {"model": Result, "content": _TEXTS}}


class Window:
    """The part of a list that a request asks for."""

    def __init__(self, response: Response, limit: Limit = 1000, offset: Offset = 0) -> None:
        self._response, self._slice = response, slice(offset, offset + limit)

    def of(self, items: list[T]) -> list[T]:
        self._response.headers[_TOTAL] = str(len(items))
        return items[self._slice]


Paging = Annotated[Window, Depends()]


def api_routes(client: LocalClient, cache: RecordCache) -> APIRouter:
    router = APIRouter(prefix="/api/v1", responses=_REFUSALS)
    router.include_router(_record_routes(client, cache), tags=["records"])
    router.include_router(_search_routes(client), tags=["searches"])
    return router


def _record_routes(client: LocalClient, cache: RecordCache) -> APIRouter:
    router = APIRouter()

    @router.get("/records", responses=_PAGED)
    def records(window: Paging, puzzle: str | None = None) -> list[Result]:
        """The best known game of each problem."""
        with client.catalogue() as catalogue:
            return cache.records(catalogue, window.of(catalogue.games.problems(puzzle)))

    @router.post("/records", dependencies=_NEEDS_TOKEN)
    def submit(offer: Offer) -> Submission:
        """Replays a game, and stores it if it is a record."""
        return client.submit(offer.game(), offer.credit.completed())

    @router.get("/changes", responses=_PAGED)
    def changes(window: Paging, since: Annotated[str, Query(max_length=40)], puzzle: str | None = None) -> list[Change]:
        """The records that improved or got a tighter bound in this last stretch of time, such as 12h."""
        return window.of(client.changes(durations.seconds(since), puzzle))

    @router.post("/verify")
    def verify(typed: Typed) -> Result:
        """Replays a game, and stores nothing."""
        game = typed.game()
        return Result(**result_fields(game.problem, game, None))

    @router.get("/records/{puzzle}/{board}")
    def record(puzzle: str, board: str, neighbours: str | None = None) -> Result:
        """The best known game, and what is proved about it."""
        with client.catalogue() as catalogue:
            return catalogue.record(catalogue.games.named(puzzle, board, neighbours))

    @router.get("/records/{puzzle}/{board}/history", responses=_PAGED)
    def history(window: Paging, puzzle: str, board: str, neighbours: str | None = None) -> list[Improvement]:
        """The improvements of a record, oldest first."""
        with client.catalogue() as catalogue:
            return window.of(catalogue.history(catalogue.games.named(puzzle, board, neighbours)))

    @router.get("/records/{puzzle}/{board}/proof", response_model=Manifest)
    def proof(puzzle: str, board: str, neighbours: str | None = None) -> Response:
        """The manifest of the proof of a record's bound, which `gridhunt audit` checks."""
        with client.catalogue() as catalogue:
            problem = catalogue.games.named(puzzle, board, neighbours)
            return _download(problem, "proof", catalogue.manifest(problem))

    @router.get("/records/{puzzle}/{board}/export/{format}", responses=_EXPORTED)
    def export(puzzle: str, board: str, format: FormatName, neighbours: str | None = None) -> Response:
        """A record as `gridhunt export` writes it."""
        result = record(puzzle, board, neighbours)
        return _download(result.problem, format, WRITERS[format](result))

    return router


def _download(problem: Problem, kind: str, content: str | bytes) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{file_name(problem, kind)}"'}
    return Response(content, headers=headers, media_type=FORMATS[kind].media_type)


def _search_routes(client: LocalClient) -> APIRouter:
    router = APIRouter()

    @router.get("/searches", responses=_PAGED)
    def searches(response: Response, limit: Limit = 50, offset: Offset = 0) -> list[Search]:
        """Running and paused searches first, then the newest."""
        response.headers[_TOTAL] = str(client.count_searches())
        return client.searches(limit, offset)

    @router.post("/searches", status_code=201, dependencies=_NEEDS_TOKEN)
    def launch(request: Launching) -> Search:
        """Starts a search, or resumes the unfinished proof that the same request started."""
        request.check()
        return client.launch(request)

    @router.get("/searches/{id}")
    def search(id: str) -> Search:
        """How a search stands."""
        return client.search(id)

    @router.get("/searches/{id}/detail")
    def search_detail(id: str) -> SearchDetail:
        """A search with its score and bound over time, its jobs by region, and the jobs that have failed."""
        return client.search_detail(id)

    @router.get("/searches/{id}/progress")
    def progress(id: str) -> Progress:
        """An unfinished proof with all its jobs, to be carried on in another store."""
        return client.progress(id)

    @router.post("/progress", status_code=201, dependencies=_NEEDS_TOKEN)
    def import_progress(progress: Progress, trust: bool = False) -> Search:
        """Takes in another store's unfinished proof, paused."""
        return client.import_progress(progress, trust)

    @router.post("/searches/{id}/{action}", dependencies=_NEEDS_TOKEN)
    def steer(id: str, action: Action) -> Search:
        """Pauses, resumes or cancels a search."""
        return client.steer(id, action)

    @router.get("/faults", responses=_PAGED)
    def faults(window: Paging) -> list[Fault]:
        """The bounds that were withdrawn and the workers that reported false ones, oldest first."""
        return window.of(client.faults())

    @router.get("/workers", responses=_PAGED)
    def workers(window: Paging) -> list[Worker]:
        """The worker processes that the scheduler knows of."""
        return window.of(client.workers())

    @router.get("/health")
    def health() -> Health:
        """The cluster's state in a word, and what to do about it."""
        return client.health()

    return router
