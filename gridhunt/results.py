"""What the Python API returns: exact integers and running searches, which draw themselves in a notebook."""

import sys
import threading
import time
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from html import escape
from typing import Any, SupportsFloat

from gridhunt import wording
from gridhunt.arguments import checked
from gridhunt_coordinator.clients.base import Client, follow
from gridhunt_coordinator.results.search_views import final_result
from gridhunt_coordinator.schemas import views
from gridhunt_coordinator.schemas.views import Search
from gridhunt_plans.request import SearchRequest
from gridhunt_puzzles.errors import GridhuntError, InputError
from gridhunt_puzzles.referee import Game


class Grid(list[list[int | None]]):
    """Rows of numbers, with None for an empty cell and where the board has none."""

    def __init__(self, game: Game) -> None:
        super().__init__(game.grid)
        self._game = game

    def __str__(self) -> str:
        from gridhunt_puzzles.drawing import game_text

        return game_text(self._game)

    def _repr_svg_(self) -> str:
        from gridhunt_puzzles.drawing import game_svg

        return game_svg(self._game)


@dataclass(frozen=True, repr=False)
class Result:
    """A game and its standing. `score`, `order` and `grid` are None if a search stopped before it had a game."""

    puzzle: str
    board: str
    neighbours: str | None
    score: int | None  # for a game for two, its value: in NZ, 1 if N wins, -1 if Z does, and 0 for a draw
    status: str  # optimal or best-known
    bound: int | None
    order: list[tuple[int, ...]] | None  # row and column, and the value if a move chooses one
    grid: Grid | None
    nodes: int
    seconds: float
    seconds_to_best: float
    json: Mapping[str, Any] = field(compare=False)  # all that `--json` prints

    def __repr__(self) -> str:
        return f"<{self.puzzle} {self.board}: {self.json['score']}, {self.status}>"

    def __str__(self) -> str:
        return wording.result_text(views.Result.model_validate(self.json))

    def _repr_html_(self) -> str:
        lines = "<br>".join(map(escape, wording.standing(views.Result.model_validate(self.json))))
        drawing = self.grid._repr_svg_() if self.grid else ""
        return f'<div style="max-width: 40em">{drawing}<p style="overflow-wrap: anywhere">{lines}</p></div>'


def from_view(view: views.Result) -> Result:
    game = view.game
    return Result(
        puzzle=view.puzzle,
        board=view.board,
        neighbours=view.neighbours,
        score=game.score if game else None,
        status=view.status,
        bound=game.score if game and view.status == "optimal" else view.bound_value,
        order=list(map(tuple, game.moves)) if game else None,
        grid=Grid(game) if game else None,
        nodes=view.nodes,
        seconds=view.seconds,
        seconds_to_best=view.seconds_to_best,
        json=view.model_dump(),
    )


def from_ended(search: views.Search) -> Result:
    if search.state == "failed":
        raise GridhuntError(f"search {search.id} failed: {search.reason}")
    return from_view(final_result(search))


_LOOK_SECONDS = 0.1


class Handle:
    """A search that `gridhunt.start` has started. Each attribute is looked up afresh."""

    def __init__(self, client: Client, request: SearchRequest, workers: int | None) -> None:
        self._client = client
        launched: Future[Search] = Future()
        self._ended: Future[Search] = Future()
        threading.Thread(target=self._attend, args=(request, workers, launched), daemon=True).start()
        self.id = launched.result().id

    def _attend(self, request: SearchRequest, workers: int | None, launched: Future[Search]) -> None:
        """Keeps a scheduler and workers for the search until it ends."""
        try:
            with self._client.attending(workers):
                launched.set_result(search := self._client.launch(request))
                search = follow(self._client, search)
            self._ended.set_result(search)
        except Exception as error:  # `start` or `result` raises it
            (self._ended if launched.done() else launched).set_exception(error)

    @property
    def status(self) -> str:
        """running, paused, done, cancelled or failed."""
        return self._client.search(self.id).state

    @property
    def json(self) -> dict[str, Any]:
        """All that `gridhunt status ID --json` prints."""
        return self._client.search(self.id).model_dump()

    @property
    def best(self) -> Result | None:
        """Its best game and bound so far."""
        result = self._client.search(self.id).result
        return from_view(result) if result else None

    @property
    def timeline(self) -> list[dict[str, Any]]:
        """A row for each improvement, with its `seconds`, `score` and `bound`."""
        return [
            {"seconds": moment.seconds, "score": exact(moment.score), "bound": exact(moment.bound)}
            for moment in self._client.search_detail(self.id).timeline
        ]

    def cancel(self) -> None:
        """Ends it for good, unless it has ended. Its best game and its bound are kept."""
        with suppress(InputError):
            self._client.steer(self.id, "cancel")

    @checked
    def result(self, timeout: SupportsFloat | None = None) -> Result:
        """Waits for its end, or raises TimeoutError. Neither that nor an interrupt stops the search."""
        waited = 0.0
        with ProgressBar() as bar:
            while timeout is None or waited < float(timeout):
                with suppress(TimeoutError):
                    return from_ended(self._ended.result(_LOOK_SECONDS))
                bar(self._client.search(self.id))
                waited += _LOOK_SECONDS
        return from_ended(self._ended.result(0))

    def __repr__(self) -> str:
        search = self._client.search(self.id)
        return f"<{search.kind} {search.id} of {search.problem}: {wording.progress(search)}>"

    def _repr_html_(self) -> str:
        return bar_html(self._client.search(self.id))


def exact(score: str | None) -> Decimal | None:
    """For a column that may have gaps. pandas would round the integers in it, and leaves a Decimal alone."""
    return None if score is None else Decimal(score)


_REFRESH_SECONDS = 0.5


def bar_html(search: Search) -> str:
    shares = [search.share_done, search.time_limit and search.seconds / search.time_limit]
    share = max((each for each in shares if each is not None), default=None)
    value = "" if share is None else f' value="{min(share, 1):.3f}"'
    return f"<progress{value}></progress> {escape(f'{search.kind} {search.problem}: {wording.progress(search)}')}"


class ProgressBar:
    """It goes when its block ends, and leaves the cell to the result."""

    def __init__(self) -> None:
        ipython = sys.modules.get("IPython")
        self._in_notebook = ipython is not None and hasattr(ipython.get_ipython(), "kernel")
        self._shown: Any = None
        self._due = 0.0

    def __call__(self, search: Search) -> None:
        if self._in_notebook and time.monotonic() >= self._due:
            self._due = time.monotonic() + _REFRESH_SECONDS
            self._show(bar_html(search))

    def _show(self, html: str) -> None:
        if self._shown is None:
            self._shown = sys.modules["IPython"].display.display({"text/html": html}, raw=True, display_id=True)
        else:
            self._shown.update({"text/html": html}, raw=True)

    def __enter__(self) -> "ProgressBar":
        return self

    def __exit__(self, *_: object) -> None:
        if self._shown is not None:
            self._show("")
