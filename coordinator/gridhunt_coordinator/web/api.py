"""The routes under /api/v1."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from gridhunt_coordinator.local_client import LocalClient
from gridhunt_coordinator.requests import Action, Cells, Named, SearchRequest
from gridhunt_coordinator.views import Credit, Result, Search, Submission, Worker, now

Limit = Annotated[int, Query(ge=1, le=1000)]
Offset = Annotated[int, Query(ge=0, le=10**9)]


class Offer(Named):
    order: Cells
    credit: Credit = Credit()


def api_routes(client: LocalClient) -> APIRouter:
    router = APIRouter(prefix="/api/v1")

    @router.get("/records")
    def records(puzzle: str | None = None, limit: Limit = 1000, offset: Offset = 0) -> list[Result]:
        return client.records(puzzle)[offset : offset + limit]

    @router.post("/records")
    def submit(offer: Offer) -> Submission:
        game = offer.problem.replay(offer.problem.board.order_of(offer.order))
        return client.submit(game, offer.credit.model_copy(update={"found_at": offer.credit.found_at or now()}))

    @router.get("/records/{puzzle}/{board}")
    def record(puzzle: str, board: str, neighbours: str | None = None) -> Result:
        with client.catalogue() as catalogue:
            return catalogue.record(catalogue.named(puzzle, board, neighbours))

    @router.get("/records/{puzzle}/{board}/proof")
    def proof(puzzle: str, board: str, neighbours: str | None = None) -> Response:
        with client.catalogue() as catalogue:
            return Response(
                catalogue.manifest(catalogue.named(puzzle, board, neighbours)), media_type="application/json"
            )

    @router.get("/searches")
    def searches(limit: Limit = 50, offset: Offset = 0) -> list[Search]:
        return client.searches(limit, offset)

    @router.post("/searches", status_code=201)
    def launch(request: SearchRequest) -> Search:
        return client.launch(request)

    @router.get("/searches/{id}")
    def search(id: str) -> Search:
        return client.search(id)

    @router.post("/searches/{id}/{action}")
    def steer(id: str, action: Action) -> Search:
        return client.steer(id, action)

    @router.get("/workers")
    def workers(limit: Limit = 1000, offset: Offset = 0) -> list[Worker]:
        return client.workers()[offset : offset + limit]

    return router
