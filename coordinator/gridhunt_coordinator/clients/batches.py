"""One command's searches of several boards. If it is stopped, the same command goes on where it was."""

import hashlib
import secrets
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from gridhunt_coordinator.clients.base import Client, all_searches
from gridhunt_coordinator.schemas.views import Search
from gridhunt_plans.request import SearchRequest
from gridhunt_puzzles.errors import InputError

_UNFINISHED = ("running", "paused")


class Batch:
    """Its searches carry its name: a digest of the command, and a mark that tells one run of it from the next."""

    def __init__(
        self, client: Client, requests: Sequence[SearchRequest], seed: int | None, tell: Callable[[str], None]
    ) -> None:
        """`seed` is the one that the user gave, if any. `tell` hears of each launch that meets an unfinished search."""
        self._client, self._tell = client, tell
        terms = [request.model_dump_json(exclude={"seed", "priority", "memory"}) for request in requests]
        command = hashlib.sha256(repr((terms, seed)).encode()).hexdigest()[:16]
        name, earlier = _unfinished_run(client, command, len(requests))
        self.requests = [request.model_copy(update={"batch": name}) for request in requests]
        begun = {search.problem: search for search in earlier}
        self.searches = [begun.get(request.problem) for request in requests]  # None until it is launched
        self.is_continued = bool(earlier)

    def start(self, number: int) -> Search:
        """Launches or resumes one board's search, unless it has ended."""
        search = self.searches[number]
        if search is None:
            search = self._client.launch(self.requests[number])
            if search.notice:
                self._tell(search.notice)
        elif search.state == "paused":
            search = self._client.steer(search.id, "resume")
        self.searches[number] = search
        return search

    def start_all(self) -> list[Search]:
        return [self.start(number) for number in range(len(self.requests))]

    def follow(self, progress: Callable[[int, Search], None]) -> bool:
        """Waits for each board in turn, starting it if need be. Ctrl-C pauses them all, and returns False."""
        try:
            for number in range(len(self.requests)):
                search = self.start(number)
                while search.state in _UNFINISHED:
                    progress(number, search)
                    time.sleep(self._client.poll_seconds)
                    self.searches[number] = search = self._client.search(search.id)
                progress(number, search)
        except KeyboardInterrupt:
            for number, each in enumerate(self.searches):
                if each and each.state in _UNFINISHED:
                    with suppress(InputError):  # it has just ended by itself
                        self._client.steer(each.id, "pause")
                    self.searches[number] = self._client.search(each.id)
            return False
        return True


def _unfinished_run(client: Client, command: str, boards: int) -> tuple[str, list[Search]]:
    """The name and searches of the command's latest run. Once that has ended or been cancelled, a new name."""
    searches = [each for each in all_searches(client) if (each.batch or "").startswith(f"{command}/")]
    name = max((each.batch or "" for each in searches), default="")
    run = [each for each in searches if each.batch == name]
    has_work_left = len(run) < boards or any(each.state in _UNFINISHED for each in run)
    if run and has_work_left and all(each.state != "cancelled" for each in run):
        return name, run
    return f"{command}/{time.time_ns():020}-{secrets.token_hex(2)}", []
