"""Running a command's searches of several boards, with one view of their progress and a closing table."""

from collections.abc import Sequence
from contextlib import ExitStack

import typer

from gridhunt import arguments, wording
from gridhunt.commands import foreground
from gridhunt.commands.options import How
from gridhunt.commands.output import ProgressLine, note, print_json, table, warn
from gridhunt_coordinator.clients.batches import Batch
from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.results.search_views import final_result
from gridhunt_coordinator.schemas.views import Search
from gridhunt_plans.planner import plan_for
from gridhunt_plans.request import SearchRequest


def run(requests: Sequence[SearchRequest], seed: int | None, how: How) -> None:
    """Here they run in turn. A coordinator gets them all at once, and shares its workers among them."""
    for request in requests:
        plan_for(request)  # so that a board past a limit is refused before the night begins
    client = how.client
    batch = Batch(client, requests, seed, note)
    if batch.is_continued:
        note("going on where this command stopped")
    if how.detach:
        foreground.check_detachable(client)
        started = batch.start_all()
        return print_json(started) if how.as_json else print("\n".join(search.id for search in started))
    with ExitStack() as stack:
        stack.enter_context(client.attending(arguments.workers(how.workers)))
        if not isinstance(client, LocalClient):
            batch.start_all()
        if how.dashboard:
            stack.enter_context(foreground.dashboard_at(client, "searches"))
        line = stack.enter_context(ProgressLine(announced=True))

        def show(number: int, search: Search) -> None:
            line(search, f"[{number + 1}/{len(requests)}] {search.problem}: ")

        finished = batch.follow(show)
    if not finished:
        note("gridhunt: stopped. The same command goes on from here")
    return conclude([search for search in batch.searches if search], not finished, how.as_json)


def conclude(searches: Sequence[Search], interrupted: bool, as_json: bool) -> None:
    if as_json:
        print_json([foreground.json_result(search) for search in searches])
    else:
        print(table([("problem", "id", "state", "time", "status", "score", "record"), *map(_row, searches)]))
    warn(warning for search in searches for warning in search.warnings)
    shortfalls = [] if interrupted else [(search, foreground.shortfall(search)) for search in searches]
    for search, shortfall in shortfalls:
        if shortfall:
            note(f"gridhunt: {search.problem}: {shortfall}")
    raise typer.Exit(130 if interrupted else 1 if any(shortfall for _, shortfall in shortfalls) else 0)


def _row(search: Search) -> tuple[str, ...]:
    result, time = final_result(search), wording.duration(search.seconds)
    if search.kind == "estimate" and (hours := (result.model_extra or {}).get("core_hours")) is not None:
        return str(search.problem), search.id, search.outcome, time, "estimate", f"{hours:.3g} core-hours", "-"
    score = result.score or "-"
    return str(search.problem), search.id, search.outcome, time, result.status, score, wording.against_record(search)
