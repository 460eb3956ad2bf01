"""`search`, `prove` and `solve`: launching searches, following them, and what is printed at their end."""

import sys
import webbrowser
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from gridhunt import arguments, wording
from gridhunt.commands import options
from gridhunt.commands.output import note, print_json, print_result, table, warn, watch
from gridhunt_coordinator.clients.base import Client, Lost, stop
from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.results import words
from gridhunt_coordinator.results.search_views import final_result
from gridhunt_coordinator.schemas.views import Search
from gridhunt_plans.campaign import Campaign
from gridhunt_plans.request import SearchRequest
from gridhunt_puzzles.digits import MAX_DIGITS, counted, from_text
from gridhunt_puzzles.errors import InputError
from gridhunt_puzzles.validation import naming_the_field


def search(
    how: options.How,
    puzzle: Annotated[str | None, options.puzzle("PUZZLE")] = None,
    boards: Annotated[list[str] | None, Argument(metavar="BOARD...", help=options.BOARDS_HELP)] = None,
    open_boards: Annotated[bool, Option("--open", help="Take the unproved boards in turn, until stopped.")] = False,
    turn: Annotated[str | None, Option(metavar="1m", help="With --open, the time for each board at a go.")] = None,
    neighbours: options.Neighbours = None,
    **fields: Any,
) -> None:
    """Look for a record on each board: for 30 s, or until cancelled if detached."""
    if fields["time"] is None and not (how.detach or open_boards):
        fields["time"] = arguments.SEARCH_SECONDS
    if fields["start"] is not None:
        if open_boards or arguments.are_several(boards or []):
            raise InputError("a game to improve belongs to one board")
        fields["start"] = Path(fields["start"])
    if not open_boards and (puzzle is None or not boards or turn):
        raise InputError("--turn goes with --open" if turn else "give a PUZZLE and a BOARD, as in: search sums 8x8")
    _run(how, puzzle, boards or [], neighbours, {"kind": "search", **fields}, open=open_boards, turn=turn)


def prove(
    how: options.How,
    puzzle: options.Puzzle,
    boards: options.Boards,
    neighbours: options.Neighbours = None,
    estimate: Annotated[bool, Option("--estimate", help="Only sample the proof, and print its core-hours.")] = False,
    **fields: Any,
) -> None:
    """Prove the optimum. Stopped early, it gives a bound, and the same command resumes it."""
    _run(how, puzzle, boards, neighbours, {"kind": "estimate" if estimate else "prove", **fields})


def solve(
    how: options.How,
    game: Annotated[str, options.puzzle("GAME", "A game for two, such as sums-duel or nz-quax.")],
    boards: options.Boards,
    neighbours: options.Neighbours = None,
    position: options.Position = None,
    to_move: options.ToMove = None,
    moves: options.Moves = None,
    **fields: Any,
) -> None:
    """Find the value of a game for two, and a line of best play."""
    drawing = arguments.position(arguments.drawing_or_file(position), to_move)
    _run(how, game, boards, neighbours, {"kind": "solve", "position": drawing, "prefix": moves, **fields})


def _run(
    how: options.How, puzzle: str | None, boards: list[str], neighbours: str | None, fields: dict[str, Any], **more: Any
) -> None:
    """`fields` are those of each request, and `more` those of a campaign."""
    problems = arguments.problems(puzzle or "", boards, neighbours)
    several = arguments.are_several(boards) and not more.get("open")
    asked: Campaign | SearchRequest
    if several or more.get("open"):
        named = {"puzzle": puzzle, "boards": [problem.board.spec for problem in problems], "neighbours": neighbours}
        with naming_the_field():
            asked = Campaign.model_validate({**named, **more, "options": arguments.given(fields)})
    else:
        asked = arguments.request(about=problems[0], **fields)

    def begin() -> list[Search]:
        searches = how.client.launch_campaign(asked) if isinstance(asked, Campaign) else [how.client.launch(asked)]
        for notice in dict.fromkeys(search.notice for search in searches if search.notice):
            note(notice)
        return searches

    if not how.detach:
        return conclude(*attend(how, begin), how.as_json, several=several)
    if isinstance(how.client, LocalClient):
        raise InputError("--detach needs a running serve: give its URL with --coordinator")
    first, *_ = searches = begin()
    if how.as_json:
        return print_json(searches if several else first)
    print("\n".join(search.id for search in searches))
    if not several:
        note(f"its state is {first.outcome}. Follow it with: gridhunt status {first.id} --watch")


def attend(how: options.Attended, begin: Callable[[], list[Search]]) -> tuple[list[Search], bool]:
    """Shows progress until the searches end. Returns them, and whether they were interrupted."""
    client = how.client
    with client.attending(arguments.workers(how.workers)), ExitStack() as stack:
        several = len(searches := begin()) > 1
        try:
            if isinstance(how, options.How) and how.dashboard:
                _open_dashboard(client, "searches" if several else f"searches/{searches[0].id}", stack)
            for number, search in enumerate(searches):
                label = f"[{number + 1}/{len(searches)}] {search.problem}: " * several
                searches[number] = watch(client, search, label)
        except KeyboardInterrupt:
            return [stop(client, search) for search in searches], True
        except Lost as lost:
            if lost.search.result and lost.search.result.order:  # the terminal may be the only place left for it
                print_result(lost.search.result, how.as_json)
            raise
    return searches, False


def _open_dashboard(client: Client, page: str, stack: ExitStack) -> None:
    from gridhunt_coordinator.web.server import listen, web_server

    if isinstance(client, LocalClient):
        listener = stack.enter_context(listen("127.0.0.1", 0, None))
        url, sign_in = stack.enter_context(web_server(client.home, listener, None))
    else:
        url, sign_in = client.connection.name, f"#token={token}" if (token := client.connection.own_token()) else ""
    note(f"dashboard: {url}/{page}{sign_in}")
    if sys.stderr.isatty():
        webbrowser.open(f"{url}/{page}")  # without the token, which would show among the browser's arguments


def conclude(searches: list[Search], interrupted: bool, as_json: bool, *, several: bool) -> None:
    if as_json:
        own = {"id", "state", "beat_record", "previous_record"}
        results = [final_result(search).model_copy(update=search.model_dump(include=own)) for search in searches]
        print_json(results if several else results[0])
    elif several:
        print(table([wording.HEADINGS, *(wording.row(search, MAX_DIGITS) for search in searches)]))
    else:
        print("\n".join(_lines(searches[0])))
    warn(warning for search in searches for warning in search.warnings)
    if several and interrupted:
        note("gridhunt: stopped. The same command goes on from here")
        raise typer.Exit(130)
    if not several and searches[0].reason == "optimal" and not searches[0].open:
        note("gridhunt: this game meets a proved bound, so the search has ended. --cold searches from nothing")
    shortfalls = [f"{search.problem}: " * several + missed for search in searches if (missed := _shortfall(search))]
    for shortfall in shortfalls:
        note(f"gridhunt: {shortfall}")
    raise typer.Exit(130 if interrupted else 1 if shortfalls else 0)


def _lines(search: Search) -> list[str]:
    if search.open:
        return [f"{counted(search.records_set, 'record')} set: gridhunt best --since 12h lists what improved lately"]
    result = final_result(search)
    if search.kind == "estimate":
        names = (name.replace("core_hours", "core-hours").replace("_", " ") for name in result.details)
        figures = list(map("{}: {}".format, names, map(words.detail, result.details.values())))
        if result.details.get("estimated_nodes") == 0:
            figures = ["there is nothing to sample: the best game meets a bound that needs no search"]
        lines = [f"estimate for proving {result.problem}", *figures]
    else:
        lines = [wording.result_text(result), *wording.optima(result)]
    if result.nodes:
        best = f", the best game after {words.duration(result.seconds_to_best)}" * (search.kind == "search")
        lines.append(f"searched: {result.nodes:,} nodes in {words.duration(result.seconds)}{best}")
    is_news = (search.beat_record and search.previous_record) or (search.equalled and search.kind == "search")
    return lines + [f"record: {wording.against_record(search)}"] * bool(is_news)


def _shortfall(search: Search) -> str | None:
    result = final_result(search)
    if search.state == "failed":
        return f"{search.kind} {search.id} failed: {search.reason}"
    if search.kind == "estimate":
        return None if search.reason == "finished" else "the estimate was stopped before it had finished"
    if search.kind != "search":
        again = "" if search.state == "cancelled" else ": the same command resumes it"
        is_done = result.is_proved and result.details.get("optima_count", 0) is not None
        return None if is_done else f"{search.kind} {search.id} has not finished{again}"
    if result.score is None:
        return None if search.open else "the search was stopped before it had a game"
    is_short = search.target and search.problem.better(from_text(search.target), from_text(result.score))
    return f"the target {words.short(str(search.target))} was not reached" if is_short else None
