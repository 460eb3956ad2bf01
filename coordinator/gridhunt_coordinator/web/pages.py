"""The dashboard's pages. A page keeps itself up to date by fetching its own address again."""

import mimetypes
import re
import zlib
from functools import cache
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse

from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.results.fields import result_fields
from gridhunt_coordinator.results.health import by_urgency, health
from gridhunt_coordinator.schemas.views import About, Result
from gridhunt_coordinator.web import pictures, progress
from gridhunt_coordinator.web.bodies import Typed, Upload
from gridhunt_coordinator.web.record_cache import RecordCache, by_puzzle
from gridhunt_coordinator.web.rendering import record_page, render, static_files
from gridhunt_puzzles.errors import GridhuntError, NotFound
from gridhunt_puzzles.referee import rules_of
from gridhunt_puzzles.text_files import decode

PageNumber = Annotated[int, Query(ge=1, le=10**6)]

_SCANNED_SEARCHES = 500  # unfinished ones come first
_NEWEST_RECORDS = 6
_SEARCHES_A_PAGE = 25
_WORKERS_A_PAGE = 200
_KEEP = {"Cache-Control": "max-age=86400"}  # for addresses that change with their content


class ServedLinks:
    """Relative to the page that was asked for, so that a proxy may serve the pages under any path."""

    served = True

    def __init__(self, request: Request) -> None:
        self.root = "../" * (request.scope["raw_path"].partition(b"?")[0].count(b"/") - 1) or "./"
        self.records = f"{self.root}records"

    def static(self, name: str) -> str:
        return f"{self.root}static/{name}?v={_static_version()}"

    def record(self, about: About) -> str:
        return self.root + _address(about)

    def thumbnail(self, record: Result) -> str:
        return self.root + _address(record, "/thumbnail.svg", f"v={zlib.crc32((record.score or '').encode())}")

    def download(self, about: About, kind: str) -> str:
        return f"{self.root}api/v1/" + _address(about, "/proof" if kind == "proof" else f"/export/{kind}")


Here = Annotated[ServedLinks, Depends()]


@cache
def _static_version() -> int:
    return zlib.crc32(b"".join(static_files().values()))


def _address(about: About, tail: str = "", *query: str) -> str:
    if about.neighbours not in (None, rules_of(about.puzzle).default_neighbours):
        query = (f"neighbours={about.neighbours}", *query)
    return f"records/{about.puzzle}/{quote(about.board, safe=':')}{tail}{'?' if query else ''}{'&'.join(query)}"


def page(links: ServedLinks, template: str, status_code: int = 200, **values: Any) -> HTMLResponse:
    return HTMLResponse(render(template, links, **values), status_code)


def page_routes(client: LocalClient, cache: RecordCache) -> APIRouter:
    router = APIRouter(include_in_schema=False)
    router.include_router(_cluster_pages(client, cache))
    router.include_router(_record_pages(client, cache))

    @router.get("/static/{name:path}")
    def static(name: str) -> Response:
        if name not in static_files():
            raise NotFound("there is no such file")
        return Response(static_files()[name], media_type=mimetypes.guess_type(name)[0], headers=_KEEP)

    return router


def _cluster_pages(client: LocalClient, cache: RecordCache) -> APIRouter:
    router = APIRouter()

    @router.get("/")
    def overview(links: Here) -> Response:
        live, searches = client.live(), client.searches(_SCANNED_SEARCHES)
        with client.catalogue() as catalogue:
            newest = cache.newest(catalogue, _NEWEST_RECORDS)
            faults = [fault for fault in catalogue.bounds.faults() if fault.is_recent][-5:]
        workers = by_urgency(live.workers if live else [])
        return page(
            links,
            "overview",
            live=live,
            health=health(live, searches),
            searches=searches,
            total=client.count_searches(),
            workers=workers,
            newest=newest,
            faults=faults,
        )

    @router.get("/searches")
    def searches(links: Here, number: PageNumber = 1) -> Response:
        skipped = (number - 1) * _SEARCHES_A_PAGE
        listed, more = client.searches(_SEARCHES_A_PAGE, skipped), client.count_searches() > skipped + _SEARCHES_A_PAGE
        return page(links, "searches", live=client.live(), searches=listed, number=number, more=more)

    @router.get("/searches/{id}")
    def search(links: Here, id: str) -> Response:
        search = client.search_detail(id)
        chart, space = progress.chart(search), progress.space_map(search)
        return page(links, "search", search=search, chart=chart, space=space, health=health(client.live(), []))

    @router.get("/workers")
    def workers(links: Here, number: PageNumber = 1) -> Response:
        live = client.live()
        rest = by_urgency(live.workers if live else [])[(number - 1) * _WORKERS_A_PAGE :]
        listed, more = rest[:_WORKERS_A_PAGE], len(rest) > _WORKERS_A_PAGE
        return page(links, "workers", live=live, health=health(live, []), workers=listed, number=number, more=more)

    return router


def _record_pages(client: LocalClient, cache: RecordCache) -> APIRouter:
    router = APIRouter()

    @router.get("/records")
    def records(links: Here) -> Response:
        with client.catalogue() as catalogue:
            return page(links, "records", by_puzzle=by_puzzle(cache.records(catalogue, catalogue.games.problems())))

    @router.get("/records/{puzzle}")
    def puzzle(puzzle: str) -> Response:
        return RedirectResponse(f"../records#{rules_of(puzzle).name}")

    @router.get("/records/{puzzle}/{board}")
    def record(links: Here, puzzle: str, board: str, neighbours: str | None = None) -> Response:
        with client.catalogue() as catalogue:
            record = catalogue.record(catalogue.games.named(puzzle, board, neighbours))
            history, kin = catalogue.history(record.problem), catalogue.games.problems(puzzle)
        return HTMLResponse(record_page(record, history, kin, links))

    @router.get("/records/{puzzle}/{board}/thumbnail.svg")
    def thumbnail(puzzle: str, board: str, neighbours: str | None = None) -> Response:
        with client.catalogue() as catalogue:
            best = catalogue.games.best(catalogue.games.named(puzzle, board, neighbours))
        if best is None:
            raise NotFound("no record is known for this board")
        return Response(pictures.thumbnail(best[0]), media_type="image/svg+xml", headers=_KEEP)

    @router.get("/verify")
    def verify_form(links: Here) -> Response:
        return page(links, "verify")

    @router.post("/verify/text")
    def uploaded_text(upload: Upload) -> dict[str, str]:
        return {"text": decode(upload.file)}

    @router.post("/verify")
    def verdict(links: Here, typed: Typed) -> Response:
        try:
            game = typed.game()
        except GridhuntError as error:
            if marked := pictures.marked_grid(error.facts):
                row, column = error.facts["cell"]
                said = re.sub(
                    rf"(?i)(the )?(cell )?\({row},{column}\)", "the marked cell", error.facts.get("cause", str(error))
                )
                picture = render("marked_grid", links, grid=marked)
                return JSONResponse({**error.facts, "detail": str(error), "marked": said, "picture": picture}, 409)
            raise
        with client.catalogue() as catalogue:
            record = catalogue.find(game.problem)
        return page(
            links, "verdict", game=game, result=Result(**result_fields(game.problem, game, None)), record=record
        )

    return router
