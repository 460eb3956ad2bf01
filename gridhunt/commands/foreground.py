"""Running a search from a command: in the foreground, or detached on a coordinator."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import typer

from gridhunt import arguments, wording
from gridhunt.commands.options import Attended, How
from gridhunt.commands.output import ProgressLine, note, print_json, print_result, warn
from gridhunt_coordinator.clients.base import Client, Interrupted, Lost, follow
from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.results.search_views import final_result
from gridhunt_coordinator.schemas.views import Result, Search
from gridhunt_plans.request import SearchRequest
from gridhunt_puzzles.digits import counted, from_text
from gridhunt_puzzles.errors import InputError


def run(request: SearchRequest, how: How) -> None:
    if how.detach:
        _detach(how.client, request, how.as_json)
    else:
        conclude(*attend(how, lambda: _launch(how.client, request), how.dashboard), how.as_json)


def _launch(client: Client, request: SearchRequest) -> Search:
    search = client.launch(request)
    if search.notice:
        note(search.notice)
    return search


def check_detachable(client: Client) -> None:
    if isinstance(client, LocalClient):
        raise InputError("--detach needs a running serve: give its URL with --coordinator")


def _detach(client: Client, request: SearchRequest, as_json: bool) -> None:
    check_detachable(client)
    search = _launch(client, request)
    if as_json:
        print_json(search)
    else:
        print(search.id)
        ended = f"it has ended at once ({search.outcome}): see gridhunt status {search.id}"
        note(f"follow it with: gridhunt status {search.id} --watch" if search.state == "running" else ended)


def attend(how: Attended, begin: Callable[[], Search], dashboard: bool = False) -> tuple[Search, bool]:
    """Shows progress until the search ends. Returns it, and whether it was interrupted."""
    client = how.client
    try:
        with ExitStack() as stack:
            stack.enter_context(keeping_the_game(how.as_json))
            stack.enter_context(client.attending(arguments.workers(how.workers)))
            search = begin()
            if dashboard:
                stack.enter_context(dashboard_at(client, f"searches/{search.id}"))
            return follow(client, search, stack.enter_context(ProgressLine())), False
    except Interrupted as interrupted:
        return interrupted.search, True


@contextmanager
def keeping_the_game(as_json: bool) -> Iterator[None]:
    """The terminal may now be the only place that has it."""
    try:
        yield
    except Lost as lost:
        if lost.search.result and lost.search.result.order:
            print_result(lost.search.result, as_json)
        raise


def conclude(search: Search, interrupted: bool, as_json: bool) -> None:
    """Prints the result, and exits with the status that it deserves."""
    result = final_result(search)
    if as_json:
        print_json(json_result(search))
    elif search.open:
        print(f"{counted(search.records_set, 'record')} set: gridhunt best --since 12h lists what improved lately")
    else:
        print(_estimate_text(result) if search.kind == "estimate" else wording.result_text(result))
        if optima := wording.optima_text(result):
            print(optima)
        if result.nodes:
            best = (
                f", the best game after {wording.duration(result.seconds_to_best)}" if search.kind == "search" else ""
            )
            print(f"searched: {result.nodes:,} nodes in {wording.duration(result.seconds)}{best}")
        if search.beat_record and search.previous_record:
            print(f"record: yes, the best known was {search.previous_record}")
    warn(search.warnings)
    if search.reason == "optimal" and not search.open:
        note("gridhunt: this game meets a proved bound, so the search has ended. --cold searches from nothing")
    if missed := shortfall(search):
        note(f"gridhunt: {missed}")
    raise typer.Exit(130 if interrupted else 1 if missed else 0)


def json_result(search: Search) -> Result:
    fields = search.model_dump(include={"id", "state", "beat_record", "previous_record"})
    return final_result(search).model_copy(update=fields)


def shortfall(search: Search) -> str | None:
    result = final_result(search)
    if search.state == "failed":
        return f"{search.kind} {search.id} failed: {search.reason}"
    if search.kind == "estimate":
        return None if search.reason == "finished" else "the estimate was stopped before it had finished"
    if search.kind != "search":
        again = "" if search.state == "cancelled" else ": the same command resumes it"
        is_listing = (result.model_extra or {}).get("optima_count", 0) is None
        return (
            None
            if result.status == "optimal" and not is_listing
            else f"{search.kind} {search.id} has not finished{again}"
        )
    if result.score is None and not search.open:
        return "the search was stopped before it had a game"
    if (
        search.target is not None
        and result.score
        and search.problem.better(from_text(search.target), from_text(result.score))
    ):
        return f"the target {wording.short(search.target)} was not reached"
    return None


def _estimate_text(result: Result) -> str:
    lines = [f"estimate for proving {result.problem}"]
    for name, value in (result.model_extra or {}).items():
        shown = f"{value:.3g}" if isinstance(value, float) else f"{value:,}" if isinstance(value, int) else value
        lines.append(f"{name.replace('core_hours', 'core-hours').replace('_', ' ')}: {shown}")
    return "\n".join(lines)


@contextmanager
def dashboard_at(client: Client, page: str) -> Iterator[None]:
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
