"""The routes under /api/v1."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, Literal, cast

from fastapi import APIRouter, Depends, Header, Query, Response, Security
from fastapi.security import HTTPBearer
from pydantic import create_model

from gridhunt_coordinator.clients.http import HttpClient, Operation
from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.exports.records import MEDIA_TYPES, WRITERS, file_name
from gridhunt_coordinator.results.fields import result_fields
from gridhunt_coordinator.schemas.views import Line, Result, Search, Submission
from gridhunt_coordinator.store.mailbox import check_rules
from gridhunt_coordinator.web.bodies import Launching, ManyBoards, Offer, Typed
from gridhunt_plans.campaign import Campaign
from gridhunt_plans.manifest import Manifest
from gridhunt_plans.request import SearchRequest
from gridhunt_puzzles.referee import Problem
from gridhunt_puzzles.validation import naming_the_field

Endpoint = Callable[..., Any]
Responses = dict[int | str, dict[str, Any]]
Window = Callable[[list[Any]], list[Any]]
Limit = Annotated[int, Query(ge=1, le=1000)]
Offset = Annotated[int, Query(ge=0, le=10**9)]

_TOTAL = "X-Total-Count"
_NEEDS_TOKEN = [Security(HTTPBearer(auto_error=False))]  # for the OpenAPI document: the guard does the checking
_REFUSAL = create_model("Refusal", detail=str)
_REFUSALS: Responses = {
    "4XX": {"model": _REFUSAL, "description": "Refused, and why."},
    503: {"model": _REFUSAL, "description": "The store cannot be read or written."},
}
_TEXTS = {media: {"schema": {"type": "string"}} for media in MEDIA_TYPES.values() if "json" not in media}
_EXPORTED: Responses = {200: {"model": Result, "content": _TEXTS}}
_SQLITE = "application/vnd.sqlite3"
_STORE_FILE: Responses = {200: {"content": {_SQLITE: {"schema": {"type": "string", "format": "binary"}}}}}


def _window(response: Response, limit: Limit = 1000, offset: Offset = 0) -> Window:
    """Cuts a list to the part that a request asks for."""

    def cut(items: list[Any]) -> list[Any]:
        response.headers[_TOTAL] = str(len(items))
        return items[offset : offset + limit]

    return cut


def api_routes(client: LocalClient) -> APIRouter:
    router = APIRouter(prefix="/api/v1", responses=_REFUSALS, dependencies=[Depends(check_rules)])

    def serving(name: str, **options: Any) -> Callable[[Endpoint], Endpoint]:
        """Gives an endpoint the address and the description of the client's operation."""
        operation = vars(HttpClient)[name]
        guards = _NEEDS_TOKEN if operation.verb == "POST" else []
        options |= {"methods": [operation.verb], "description": operation.method.__doc__, "dependencies": guards}
        return router.api_route(f"/{operation.path}", name=name, **options)

    in_path = Depends(client.named)
    replayed: dict[Problem, tuple[object, Result | None]] = {}  # kept while it stands, since a whole atlas is slow

    @serving("records")
    def records(window: Annotated[Window, Depends(_window)], puzzle: str | None = None) -> list[Result]:
        with client.catalogue() as catalogue:
            for problem in (problems := window(catalogue.games.problems(puzzle))):
                standing, proof = catalogue.standing(problem), catalogue.bounds.tightest_proof(problem)
                is_being_checked = proof and proof.is_stored  # its `checked` may change while all else stands
                if standing != replayed.setdefault(problem, (None, None))[0] or is_being_checked:
                    replayed[problem] = standing, catalogue.find(problem)
        return [result for problem in problems if (result := replayed[problem][1])]

    @router.post("/records", dependencies=_NEEDS_TOKEN)
    def submit(offer: Offer) -> Submission:
        """Replays a game, and stores it if it is a record."""
        return client.submit(offer.game(), offer.credit.completed())

    @router.post("/verify")
    def verify(typed: Typed) -> Result:
        """Replays a game, and stores nothing."""
        game = typed.game()
        return Result(**result_fields(game.problem, game, None))

    @serving("manifest", response_model=Manifest)
    def proof(problem: Annotated[Problem, in_path]) -> Response:
        return _download(problem, "proof", client.manifest(problem))

    @router.get("/records/{puzzle}/{board}/export/{format}", responses=_EXPORTED)
    def export(problem: Annotated[Problem, in_path], format: Literal["text", "json", "csv", "svg"]) -> Response:
        """A record as `gridhunt export` writes it."""
        return _download(problem, format, WRITERS[format](client.record(problem)))

    @serving("searches")
    def searches(response: Response, limit: Limit = 50, offset: Offset = 0) -> list[Search]:
        response.headers[_TOTAL] = str(client.count_searches())
        return client.searches(limit, offset)

    @serving("launch", status_code=201)
    def launch(body: Launching, idempotency_key: Annotated[Line | None, Header()] = None) -> Search:
        (request := cast(SearchRequest | Campaign, body.root)).check()
        key = idempotency_key and idempotency_key + request.model_dump_json(exclude_unset=True)
        if isinstance(request, Campaign):
            return client.launch_campaign(request, key)[0]
        if request.kind == "audit":
            with naming_the_field():
                Manifest.model_validate(request.manifest)  # before it is copied for the store's owner
        return client.launch(request, key)

    @serving("backup", response_class=Response, responses=_STORE_FILE)
    def backup() -> Response:
        return Response(client.backup(), media_type=_SQLITE)

    @serving("launch_campaign", status_code=201)
    def launch_campaign(campaign: ManyBoards) -> list[Search]:
        return client.launch_campaign(campaign)

    serving("import_progress", status_code=201)(client.import_progress)
    written = {getattr(route, "name", None) for route in router.routes}
    for name, operation in vars(HttpClient).items():
        if isinstance(operation, Operation) and name not in written:
            serving(name)(_endpoint(getattr(client, name), operation.is_paged, Annotated[Problem, in_path]))
    return router


def _endpoint(method: Endpoint, is_paged: bool, problem_in_path: object) -> Endpoint:
    """A client's method, in the form that FastAPI reads: with its problem in the path, and its list paged."""

    def endpoint(window: Window | None = None, **arguments: Any) -> Any:
        return window(method(**arguments)) if window else method(**arguments)

    signature = inspect.signature(method)
    parameters = [
        each.replace(annotation=problem_in_path) if each.annotation is Problem else each
        for each in signature.parameters.values()
    ]
    window = inspect.Parameter("window", inspect.Parameter.KEYWORD_ONLY, annotation=Annotated[Window, Depends(_window)])
    vars(endpoint)["__signature__"] = signature.replace(parameters=parameters + [window] * is_paged)
    return endpoint


def _download(problem: Problem, kind: str, content: str | bytes) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{file_name(problem, kind)}"'}
    return Response(content, headers=headers, media_type=MEDIA_TYPES.get(kind, "application/json"))
