"""The address of each of a store's operations. A client calls it there, and `web/api.py` serves it there."""

import inspect
import math
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, cast, get_origin
from urllib.parse import quote

from pydantic import BaseModel

from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.schemas.views import Credit, Submission
from gridhunt_coordinator.store.mailbox import rules_in
from gridhunt_plans.request import naming
from gridhunt_puzzles.referee import Game, Problem

P = ParamSpec("P")
R = TypeVar("R")

PAGE = 1000
_LONGEST_SPEC = 2000


@dataclass(frozen=True)
class Operation(Generic[P, R]):
    """A problem fills {puzzle} and {board}, a model is the body, and what the path does not name is in the query."""

    method: Callable[Concatenate[LocalClient, P], R]
    verb: str
    path: str
    patient: bool = False  # it outlasts a restart of the coordinator

    @property
    def is_paged(self) -> bool:
        """Whether it gives a list, which travels in parts."""
        return self.verb == "GET" and get_origin(inspect.signature(self.method).return_annotation) is list

    def __get__(self, client: "HttpClient", owner: type) -> Callable[P, R]:
        return cast(Callable[P, R], partial(self._call, client))

    def _call(self, client: "HttpClient", *arguments: Any, **named: Any) -> Any:
        signature, body = inspect.signature(self.method), None
        query: dict[str, Any] = {"rules": rules_in(*arguments)}
        (bound := signature.bind(client, *arguments, **named)).apply_defaults()
        for name, value in bound.arguments.items():
            if isinstance(value, BaseModel):
                body = value.model_dump(mode="json")
            elif isinstance(value, Problem):
                # A short shape is written out, since the coordinator may know it only in another orientation.
                query |= naming(value) | ({"board": value.board.name} if len(value.board.spec) > _LONGEST_SPEC else {})
            elif value is not client:
                query[name] = value
        steps = [query.pop(step[1:-1]) if step[0] == "{" else step for step in self.path.split("/")]
        path = "/".join(quote(step, safe="", errors="replace") or "-" for step in steps)
        query = {name: value for name, value in query.items() if value is not None}
        call = partial(client.connection.call, signature.return_annotation, self.verb, path)
        if not self.is_paged:
            return call(params=query, json=body, patient=self.patient)
        items, first = list[Any](), query.get("offset", 0)
        while (limit := min(PAGE, query.get("limit", math.inf) - len(items))) and len(items) % PAGE == 0:
            if not (page := call(params={**query, "limit": limit, "offset": first + len(items)})):
                break
            items += page
        return items


class HttpClient:
    """A running `gridhunt serve`, with the methods of `LocalClient`."""

    poll_seconds = 0.2

    records = Operation(LocalClient.records, "GET", "records")
    record = Operation(LocalClient.record, "GET", "records/{puzzle}/{board}")
    history = Operation(LocalClient.history, "GET", "records/{puzzle}/{board}/history")
    manifest = Operation(LocalClient.manifest, "GET", "records/{puzzle}/{board}/proof")
    changes = Operation(LocalClient.changes, "GET", "changes")
    searches = Operation(LocalClient.searches, "GET", "searches")
    launch = Operation(LocalClient.launch, "POST", "searches")
    launch_campaign = Operation(LocalClient.launch_campaign, "POST", "campaigns")
    search = Operation(LocalClient.search, "GET", "searches/{id}", patient=True)
    search_detail = Operation(LocalClient.search_detail, "GET", "searches/{id}/detail")
    progress = Operation(LocalClient.progress, "GET", "searches/{id}/progress")
    steer = Operation(LocalClient.steer, "POST", "searches/{id}/{action}")
    import_progress = Operation(LocalClient.import_progress, "POST", "progress")
    workers = Operation(LocalClient.workers, "GET", "workers")
    health = Operation(LocalClient.health, "GET", "health")
    faults = Operation(LocalClient.faults, "GET", "faults")
    backup = Operation(LocalClient.backup, "POST", "backup")

    def __init__(self, url: str, token: str | None) -> None:
        from gridhunt_coordinator.clients.connection import Connection  # slow to import

        self.connection = Connection(url, token)

    def submit(self, game: Game, credit: Credit) -> Submission:
        body = {**naming(game.problem), "order": game.moves, "credit": credit.model_dump()}
        return self.connection.call(Submission, "POST", "records", json=body, params={"rules": rules_in(game.problem)})

    def attending(self, workers: int | None) -> AbstractContextManager[object]:
        return nullcontext()
