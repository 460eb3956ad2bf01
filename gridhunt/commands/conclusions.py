"""What a command prints when its searches have ended, and its exit status."""

import typer

from gridhunt import wording
from gridhunt.commands.output import note, print_json, table, warn
from gridhunt_coordinator.results import words
from gridhunt_coordinator.results.search_views import final_result
from gridhunt_coordinator.schemas.views import Result, Search
from gridhunt_puzzles.digits import counted, from_text


def conclude(searches: list[Search], interrupted: bool, as_json: bool, *, several: bool) -> None:
    if as_json:
        results = list(map(_json_result, searches))
        print_json(results if several else results[0])
    elif several:
        print(table([("problem", "id", "state", "time", "status", "score", "record"), *map(_row, searches)]))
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


def _json_result(search: Search) -> Result:
    fields = search.model_dump(include={"id", "state", "beat_record", "previous_record"})
    return final_result(search).model_copy(update=fields)


def _lines(search: Search) -> list[str]:
    if search.open:
        return [f"{counted(search.records_set, 'record')} set: gridhunt best --since 12h lists what improved lately"]
    result = final_result(search)
    lines = _estimate(result) if search.kind == "estimate" else [wording.result_text(result), *wording.optima(result)]
    if result.nodes:
        best = f", the best game after {words.duration(result.seconds_to_best)}" * (search.kind == "search")
        lines.append(f"searched: {result.nodes:,} nodes in {words.duration(result.seconds)}{best}")
    if search.beat_record and search.previous_record:
        lines.append(f"record: yes, the best known was {search.previous_record}")
    return lines


def _estimate(result: Result) -> list[str]:
    lines = [f"estimate for proving {result.problem}"]
    for name, value in (result.model_extra or {}).items():
        lines.append(f"{name.replace('core_hours', 'core-hours').replace('_', ' ')}: {words.detail(value)}")
    return lines


def _row(search: Search) -> tuple[str, ...]:
    result = final_result(search)
    heading = str(search.problem), search.id, search.outcome, words.duration(search.seconds)
    if search.kind == "estimate" and (hours := (result.model_extra or {}).get("core_hours")) is not None:
        return *heading, "estimate", f"{hours:.3g} core-hours", "-"
    return *heading, result.status, result.score or "-", wording.against_record(search)


def _shortfall(search: Search) -> str | None:
    result = final_result(search)
    if search.state == "failed":
        return f"{search.kind} {search.id} failed: {search.reason}"
    if search.kind == "estimate":
        return None if search.reason == "finished" else "the estimate was stopped before it had finished"
    if search.kind != "search":
        again = "" if search.state == "cancelled" else ": the same command resumes it"
        is_done = result.status == "optimal" and (result.model_extra or {}).get("optima_count", 0) is not None
        return None if is_done else f"{search.kind} {search.id} has not finished{again}"
    if result.score is None:
        return None if search.open else "the search was stopped before it had a game"
    if search.target is not None and search.problem.better(from_text(search.target), from_text(result.score)):
        return f"the target {wording.short(search.target)} was not reached"
    return None
