"""`best`."""

from collections.abc import Sequence
from typing import Annotated, TypeVar

import typer
from typer import Argument, Option

from gridhunt import arguments, wording
from gridhunt.commands import options
from gridhunt.commands.output import absence_falls_short, note, print_json, print_result, table, warn
from gridhunt_coordinator.clients.base import Client
from gridhunt_coordinator.schemas.views import Change, Result
from gridhunt_puzzles.boards import check_neighbours
from gridhunt_puzzles.errors import NotFound
from gridhunt_puzzles.orientations import orientations
from gridhunt_puzzles.referee import Problem

Listed = TypeVar("Listed", bound=Result)


def best(
    how: options.Usual,
    puzzle: Annotated[str | None, options.puzzle("[PUZZLE]")] = None,
    boards: Annotated[list[str] | None, Argument(metavar="[BOARD...]", help=options.BOARDS_HELP)] = None,
    neighbours: options.Neighbours = None,
    since: Annotated[
        str | None, Option(metavar="12h", help="Only what improved or got a tighter bound in this last stretch.")
    ] = None,
    unproved: Annotated[bool, Option("--open", help="Only what is not proved.")] = False,
) -> None:
    """Look up the best known scores, and whether they are proved, and how far that is checked."""
    client = how.client
    check_neighbours(neighbours)
    problems = arguments.problems(puzzle, boards, neighbours) if puzzle and boards else []
    if len(problems) == 1 and not (since or unproved or arguments.are_several(boards or [])):
        with absence_falls_short():
            return print_result(client.record(problems[0]), how.as_json)
    if since is not None:
        wanted = {way.problem for problem in problems for way in orientations(problem)}
        found = [each for each in client.changes(since, puzzle) if not wanted or each.problem in wanted]
        changes = _chosen(found, neighbours, unproved)
        return print_json(changes) if how.as_json else print(_changes_text(changes, since))
    known = _records(client, problems) if problems else client.records(puzzle)
    results = _chosen(known, neighbours, unproved)
    if how.as_json:
        print_json(results)
    else:
        print(table([("puzzle", "board", "neighbours", "status", "checked", "score"), *map(_row, results)]))
    raise typer.Exit(1 if len(known) < len(problems) and not unproved else 0)


def _records(client: Client, problems: Sequence[Problem]) -> list[Result]:
    found = []
    for problem in problems:
        try:
            found.append(client.record(problem))
        except NotFound as error:
            note(f"gridhunt: {error}")
    return found


def _chosen(results: list[Listed], neighbours: str | None, unproved: bool) -> list[Listed]:
    chosen = [each for each in results if neighbours in (None, each.neighbours)]
    chosen = [each for each in chosen if not (unproved and each.status == "optimal")]
    warn(warning for result in chosen for warning in result.warnings)
    return chosen


def _row(result: Result) -> tuple[str, ...]:
    checked = result.checked.level if result.checked else "-"
    return result.puzzle, result.board, result.neighbours or "-", result.status, checked, result.score or "-"


def _changes_text(changes: Sequence[Change], since: str) -> str:
    rows = [
        (str(each.problem), _what_changed(each), wording.short(each.previous), wording.short(each.score))
        for each in changes
    ]
    return (
        table([("problem", "change", "from", "score"), *rows]) if rows else f"nothing has changed in the last {since}"
    )


def _what_changed(change: Change) -> str:
    words = ["improved" if change.previous else "first record"] * change.improved + ["proved"] * change.became_proved
    return " and ".join(words) or f"new bound {wording.short(change.bound)}"
