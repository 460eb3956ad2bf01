"""Running a command's searches: in the foreground, or detached on a coordinator."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from gridhunt import arguments
from gridhunt.commands.conclusions import conclude
from gridhunt.commands.options import Attended, How
from gridhunt.commands.output import ProgressLine, note, print_json, print_result
from gridhunt_coordinator.clients.base import Client, Lost, follow, stop
from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.schemas.views import Search
from gridhunt_puzzles.errors import InputError

Begin = Callable[[], list[Search]]


def run(how: How, launch: Begin, *, several: bool = False) -> None:
    def begin() -> list[Search]:
        searches = launch()
        for notice in dict.fromkeys(search.notice for search in searches if search.notice):
            note(notice)
        return searches

    if not how.detach:
        return conclude(*attend(how, begin, how.dashboard), how.as_json, several=several)
    if isinstance(how.client, LocalClient):
        raise InputError("--detach needs a running serve: give its URL with --coordinator")
    first, *_ = searches = begin()
    if how.as_json:
        return print_json(searches if several else first)
    print("\n".join(search.id for search in searches))
    if not several:
        ended = f"it has ended at once ({first.outcome}): see gridhunt status {first.id}"
        note(f"follow it with: gridhunt status {first.id} --watch" if first.state == "running" else ended)


def attend(how: Attended, begin: Begin, dashboard: bool = False) -> tuple[list[Search], bool]:
    """Shows progress until the searches end. Returns them, and whether they were interrupted."""
    client = how.client
    with client.attending(arguments.workers(how.workers)), ExitStack() as stack:
        several = len(searches := begin()) > 1
        try:
            if dashboard:
                stack.enter_context(_dashboard_at(client, "searches" if several else f"searches/{searches[0].id}"))
            with ProgressLine(announced=several) as line:
                for number, search in enumerate(searches):
                    label = f"[{number + 1}/{len(searches)}] {search.problem}: " * several
                    searches[number] = follow(client, search, partial(line, label=label))
        except KeyboardInterrupt:
            return [stop(client, search) for search in searches], True
        except Lost as lost:
            if lost.search.result and lost.search.result.order:  # the terminal may be the only place left for it
                print_result(lost.search.result, how.as_json)
            raise
    return searches, False


@contextmanager
def _dashboard_at(client: Client, page: str) -> Iterator[None]:
    import webbrowser

    from gridhunt_coordinator.web.server import listen, web_server

    with ExitStack() as stack:
        if isinstance(client, LocalClient):
            listener = stack.enter_context(listen("127.0.0.1", 0, None))
            url, sign_in = stack.enter_context(web_server(client.home, listener, None))
        else:
            url, sign_in = client.connection.name, client.connection.sign_in()
        note(f"dashboard: {url}/{page}{sign_in}")
        if sys.stderr.isatty():
            webbrowser.open(f"{url}/{page}")  # without the token, which would show among the browser's arguments
        yield
