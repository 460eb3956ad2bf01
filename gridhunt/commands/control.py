"""`status`, `pause`, `resume` and `cancel`."""

import sys
import time
from collections import Counter
from typing import Annotated

import typer
from typer import Argument, Option

from gridhunt import wording
from gridhunt.commands import options
from gridhunt.commands.output import note, print_json, table
from gridhunt.commands.searches import attend, conclude
from gridhunt_coordinator.clients.base import ALL, Client
from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.schemas.views import Search
from gridhunt_coordinator.store.mailbox import Action
from gridhunt_puzzles.errors import InputError, printable
from gridhunt_puzzles.puzzles import RULES

SearchIds = Annotated[list[str] | None, Argument(metavar="ID...", help="As status shows them.")]
Every = Annotated[bool, Option("--all", help="Every search that this applies to.")]
MoreTime = Annotated[str | None, Option(metavar="30s|8h|forever", help="When to stop, from now.")]

_LISTED = 20


def status(
    how: options.Usual,
    search: Annotated[str | None, Argument(metavar="[ID]", help="One search. Default: all, and the workers.")] = None,
    watch: Annotated[bool, Option("--watch", help="Keep it up to date, until Ctrl-C or the search's end.")] = False,
    everything: Annotated[bool, Option("--all", help=f"List every search, and not just {_LISTED}.")] = False,
) -> None:
    """Show searches and workers."""
    client = how.client
    while True:
        found = None if search is None else client.search(search)
        if how.as_json and found:
            print_json(found)
        elif how.as_json:
            lists = {"searches": client.searches(ALL), "workers": client.workers(), "faults": client.faults()}
            print_json({**lists, "health": client.health()})
        else:
            text = _search_text(client, found) if found else _overview(client, everything)
            print("\x1b[H\x1b[J" * (watch and sys.stdout.isatty()) + text, flush=True)
        if not watch or (found and found.state not in ("running", "paused")):
            return
        time.sleep(1)


def _overview(client: Client, everything: bool) -> str:
    searches, workers, faults = client.searches(ALL if everything else _LISTED + 1), client.workers(), client.faults()
    cut_short = not everything and len(searches) > _LISTED
    if not everything:
        searches, faults = searches[:_LISTED], [fault for fault in faults if fault.is_recent][-_LISTED:]
    listing = table([wording.HEADINGS, *(wording.row(search, 24) for search in searches)])
    states = ", ".join(f"{count} {state}" for state, count in Counter(worker.state for worker in workers).items())
    speed = sum(worker.nodes_per_second for worker in workers)
    lines = [
        *[f"only the first {_LISTED} searches are listed: --all lists the rest"] * cut_short,
        *(f"{s.id}: {wording.progress(s)}" for s in searches if s.state == "running"),
        f"workers: {states}, {speed:,.0f} nodes a second" if workers else "workers: none",
        *(f"{w.name} is {w.state}: {w.note}" for w in workers if w.state == "refused"),
        *(_health_lines(client) if workers or any(s.state == "running" for s in searches) else []),
        *(f"warning: {fault.text}" for fault in faults),
    ]
    first = listing if searches else "no searches yet: try gridhunt search sums 8x8 --cold"
    return "\n".join([first, *map(printable, lines)])


def _health_lines(client: Client) -> list[str]:
    health = client.health()
    return [] if health.level == "good" else [f"{health.title}. {health.advice}"]


def _search_text(client: Client, search: Search) -> str:
    reason = f" ({search.reason})" if search.reason else ""
    lines = [
        f"search: {search.id}, {search.command}",
        f"state: {search.state}{reason}",
        f"progress: {wording.progress(search)}",
        *[f"record: {wording.against_record(search)}"] * bool(search.beat_record or search.open or search.equalled),
        *(f"warning: {warning}" for warning in search.warnings),
        *(_health_lines(client) if search.state == "running" else []),
    ]
    drawn = [wording.result_text(search.result)] if search.result and search.puzzle in RULES else []
    return "\n".join([*map(printable, lines), *drawn])


def pause(how: options.Usual, ids: SearchIds = None, every: Every = False) -> None:
    """Stop a search's jobs, and keep its work."""
    _steer(how, "pause", ids, every)


def resume(how: options.Attended, ids: SearchIds = None, every: Every = False, time: MoreTime = None) -> None:
    """Carry on with a search, and retry its failed jobs. If nothing else would run it, it runs here."""
    client, chosen = how.client, _chosen(how.client, "resume", ids, every)
    if not isinstance(client, LocalClient) or all(map(client.would_run, chosen)):
        return _steer(how, "resume", ids, every, time)
    ended = attend(how, lambda: [client.steer(search, "resume", time) for search in chosen])
    return conclude(*ended, how.as_json, several=every or len(chosen) > 1)


def cancel(how: options.Usual, ids: SearchIds = None, every: Every = False) -> None:
    """End a search for good. Its records, bound and tables are kept."""
    _steer(how, "cancel", ids, every)


def _chosen(client: Client, action: Action, ids: list[str] | None, every: bool) -> list[str]:
    """A wrong id is refused before anything is done."""
    if bool(ids) == every:
        raise InputError(f"say which searches to {action}: give their ids, or --all")
    if ids:
        return [client.search(search).id for search in dict.fromkeys(ids)]
    states = {"pause": ("running",), "resume": ("paused",), "cancel": ("running", "paused")}[action]
    return [search.id for search in reversed(client.searches(ALL)) if search.state in states]


def _steer(how: options.Usual, action: Action, ids: list[str] | None, every: bool, time: str | None = None) -> None:
    """One that has ended does not keep the others from being steered."""
    chosen, steered = _chosen(how.client, action, ids, every), []
    several = every or len(chosen) > 1
    for search in chosen:
        try:
            steered.append(how.client.steer(search, action, time))
        except InputError as error:
            if not several:
                raise
            note(f"gridhunt: {error}")
    if how.as_json:
        print_json(steered if several else steered[0])
    else:
        print("\n".join(f"{search.id}: {search.state}" for search in steered) or f"no search to {action}")
    raise typer.Exit(0 if every or len(steered) == len(chosen) else 2)
