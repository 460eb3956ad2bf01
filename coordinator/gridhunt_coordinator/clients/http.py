"""A running `gridhunt serve`, over its HTTP API."""

import time
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeVar
from urllib.parse import quote, urlsplit

import httpx2 as httpx
from pydantic import TypeAdapter, ValidationError

from gridhunt_coordinator.clients.proxies import Route
from gridhunt_coordinator.schemas.requests import Action
from gridhunt_coordinator.schemas.views import (
    Change,
    Credit,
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
from gridhunt_plans.request import SearchRequest, naming
from gridhunt_puzzles.errors import GridhuntError, IllegalGame, InputError, NotFound, Unavailable
from gridhunt_puzzles.referee import Game, Problem

T = TypeVar("T")

PAGE = 1000
_LONGEST_SPEC = 2000
_TIMEOUT = httpx.Timeout(130, connect=5)
_OUTAGE_SECONDS = 60  # for which a search is still followed while its coordinator restarts
_ERRORS: dict[int, type[GridhuntError]] = {
    400: InputError,
    404: NotFound,
    409: IllegalGame,
    413: InputError,
    422: InputError,
}


class _Unreachable(Unavailable):
    pass


class HttpClient:
    poll_seconds = 0.2

    def __init__(self, url: str, token: str | None) -> None:
        try:
            parts = urlsplit(url)
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError
            address = httpx.URL(f"{url.rstrip('/')}/api/v1/")
        except (ValueError, httpx.InvalidURL):
            raise InputError("the coordinator's URL is malformed: write http://HOST:PORT") from None
        self.name = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
        self._route = Route(address)
        self._http = httpx.Client(base_url=address, timeout=_TIMEOUT, transport=self._route.transport)
        if token:
            if not (token.isascii() and token.isprintable()) or token != token.strip():
                raise InputError("the token must be printable ASCII, with no space at either end")
            self._http.headers["Authorization"] = f"Bearer {token}"
        self._answered: float | None = None

    def records(self, puzzle: str | None = None) -> list[Result]:
        return self._all(list[Result], "records", {"puzzle": puzzle} if puzzle is not None else {})

    def record(self, problem: Problem) -> Result:
        return self._get(Result, _record_path(problem), _neighbours(problem))

    def history(self, problem: Problem) -> list[Improvement]:
        return self._all(list[Improvement], f"{_record_path(problem)}/history", _neighbours(problem))

    def changes(self, seconds: float | None, puzzle: str | None = None) -> list[Change]:
        query = {"since": f"{seconds:f}" if seconds else "forever", **({"puzzle": puzzle} if puzzle else {})}
        return self._all(list[Change], "changes", query)

    def manifest(self, problem: Problem) -> bytes:
        return self._call("GET", f"{_record_path(problem)}/proof", params=_neighbours(problem))

    def submit(self, game: Game, credit: Credit) -> Submission:
        body = {**naming(game.problem), "order": game.moves, "credit": credit.model_dump()}
        return self._read(Submission, self._call("POST", "records", json=body))

    def launch(self, request: SearchRequest) -> Search:
        return self._read(Search, self._call("POST", "searches", json=request.model_dump()))

    def steer(self, search: str, action: Action, time: str | None = None) -> Search:
        return self._read(Search, self._call("POST", f"searches/{_segment(search)}/{action}", json={"time": time}))

    def search(self, search: str) -> Search:
        while True:
            try:
                return self._get(Search, f"searches/{_segment(search)}", {})
            except _Unreachable:
                if self._answered is None or time.monotonic() - self._answered > _OUTAGE_SECONDS:
                    raise
                time.sleep(self.poll_seconds)

    def search_detail(self, search: str) -> SearchDetail:
        return self._get(SearchDetail, f"searches/{_segment(search)}/detail", {})

    def searches(self, limit: int = 50, offset: int = 0) -> list[Search]:
        return self._get(list[Search], "searches", {"limit": limit, "offset": offset})

    def progress(self, search: str) -> Progress:
        return self._get(Progress, f"searches/{_segment(search)}/progress", {})

    def import_progress(self, progress: Progress, trust: bool = False) -> Search:
        return self._read(
            Search, self._call("POST", "progress", params={"trust": trust}, json=progress.model_dump(mode="json"))
        )

    def workers(self) -> list[Worker]:
        return self._all(list[Worker], "workers", {})

    def health(self) -> Health:
        return self._get(Health, "health", {})

    def faults(self) -> list[Fault]:
        return self._all(list[Fault], "faults", {})

    def attending(self, workers: int | None) -> AbstractContextManager[object]:
        return nullcontext()

    def _all(self, kind: type[list[T]], path: str, query: dict[str, Any]) -> list[T]:
        items: list[T] = []
        while True:
            items += (page := self._get(kind, path, {**query, "limit": PAGE, "offset": len(items)}))
            if len(page) < PAGE:
                return items

    def _get(self, kind: type[T], path: str, query: dict[str, Any]) -> T:
        return self._read(kind, self._call("GET", path, params=query))

    def _read(self, kind: type[T], body: bytes) -> T:
        try:
            return TypeAdapter(kind).validate_json(body)
        except ValidationError:
            raise Unavailable(
                f"{self.name}{self._route.through} does not answer as a gridhunt coordinator does"
            ) from None

    def _call(self, method: str, path: str, **options: Any) -> bytes:
        try:
            response = self._http.request(method, path, **options)
        except httpx.HTTPError as error:
            raise _Unreachable(f"cannot reach the coordinator at {self.name}{self._route.explain(error)}") from None
        self._answered = time.monotonic()
        if response.is_success:
            return response.content
        try:
            detail = " ".join(str(response.json()["detail"]).split())
        except (ValueError, LookupError, TypeError):
            status = f"{response.status_code} {response.reason_phrase}"
            raise Unavailable(f"{self.name}{self._route.through} answered {status}") from None
        raise _ERRORS.get(response.status_code, Unavailable)(detail)


def _segment(text: str) -> str:
    return quote(text, safe="", errors="replace") or "-"


def _record_path(problem: Problem) -> str:
    """A short shape is written out, since the coordinator may know it only in another orientation."""
    board = problem.board
    return f"records/{problem.rules.name}/{_segment(board.spec if len(board.spec) <= _LONGEST_SPEC else board.name)}"


def _neighbours(problem: Problem) -> dict[str, str]:
    return {"neighbours": problem.board.neighbours} if problem.board.neighbours else {}
