"""How a search stands, from its row."""

from gridhunt_coordinator.results.fields import result_fields
from gridhunt_coordinator.schemas.views import LAST_TELLING_SHARE, JobCounts, Result, Search, SearchDetail, about
from gridhunt_coordinator.store import Db, charts
from gridhunt_coordinator.store.searches import SearchRow

_LEAST_TELLING_SHARE = 0.002
_LEAST_TELLING_SECONDS = 1.0  # until then a plan's guesses rest on jobs of a few milliseconds
_LEAST_SHARE_FOR_A_PACE = 0.1  # less may be one or two jobs, so it is made up at the pace of the whole search
_MOST_SHARE_OVERSTATED = 0.05
_STOPPED = {"time": "out of time", "target": "target reached"}


def search_view(row: SearchRow) -> Search:
    """Its other fields are the request's and the row's own, under the same names."""
    request, running = row.request, row.state == "running"
    jobs_running = row.jobs_running if running else 0
    result = _result(row)
    stops_in = round(max(0.0, row.deadline - row.seconds), 1) if running and row.deadline is not None else None
    waiting = row.jobs_open - jobs_running - row.jobs_failed
    worked_out = {
        "outcome": _outcome(row, result),
        "waiting_for": row.waiting_for if running else None,
        "open": row.campaign is not None,
        "records_set": row.records_set + row.beat_record if row.campaign else 0,
        "improved": [about(each.problem) for each in row.improved],
        "opening": request.problem.board.moves_text(request.opening) or None,
        "cold": request.cold and request.kind != "audit",
        "command": row.command,
        "time_limit": row.deadline,
        "seconds": round(row.seconds, 3),
        "stops_in": stops_in,
        "seconds_left": stops_in if request.kind == "search" else _seconds_left(row) if running else None,
        "share_done": _share_done(row),
        "compiling": row.compiling and running,
        "jobs": JobCounts(waiting=waiting, running=jobs_running, done=row.jobs_done, failed=row.jobs_failed),
        "result": result,
    }
    return Search.model_validate(dict(request) | dict(row) | about(request.problem) | worked_out)


def search_detail(db: Db, row: SearchRow) -> SearchDetail:
    return SearchDetail(**dict(search_view(row)), **charts.read(db, row.id, row.turn_began))


def final_result(search: Search) -> Result:
    """Its result, or one that says that it has none."""
    return search.result or Result(**result_fields(search.problem, None, None), seconds=search.seconds)


def _outcome(row: SearchRow, result: Result | None) -> str:
    if row.state != "done":
        return "waiting" if row.state == "running" and row.waiting_for else row.state
    if row.reason == "finished" and not row.request.policy.ends_when_optimal:
        return "done" if row.request.kind != "audit" else "passed" if row.request.sample is None else "sample passed"
    if row.equalled == "optimum" and row.request.kind == "search" and row.reason == "time" and not row.campaign:
        return "equalled the optimum"
    if row.reason in _STOPPED:
        return _STOPPED[row.reason]
    if result is None or not result.is_proved:
        return "bound withdrawn"
    return {"prove": "proved", "solve": "solved"}.get(row.request.kind, "optimum reached")


def _result(row: SearchRow) -> Result | None:
    """A campaign's is that of its present board, with the time spent there."""
    problem = row.request.problem
    is_sample = row.request.kind == "audit" and row.request.sample is not None  # which proves nothing
    bound = None if is_sample else problem.tightest(row.bound, row.known_bound)
    if row.best is None and bound is None and not row.details:
        return None
    fields = {
        **result_fields(problem, row.best_game, bound),
        "nodes": row.nodes,
        "seconds": round(row.seconds - row.turn_began, 3),
        "seconds_to_best": round(max(0, row.seconds_to_best - row.turn_began), 3),
        "worker_seconds": round(row.worker_seconds, 3),
        "credit": row.credit,
        "warnings": row.warnings,
    }
    return Result(**{**row.details, **fields})


def _share_done(row: SearchRow) -> float | None:
    """It never steps back. While the plan's best guess is well below what was shown before, there is none."""
    if row.share is None or row.share == 1:
        return row.share
    shown = min(max(row.share, row.highest_share or 0), LAST_TELLING_SHARE)
    return shown if shown - row.share <= _MOST_SHARE_OVERSTATED else None


def _seconds_left(row: SearchRow) -> float | None:
    share = row.share or 0
    if row.seconds < _LEAST_TELLING_SECONDS or share < _LEAST_TELLING_SHARE:
        return None
    began, share_then = row.pace_from
    lacking = max(0.0, _LEAST_SHARE_FOR_A_PACE - (share - share_then))
    pace = (row.seconds - began + lacking * row.seconds / share) / (share - share_then + lacking)
    return round(pace * (1 - share), 1) or None
