"""What commands, routes and notebooks ask of gridhunt, whether the store is here or behind a coordinator."""

import os
import time
from collections.abc import Callable
from contextlib import suppress

from gridhunt_coordinator.clients.http import HttpClient
from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.schemas.views import Search
from gridhunt_coordinator.store.home import Home
from gridhunt_plans.request import KINDS
from gridhunt_puzzles.errors import GridhuntError, InputError, NotFound, Unavailable

Client = LocalClient | HttpClient
ALL = 10**9  # as a list's limit


def connect(coordinator: str | None = None, token: str | None = None) -> Client:
    """The coordinator given or named by the environment, and otherwise the store here."""
    if url := coordinator or os.environ.get("GRIDHUNT_COORDINATOR"):
        return HttpClient(url, token or os.environ.get("GRIDHUNT_TOKEN"))
    return LocalClient(Home.find())


class Lost(Unavailable):
    """The store or the coordinator went during a search. `search` is the last that was seen of it."""

    def __init__(self, cause: GridhuntError, search: Search) -> None:
        reason = "its store has been removed" if isinstance(cause, NotFound) else cause
        super().__init__(f"search {search.id} cannot be followed: {reason}")
        self.search = search


def follow(client: Client, search: Search, progress: Callable[[Search], None] | None = None) -> Search:
    """Waits for a search's end. Ctrl-C stops it too."""
    try:
        while search.state in ("running", "paused"):
            if progress:
                progress(search)
            time.sleep(client.poll_seconds)
            search = client.search(search.id)
    except KeyboardInterrupt:
        stop(client, search)
        raise
    except GridhuntError as error:
        raise Lost(error, search) from None
    return search


def stop(client: Client, search: Search) -> Search:
    """Pauses it if the same command would go on from there, and otherwise cancels it."""
    with suppress(InputError):  # it has ended by itself
        client.steer(search.id, "pause" if search.batch or KINDS[search.kind].policy.resumed_by_repeating else "cancel")
    return client.search(search.id)
