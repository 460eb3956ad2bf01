"""The dashboard's pages. A page keeps itself up to date by fetching its own address again."""

import zlib
from itertools import islice
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.results import shipped
from gridhunt_coordinator.results.catalogue import Catalogue, Standing
from gridhunt_coordinator.results.fields import result_fields
from gridhunt_coordinator.results.health import by_urgency, health
from gridhunt_coordinator.schemas.views import Improvement, Result, is_recent
from gridhunt_coordinator.web import pictures, progress
from gridhunt_coordinator.web.bodies import Typed, Upload
from gridhunt_coordinator.web.record_lists import RecordList
from gridhunt_coordinator.web.rendering import STATIC, Links, record_page, render
from gridhunt_puzzles.errors import GridhuntError
from gridhunt_puzzles.referee import RULES, Problem, rules_of
from gridhunt_puzzles.text_files import decode

PageNumber = Annotated[int, Query(ge=1, le=10**6)]

_SCANNED_SEARCHES = 500  # unfinished ones come first
_NEWEST_RECORDS = 6
_SEARCHES_A_PAGE = 25
_RECORDS_A_PUZZLE = 50  # on the page of all puzzles
_ROWS_A_PAGE = 200
_KEEP = {"Cache-Control": "max-age=86400"}  # for addresses that change with their content


class ServedLinks(Links):
    """Relative to the page that was asked for, so that a proxy may serve the pages under any path."""

    served = True

    def __init__(self, request: Request) -> None:
        super().__init__("../" * (request.scope["raw_path"].partition(b"?")[0].count(b"/") - 1) or "./")

    @property
    def records(self) -> str:
        return f"{self.root}records"

    def record(self, problem: Problem) -> str:
        return self.root + _address(problem)

    def thumbnail(self, record: Standing) -> str:
        return self.root + _address(record.problem, "/thumbnail.svg", f"v={zlib.crc32(record.score.encode())}")

    def download(self, problem: Problem, kind: str) -> str:
        return f"{self.root}api/v1/" + _address(problem, "/proof" if kind == "proof" else f"/export/{kind}")


Here = Annotated[ServedLinks, Depends()]


def _address(problem: Problem, tail: str = "", *query: str) -> str:
    rules, board = problem.rules, problem.board
    if board.neighbours not in (None, rules.default_neighbours):
        query = (f"neighbours={board.neighbours}", *query)
    return f"records/{rules.name}/{board.name}{tail}{'?' if query else ''}{'&'.join(query)}"


def page(links: ServedLinks, template: str, status_code: int = 200, /, **values: Any) -> HTMLResponse:
    return HTMLResponse(render(template, links, **values), status_code)


def page_routes(client: LocalClient) -> APIRouter:
    router, files = APIRouter(include_in_schema=False), StaticFiles(directory=STATIC)

    @router.get("/static/{name:path}")
    async def static(request: Request, name: str) -> Response:
        return await files.get_response(name, request.scope)

    @router.get("/")
    def overview(links: Here) -> Response:
        live, searches, total = client.live(), client.searches(_SCANNED_SEARCHES), client.count_searches()
        failures = [each for each in searches if each.state == "failed" and is_recent(each.ended_at)][:3]
        with client.catalogue() as catalogue:
            news = {"newest": _newest(catalogue), "faults": catalogue.bounds.faults(), "failures": failures}
        cluster = {"live": live, "health": health(live, searches), "workers": by_urgency(live.workers if live else [])}
        return page(links, "overview", searches=searches, total=total, **cluster, **news)

    @router.get("/searches")
    def searches(links: Here, number: PageNumber = 1) -> Response:
        skipped = (number - 1) * _SEARCHES_A_PAGE
        listed, more = client.searches(_SEARCHES_A_PAGE, skipped), client.count_searches() > skipped + _SEARCHES_A_PAGE
        return page(links, "searches", live=client.live(), searches=listed, number=number, more=more)

    @router.get("/searches/{id}")
    def search(links: Here, id: str) -> Response:
        search = client.search_detail(id)
        chart, tiles = progress.chart(search), progress.tiles(search)
        return page(links, "search", search=search, chart=chart, tiles=tiles, health=health(client.live(), []))

    @router.get("/workers")
    def workers(links: Here, number: PageNumber = 1) -> Response:
        live = client.live()
        rest = by_urgency(live.workers if live else [])[(number - 1) * _ROWS_A_PAGE :]
        listed, more = rest[:_ROWS_A_PAGE], len(rest) > _ROWS_A_PAGE
        return page(links, "workers", live=live, health=health(live, []), workers=listed, number=number, more=more)

    @router.get("/records")
    def records(links: Here) -> Response:
        with client.catalogue() as catalogue:
            lists = [_list(catalogue, puzzle) for puzzle in dict.fromkeys([*RULES, *catalogue.games.puzzles()])]
            return page(links, "records", lists=lists, number=None, limit=_RECORDS_A_PUZZLE)

    @router.get("/records/{puzzle}")
    def puzzle(links: Here, puzzle: str, number: PageNumber = 1) -> Response:
        with client.catalogue() as catalogue:
            return page(links, "records", lists=[_list(catalogue, puzzle)], number=number, limit=_ROWS_A_PAGE)

    @router.get("/records/{puzzle}/{board}")
    def record(links: Here, puzzle: str, board: str, neighbours: str | None = None) -> Response:
        with client.catalogue() as catalogue:
            record = catalogue.record(catalogue.games.named(puzzle, board, neighbours))
            return HTMLResponse(record_page(record, catalogue.history(record.problem), _list(catalogue, puzzle), links))

    @router.get("/records/{puzzle}/{board}/thumbnail.svg")
    def thumbnail(puzzle: str, board: str, neighbours: str | None = None) -> Response:
        with client.catalogue() as catalogue:
            game = catalogue.record(catalogue.games.named(puzzle, board, neighbours)).game
        assert game
        return Response(pictures.thumbnail(game), media_type="image/svg+xml", headers=_KEEP)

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
            if (marked := pictures.marked_grid(error.facts)) is None:
                raise
            said = {"detail": str(error), "cause": error.facts.get("cause", str(error))}
            said = {name: marked.spell_out(text) for name, text in said.items()}
            return JSONResponse({**error.facts, **said, "picture": render("marked_grid", links, grid=marked)}, 409)
        with client.catalogue() as catalogue:
            record = catalogue.find(game.problem)
        result = Result(**result_fields(game.problem, game, None))
        return page(links, "verdict", game=game, result=result, record=record)

    return router


def _newest(catalogue: Catalogue) -> list[Standing]:
    """This store's latest records, and then those of the atlas that still stand."""
    atlas = sorted(shipped.entries(), key=lambda entry: entry.credit.found_at or "", reverse=True)
    latest: list[Improvement | shipped.AtlasEntry] = [*catalogue.newest(_NEWEST_RECORDS), *atlas]
    standing = (row for each in latest if (row := catalogue.standing(each.problem)) and row.credit == each.credit)
    return list(islice(standing, _NEWEST_RECORDS))


def _list(catalogue: Catalogue, puzzle: str) -> RecordList:
    return RecordList(rules_of(puzzle), catalogue.games.names(puzzle), catalogue.standing)
