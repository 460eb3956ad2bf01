"""The dashboard's pages. A page keeps itself up to date by fetching its own address again."""

import re
import zlib
from itertools import islice
from typing import Annotated, Any, ClassVar
from urllib.parse import urlencode

from fastapi import APIRouter, Body, Depends, Query, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import Base64Bytes

from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.exports.records import WRITERS, game_of
from gridhunt_coordinator.results import shipped
from gridhunt_coordinator.results.catalogue import Catalogue, Standing
from gridhunt_coordinator.results.fields import result_fields
from gridhunt_coordinator.results.health import by_urgency, health
from gridhunt_coordinator.schemas.views import Counters, Improvement, Result, Search, is_recent
from gridhunt_coordinator.web import pictures, progress
from gridhunt_coordinator.web.bodies import Typed
from gridhunt_coordinator.web.record_lists import RecordList
from gridhunt_coordinator.web.rendering import STATIC, Links, render
from gridhunt_puzzles.boards import parse_board
from gridhunt_puzzles.errors import GridhuntError
from gridhunt_puzzles.referee import RULES, Problem, rules_of
from gridhunt_puzzles.text_files import decode

PageNumber = Annotated[int, Query(ge=1, le=10**6)]

_SECTIONS = ("Searches", "Workers", "Records", "Verify")
_NEWEST_RECORDS = 6
_SEARCHES_A_PAGE = 25
_RECORDS_A_PUZZLE = 50  # on the page of all puzzles
_ROWS_A_PAGE = 200


class ServedLinks(Links):
    """Relative to the page that was asked for, so that a proxy may serve the pages under any path."""

    served = True
    sections: ClassVar = {"Overview": "", **{name: name.lower() for name in _SECTIONS}}

    def __init__(self, request: Request) -> None:
        super().__init__("../" * (request.scope["raw_path"].partition(b"?")[0].count(b"/") - 1) or "./")

    def to(self, problem: Problem, kind: str = "html", score: str = "") -> str:
        rules, board = problem.rules, problem.board
        query = {} if board.neighbours in (None, rules.default_neighbours) else {"neighbours": board.neighbours}
        query |= {"v": str(zlib.crc32(score.encode()))} if score else {}
        tail = "" if kind == "html" else f"/export/{kind}" if kind in WRITERS else f"/{kind}"
        root = self.root if kind in ("html", "thumbnail.svg") else f"{self.root}api/v1/"
        return f"{root}records/{rules.name}/{board.name}{tail}?{urlencode(query)}".removesuffix("?")


Here = Annotated[ServedLinks, Depends()]


def page(links: ServedLinks, template: str, status_code: int = 200, /, **values: Any) -> HTMLResponse:
    return HTMLResponse(render(template, links, **values), status_code)


def page_routes(client: LocalClient) -> APIRouter:
    router, files, in_path = APIRouter(include_in_schema=False), StaticFiles(directory=STATIC), Depends(client.named)

    @router.get("/static/{name:path}")
    async def static(request: Request, name: str) -> Response:
        return await files.get_response(name, request.scope)

    def cluster_page(links: ServedLinks, template: str, searches: list[Search], **values: Any) -> Response:
        live = client.live()
        workers, counters = (by_urgency(live.workers), live.counters) if live else ([], Counters())
        values |= {"live": live, "health": health(live, searches), "workers": workers, "counters": counters}
        return page(links, template, searches=searches, total=client.count_searches(), **values)

    @router.get("/")
    def overview(links: Here) -> Response:
        searches = client.searches(limit=500)  # unfinished ones come first
        failures = [each for each in searches if each.state == "failed" and is_recent(each.ended_at)][:3]
        with client.catalogue() as catalogue:
            newest, faults = _newest(catalogue), catalogue.faults()
        return cluster_page(links, "overview", searches, failures=failures, newest=newest, faults=faults)

    @router.get("/searches")
    def searches(links: Here, number: PageNumber = 1) -> Response:
        listed = client.searches(_SEARCHES_A_PAGE, (number - 1) * _SEARCHES_A_PAGE)
        return cluster_page(links, "searches", listed, number=number, size=_SEARCHES_A_PAGE)

    @router.get("/searches/{id}")
    def search(links: Here, id: str) -> Response:
        found = client.search_detail(id)
        return cluster_page(links, "search", [], search=found, chart=progress.chart(found), tiles=progress.tiles(found))

    @router.get("/workers")
    def workers(links: Here, number: PageNumber = 1) -> Response:
        return cluster_page(links, "workers", [], number=number, size=_ROWS_A_PAGE)

    @router.get("/records")
    @router.get("/records/{puzzle}")
    def records(links: Here, puzzle: str | None = None, number: PageNumber = 1) -> Response:
        with client.catalogue() as catalogue:
            names = [puzzle] if puzzle else dict.fromkeys([*RULES, *catalogue.games.puzzles()])
            lists = [RecordList(rules_of(name), catalogue.games.names(name), catalogue.standing) for name in names]
            limit = _ROWS_A_PAGE if puzzle else _RECORDS_A_PUZZLE
            return page(links, "records", lists=lists, number=puzzle and number, limit=limit)

    @router.get("/records/{puzzle}/{board}")
    def record(links: Here, problem: Annotated[Problem, in_path]) -> Response:
        return page(links, "record", record=client.record(problem), history=client.history(problem))

    @router.get("/records/{puzzle}/{board}/thumbnail.svg")
    def thumbnail(problem: Annotated[Problem, in_path]) -> Response:
        kept = {"Cache-Control": "max-age=86400"}  # since its address changes with its score
        return Response(pictures.thumbnail(game_of(client.record(problem))), media_type="image/svg+xml", headers=kept)

    @router.get("/verify")
    def verify_form(links: Here) -> Response:
        return page(links, "verify")

    @router.post("/verify/text")
    def uploaded_text(file: Annotated[Base64Bytes, Body(embed=True)]) -> dict[str, str]:
        return {"text": decode(file)}

    @router.post("/verify")
    def verdict(links: Here, typed: Typed) -> Response:
        try:
            game = typed.game()
        except GridhuntError as error:
            if {"board", "values", "cell"} <= error.facts.keys():
                return _marked_refusal(links, error)
            raise
        with client.catalogue() as catalogue:
            record = catalogue.find(game.problem)
        result = Result(**result_fields(game.problem, game, None))
        return page(links, "verdict", game=game, result=result, record=record)

    return router


def _marked_refusal(links: Links, error: GridhuntError) -> Response:
    """With a picture of the grid, and its faulty cell named as a reader would count to it."""
    facts, (row, column) = error.facts, error.facts["cell"]
    board = parse_board(facts["board"], facts.get("neighbours"))
    name = f"the cell in row {row + 1}, column {column + 1}" if board.neighbours else "the marked cell"
    said = {"detail": str(error), "cause": facts.get("cause", str(error))}
    said = {key: re.sub(rf"(?i)(the )?(cell )?\({row},{column}\)", name, text) for key, text in said.items()}
    picture = render("marked_grid", links, board=board, values=facts["values"], cell=board.index[row, column])
    return JSONResponse({**facts, **said, "picture": picture}, 409)


def _newest(catalogue: Catalogue) -> list[Standing]:
    """This store's latest records, and then those of the atlas that still stand."""
    atlas = sorted(shipped.entries(), key=lambda entry: entry.credit.found_at or "", reverse=True)
    latest: list[Improvement | shipped.AtlasEntry] = [*catalogue.newest(_NEWEST_RECORDS), *atlas]
    standing = (row for each in latest if (row := catalogue.standing(each.problem)) and row.credit == each.credit)
    return list(islice(standing, _NEWEST_RECORDS))
