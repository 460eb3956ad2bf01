"""The Python API. No call touches an event loop, so all work in a notebook. All but `start` block.

`coordinator` is the URL of a running `gridhunt serve`. Without it, or GRIDHUNT_COORDINATOR, a call runs here.
Interrupting a search returns its best game so far.
"""

import os
from collections.abc import Callable
from functools import partial
from typing import Any, Literal

from gridhunt import arguments, auditing, exporting
from gridhunt.arguments import Drawn, Moves, Typed
from gridhunt.background import Handle, exact
from gridhunt.notebook import ProgressBar
from gridhunt.results import Result, from_ended, from_view
from gridhunt_coordinator.clients.base import Client, Interrupted, connect, run
from gridhunt_coordinator.results.fields import result_fields
from gridhunt_coordinator.schemas import durations
from gridhunt_coordinator.schemas.views import Credit, Search, submitted_by
from gridhunt_coordinator.schemas.views import Result as ResultView
from gridhunt_plans.request import SearchRequest
from gridhunt_puzzles.digits import from_text, text_or_none
from gridhunt_puzzles.errors import InputError, either, quoted

_OPTIONS = {
    "search": ("method", "target", "seed", "start", "prefix"),
    "prove": ("memory", "warm_start", "estimate", "seed", "all_optima"),
    "estimate": ("memory", "warm_start", "seed"),
    "solve": ("position", "to_move", "moves"),
}


def search(
    puzzle: str,
    board: str | int,
    *,
    neighbours: str | None = None,
    time: float | str | None = 30,
    method: str = "auto",
    target: int | None = None,
    seed: int | None = None,
    start: Typed | None = None,
    prefix: Moves | None = None,
    cold: bool = False,
    workers: int | None = None,
    coordinator: str | None = None,
) -> Result:
    """Looks for a good game until `time` is up or `target` is reached. `start` is a game to improve."""
    options = {"method": method, "target": target, "seed": seed, "start": start, "prefix": prefix, "cold": cold}
    return _run(_request("search", puzzle, board, neighbours, time=time, **options), workers, coordinator)


def prove(
    puzzle: str,
    board: str | int,
    *,
    neighbours: str | None = None,
    time: float | str | None = None,
    memory: int | str = "2GB",
    warm_start: bool = True,
    estimate: bool = False,
    cold: bool = False,
    workers: int | None = None,
    coordinator: str | None = None,
    all_optima: bool = False,
) -> Result:
    """Searches exactly. Stopped early, it gives a proved bound, and the same call resumes it.

    With `estimate`, it only samples the proof, and gives its cost as `result.json["core_hours"]`.
    """
    options = {"time": time, "memory": memory, "warm_start": warm_start, "all_optima": all_optima, "cold": cold}
    return _run(
        _request("estimate" if estimate else "prove", puzzle, board, neighbours, **options), workers, coordinator
    )


def solve(
    game: str,
    board: str | int,
    *,
    neighbours: str | None = None,
    moves: Moves | None = None,
    time: float | str | None = None,
    cold: bool = False,
    workers: int | None = None,
    coordinator: str | None = None,
    position: Drawn | None = None,
    to_move: str | None = None,
) -> Result:
    """The value of a game for two, with a line of best play: from the start or a drawn `position`, after `moves`."""
    options = {"time": time, "position": position, "to_move": to_move, "moves": moves, "cold": cold}
    return _run(_request("solve", game, board, neighbours, **options), workers, coordinator)


def start(
    kind: str,
    puzzle: str,
    board: str | int,
    *,
    neighbours: str | None = None,
    workers: int | None = None,
    coordinator: str | None = None,
    **options: Any,
) -> Handle:
    """Starts a search, prove, estimate or solve, and returns at once. It takes that call's options, and `priority`.

    Without `time` it has no limit. Here it is paused if this process ends, and on a coordinator it goes on.
    """
    if kind not in _OPTIONS:
        raise InputError(f"unknown kind {quoted(str(kind))}: use {either(_OPTIONS)}")
    if unknown := options.keys() - {"time", "cold", "priority", *_OPTIONS[kind]}:
        raise InputError(f"{kind} takes no option {quoted(min(unknown))}")
    if options.pop("estimate", False):
        kind = "estimate"
    return Handle(
        connect(coordinator), _request(kind, puzzle, board, neighbours, **options), arguments.workers(workers)
    )


def best(puzzle: str, board: str | int, *, neighbours: str | None = None, coordinator: str | None = None) -> Result:
    """The best game known. Raises NotFound if there is none."""
    return from_view(connect(coordinator).record(arguments.problem(puzzle, board, neighbours)))


def records(puzzle: str | None = None, *, coordinator: str | None = None) -> list[dict[str, Any]]:
    """A row for each best known game, as `pandas.DataFrame` takes them."""
    return [_record_row(view) for view in connect(coordinator).records(puzzle)]


def _record_row(view: ResultView) -> dict[str, Any]:
    result, board = from_view(view), view.problem.board
    return {
        **view.model_dump(include={"puzzle", "board", "neighbours"}),
        **{"kind": board.kind.name, "rows": board.rows, "columns": board.columns, "cells": board.size},
        **{"score": result.score, "status": view.status, "bound": exact(text_or_none(result.bound)), "gap": view.gap},
        **_credit_row(view.credit or Credit()),
    }


def _credit_row(credit: Credit) -> dict[str, Any]:
    return credit.model_dump(include={"found_at", "finder", "origin"})


def history(
    puzzle: str, board: str | int, *, neighbours: str | None = None, coordinator: str | None = None
) -> list[dict[str, Any]]:
    """A row for each improvement of a record, oldest first."""
    client, problem = connect(coordinator), arguments.problem(puzzle, board, neighbours)
    steps = client.history(problem)
    value = from_view(client.record(problem)).score if steps and problem.rules.players == 2 else None
    return [{"score": from_text(step.score) if value is None else value, **_credit_row(step.credit)} for step in steps]


def export(
    puzzle: str | None = None,
    board: str | int | None = None,
    *,
    format: str | None = None,
    output: str | os.PathLike[str] | None = None,
    by: str | None = None,
    neighbours: str | None = None,
    coordinator: str | None = None,
) -> str | None:
    """What `gridhunt export` writes, and `--all` without a puzzle. With `output` it is saved there too."""
    spec, file = None if board is None else str(board), None if output is None else os.fspath(output)
    return exporting.export(connect(coordinator), puzzle, spec, neighbours, format, file, by=by)


def audit(
    what: str | os.PathLike[str],
    board: str | int | None = None,
    *,
    neighbours: str | None = None,
    sample: int | Literal["auto"] | None = "auto",
    seed: int | None = None,
    workers: int | None = None,
    coordinator: str | None = None,
) -> dict[str, Any]:
    """Checks a puzzle's proof or a manifest's file, rerunning `sample` jobs or for None all. See its "passed".

    By default it reruns 8 jobs of a stored proof, and all of a file's. Only then can its "status" be optimal.
    """
    client = connect(coordinator)
    manifest, usual = auditing.find_manifest(client, os.fspath(what), None if board is None else str(board), neighbours)
    request = auditing.request(manifest, usual if sample == "auto" else sample, seed)
    return auditing.report(manifest, request, _wait(client, request, workers))


def verify(puzzle: str, game: Typed, *, board: str | int | None = None, neighbours: str | None = None) -> Result:
    """Replays a game: typed text, a `pathlib.Path`, rows of numbers, or cells in order. Raises IllegalGame."""
    replayed = arguments.game(puzzle, game, board, neighbours)
    return from_view(ResultView(**result_fields(replayed.problem, replayed, None)))


def submit(
    puzzle: str,
    game: Typed,
    *,
    board: str | int | None = None,
    neighbours: str | None = None,
    by: str | None = None,
    coordinator: str | None = None,
) -> Result:
    """Verifies a game, and stores it if it is a record. `result.json["improved"]` says whether it was."""
    credit = submitted_by(by)
    return from_view(connect(coordinator).submit(arguments.game(puzzle, game, board, neighbours), credit))


def _request(kind: str, puzzle: str, board: str | int, neighbours: str | None, **given: Any) -> SearchRequest:
    problem, take = arguments.problem(puzzle, board, neighbours), partial(_take, given)
    fields = {
        "time": take("time", durations.seconds),
        "target": take("target", arguments.score),
        "memory": take("memory", arguments.memory),
        "start": take(
            "start", lambda game: arguments.game(puzzle, game, problem.board.spec, neighbours, start=True).moves
        ),
        "prefix": take("moves" if kind == "solve" else "prefix", arguments.moves),
        "position": arguments.position(given.pop("position", None), given.pop("to_move", None)),
    }
    return arguments.request(kind, problem, **fields, **given)


def _take(given: dict[str, Any], name: str, read: Callable[[Any], object]) -> object:
    return None if (value := given.pop(name, None)) is None else read(value)


def _run(request: SearchRequest, workers: int | None, coordinator: str | None) -> Result:
    return from_ended(_wait(connect(coordinator), request, workers))


def _wait(client: Client, request: SearchRequest, workers: int | None) -> Search:
    try:
        with ProgressBar() as bar:
            return run(client, request, arguments.workers(workers), bar)
    except Interrupted as interrupted:
        return interrupted.search
