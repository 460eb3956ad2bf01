"""The Python API. No call touches an event loop, so all work in a notebook. All but `start` block.

`coordinator` is the URL of a running `gridhunt serve`. Without it, or GRIDHUNT_COORDINATOR, a call runs here.
Interrupting a search returns its best game so far.
"""

import os
from collections.abc import Callable
from typing import Any, SupportsIndex

from gridhunt import arguments, wording
from gridhunt.arguments import AnyPuzzle, Side, Typed, check_arguments, checked
from gridhunt.audits import Audit
from gridhunt.results import Handle, Result, exact, from_ended, progress_bar
from gridhunt_coordinator.clients.base import Client, Lost, connect, follow
from gridhunt_coordinator.results.fields import result_fields
from gridhunt_coordinator.results.search_views import final_result
from gridhunt_coordinator.schemas import views
from gridhunt_plans.request import SearchRequest
from gridhunt_puzzles.digits import from_text, text_or_none
from gridhunt_puzzles.errors import InputError, either, printable, quoted

_CREDIT_COLUMNS = {"found_at", "finder", "origin"}


@checked
def search(puzzle: AnyPuzzle, board: Side, *, time: object = arguments.SEARCH_SECONDS, **options: Any) -> Result:
    """Looks for a good game until `time` is up or `target` is reached. `start` is a game to improve."""
    return from_ended(_wait(*_prepared("search", puzzle, board, time=time, **options)))


@checked
def prove(puzzle: AnyPuzzle, board: Side, *, estimate: bool = False, **options: Any) -> Result:
    """Searches exactly. Stopped early, it gives a proved bound, and the same call resumes it.

    With `estimate`, it only samples the proof, and gives its cost as `result.json["core_hours"]`.
    """
    return from_ended(_wait(*_prepared("prove", puzzle, board, estimate=estimate, **options)))


@checked
def solve(
    game: AnyPuzzle,
    board: Side,
    *,
    position: Typed | None = None,
    to_move: str | None = None,
    moves: object = None,
    **options: Any,
) -> Result:
    """The value of a game for two, with a line of best play: from the start or a drawn `position`, after `moves`."""
    options.update(position=position, to_move=to_move, moves=moves)
    return from_ended(_wait(*_prepared("solve", game, board, **options)))


@checked
def start(kind: str, puzzle: AnyPuzzle, board: Side, **options: Any) -> Handle:
    """Starts a search, prove, estimate or solve, and returns at once. It takes that call's options.

    Without `time` it has no limit. Here it is paused if this process ends, and on a coordinator it goes on.
    """
    calls: dict[str, Callable[..., Result]] = {"search": search, "prove": prove, "estimate": prove, "solve": solve}
    if kind not in calls:
        raise InputError(f"unknown kind {quoted(kind)}: use {either(calls)}")
    check_arguments(calls[kind], puzzle, board, **options)
    return Handle(*_prepared(kind, puzzle, board, **options))


@checked
def best(puzzle: AnyPuzzle, board: Side, *, neighbours: str | None = None, coordinator: str | None = None) -> Result:
    """The best game known. Raises NotFound if there is none."""
    return Result(connect(coordinator).record(arguments.problem(puzzle, board, neighbours)))


@checked
def records(puzzle: AnyPuzzle | None = None, *, coordinator: str | None = None) -> list[dict[str, Any]]:
    """A row for each best known game, as `pandas.DataFrame` takes them."""
    name = None if puzzle is None else arguments.puzzle_name(puzzle)
    return list(map(_record_row, connect(coordinator).records(name)))


def _record_row(view: views.Result) -> dict[str, Any]:
    result, board = Result(view), view.problem.board
    return {
        **view.model_dump(include={"puzzle", "board", "neighbours"}),
        **{"kind": board.kind.name, "rows": board.rows, "columns": board.columns, "cells": board.size},
        **{"score": result.score, "status": view.status, "bound": exact(text_or_none(result.bound)), "gap": view.gap},
        **(view.credit or views.Credit()).model_dump(include=_CREDIT_COLUMNS),
    }


@checked
def history(
    puzzle: AnyPuzzle, board: Side, *, neighbours: str | None = None, coordinator: str | None = None
) -> list[dict[str, Any]]:
    """A row for each improvement of a record, oldest first."""
    client, problem = connect(coordinator), arguments.problem(puzzle, board, neighbours)
    steps = client.history(problem)
    value = Result(client.record(problem)).score if steps and not problem.rules.has_records else None
    credits = ((step.score, step.credit.model_dump(include=_CREDIT_COLUMNS)) for step in steps)
    return [{"score": from_text(score) if value is None else value, **credit} for score, credit in credits]


@checked
def export(
    puzzle: AnyPuzzle | None = None,
    board: Side | None = None,
    *,
    format: str | None = None,
    output: str | os.PathLike[str] | None = None,
    by: str | None = None,
    neighbours: str | None = None,
    coordinator: str | None = None,
) -> str | None:
    """What `gridhunt export` writes, and `--all` without a puzzle. With `output` it is saved there too."""
    from gridhunt import exporting

    spec, file = None if board is None else str(board), None if output is None else os.fspath(output)
    if file is not None and printable(file) != file:
        raise InputError(f"bad output: {quoted(file)} is no file's name")
    name = None if puzzle is None else arguments.puzzle_name(puzzle)
    return exporting.export(connect(coordinator), name, spec, neighbours, format, file, by=by)


@checked
def audit(
    what: AnyPuzzle,
    board: Side | None = None,
    *,
    neighbours: str | None = None,
    sample: object = "auto",
    seed: SupportsIndex | None = None,
    workers: SupportsIndex | None = None,
    coordinator: str | None = None,
) -> dict[str, Any]:
    """Checks a puzzle's proof or a manifest's file, rerunning `sample` jobs or for None all. See its "passed".

    By default it reruns 8 jobs of a stored proof, and all of a file's. Only then can its "status" be optimal.
    """
    client = connect(coordinator)
    name = arguments.puzzle_name(os.fspath(what) if isinstance(what, os.PathLike) else what)
    asked = Audit(client, name, None if board is None else str(board), neighbours, sample, seed)
    return asked.report(_wait(client, asked.request, arguments.workers(workers)))


@checked
def verify(puzzle: AnyPuzzle, game: Typed, *, board: Side | None = None, neighbours: str | None = None) -> Result:
    """Replays a game: typed text, a `pathlib.Path`, rows of numbers, or cells in order. Raises IllegalGame."""
    replayed = arguments.game(puzzle, game, board, neighbours)
    return Result(views.Result(**result_fields(replayed.problem, replayed, None)))


@checked
def submit(
    puzzle: AnyPuzzle,
    game: Typed,
    *,
    board: Side | None = None,
    neighbours: str | None = None,
    by: str | None = None,
    coordinator: str | None = None,
) -> Result:
    """Verifies a game, and stores it if it is a record. `result.json["improved"]` says whether it was."""
    return Result(connect(coordinator).submit(arguments.game(puzzle, game, board, neighbours), views.submitted_by(by)))


def _prepared(kind: str, puzzle: AnyPuzzle, board: Side, **options: Any) -> tuple[Client, SearchRequest, int | None]:
    client, workers = connect(options.pop("coordinator", None)), arguments.workers(options.pop("workers", None))
    problem = arguments.problem(puzzle, board, options.pop("neighbours", None))
    kind = "estimate" if options.pop("estimate", None) else kind
    options["position"] = arguments.position(options.get("position"), options.pop("to_move", None))
    options.setdefault("prefix", options.pop("moves", None))
    return client, arguments.request(kind, problem, **options), workers


def _wait(client: Client, request: SearchRequest, workers: int | None) -> views.Search:
    with client.attending(workers), progress_bar() as show:
        search = client.launch(request)
        try:
            return follow(client, search, show)
        except KeyboardInterrupt:
            return client.search(search.id)
        except Lost as lost:
            lost.add_note(wording.result_text(final_result(lost.search)))
            raise
