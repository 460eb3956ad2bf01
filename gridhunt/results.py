"""What the Python API returns: exact integers and running searches, which draw themselves in a notebook."""

import math
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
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
from gridhunt_puzzles.digits import number_or_none
from gridhunt_puzzles.drawing import game_svg, game_text
from gridhunt_puzzles.errors import GridhuntError, InputError
from gridhunt_puzzles.referee import Game

_LOOK_SECONDS, _REFRESH_SECONDS = 0.1, 0.5


class Grid(list[list[int | None]]):
    """Rows of numbers, with None for an empty cell and where the board has none."""

    def __init__(self, game: Game) -> None:
        super().__init__(game.grid)
        self._game = game

    def __str__(self) -> str:
        return game_text(self._game)

    def _repr_svg_(self) -> str:
        return game_svg(self._game)


class Result:
    """A game and its standing. `score`, `order` and `grid` are None if a search stopped before it had a game."""

    def __init__(self, view: views.Result) -> None:
        game, self._view = view.game, view
        self.puzzle, self.board, self.neighbours = view.puzzle, view.board, view.neighbours
        self.score = game.score if game else None  # in NZ, 1 if N wins, -1 if Z does, and 0 for a draw
        self.status = view.status
        value = self.score if view.is_proved else None
        self.bound = number_or_none(view.bound) if view.problem.rules.has_records else value
        self.order = list(map(tuple, game.moves)) if game else None  # row and column, and any value that is chosen
        self.grid = Grid(game) if game else None
        self.nodes, self.seconds, self.seconds_to_best = view.nodes, view.seconds, view.seconds_to_best
        self.json = view.model_dump()  # all that `--json` prints

    def __repr__(self) -> str:
        return f"<{self.puzzle} {self.board}: {self._view.score}, {self.status}>"

    def __str__(self) -> str:
        return wording.result_text(self._view)

    def _repr_html_(self) -> str:
        lines = "<br>".join(map(escape, wording.standing(self._view)))
        drawing = self.grid._repr_svg_() if self.grid else ""
        return f'<div style="max-width: 40em">{drawing}<p style="overflow-wrap: anywhere">{lines}</p></div>'


def from_ended(search: Search) -> Result:
    if search.state == "failed":
        raise GridhuntError(f"search {search.id} failed: {search.reason}")
    return Result(final_result(search))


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
        return Result(view) if (view := self._client.search(self.id).result) else None

    @property
    def timeline(self) -> list[dict[str, Any]]:
        """A row for each improvement, with its `seconds`, `score` and `bound`."""
        moments = self._client.search_detail(self.id).timeline
        return [{"seconds": each.seconds, "score": exact(each.score), "bound": exact(each.bound)} for each in moments]

    def cancel(self) -> None:
        """Ends it for good, unless it has ended. Its best game and its bound are kept."""
        with suppress(InputError):
            self._client.steer(self.id, "cancel")

    @checked
    def result(self, timeout: SupportsFloat | None = None) -> Result:
        """Waits for its end, or raises TimeoutError. Neither that nor an interrupt stops the search."""
        deadline = time.monotonic() + (math.inf if timeout is None else float(timeout))
        with progress_bar() as show:
            while time.monotonic() < deadline and wait([self._ended], _LOOK_SECONDS).not_done:
                show(self._client.search(self.id))
        return from_ended(self._ended.result(0))

    def __repr__(self) -> str:
        search = self._client.search(self.id)
        return f"<{search.kind} {search.id} of {search.problem}: {wording.progress(search)}>"


def exact(score: str | None) -> Decimal | None:
    """For a column that may have gaps. pandas would round the integers in it, and leaves a Decimal alone."""
    return None if score is None else Decimal(score)


@contextmanager
def progress_bar() -> Iterator[Callable[[Search], None]]:
    """Shows a search in a notebook. It goes when its block ends, and leaves the cell to the result."""
    ipython, due = sys.modules.get("IPython"), 0.0
    in_notebook = ipython and hasattr(ipython.get_ipython(), "kernel")
    bar = ipython.display.display({"text/html": ""}, raw=True, display_id=True) if ipython and in_notebook else None

    def show(search: Search) -> None:
        nonlocal due
        if bar and time.monotonic() >= due:
            due = time.monotonic() + _REFRESH_SECONDS
            share = max(search.share_done or 0, search.seconds / (search.time_limit or math.inf))
            text = escape(f"{search.kind} {search.problem}: {wording.progress(search)}")
            bar.update({"text/html": f'<progress value="{share:.3f}"></progress> {text}'}, raw=True)

    try:
        yield show
    finally:
        if bar:
            bar.update({"text/html": ""}, raw=True)
