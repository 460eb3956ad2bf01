"""Searches that run while the caller goes on."""

import threading
from concurrent.futures import Future
from contextlib import suppress
from decimal import Decimal
from typing import Any, SupportsFloat

from gridhunt import notebook, wording
from gridhunt.calls import checked
from gridhunt.results import Result, from_ended, from_view
from gridhunt_coordinator.clients.base import Client, follow
from gridhunt_coordinator.schemas.views import Search
from gridhunt_plans.request import SearchRequest
from gridhunt_puzzles.errors import InputError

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
        with notebook.ProgressBar() as bar:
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
        return notebook.bar_html(self._client.search(self.id))


def exact(score: str | None) -> Decimal | None:
    """For a column that may have gaps. pandas would round the integers in it, and leaves a Decimal alone."""
    return None if score is None else Decimal(score)
