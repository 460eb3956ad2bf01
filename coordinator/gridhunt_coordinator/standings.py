"""How a search stands, from its ledger."""

from gridhunt_coordinator.catalogue import result_fields
from gridhunt_coordinator.store import jobs, regions, searches
from gridhunt_coordinator.store.connection import Db
from gridhunt_coordinator.store.searches import Ledger
from gridhunt_coordinator.views import JobCounts, Result, Search, SearchDetail, about
from gridhunt_puzzles.digits import number_or_none

_LEAST_TELLING_SHARE = 0.002


def search_view(ledger: Ledger) -> Search:
    request, running = ledger.request, ledger.state == "running"
    jobs_running = ledger.jobs_running if running else 0
    return Search(
        **about(request.problem),
        id=ledger.id,
        kind=request.kind,
        state=ledger.state,
        reason=ledger.reason,
        resumable=ledger.resumable,
        command=request.command,
        priority=request.priority,
        created_at=ledger.created_at,
        target=request.target,
        time_limit=ledger.deadline,
        seconds=round(ledger.seconds, 3),
        seconds_left=_seconds_left(ledger) if running else None,
        share_done=ledger.share,
        compiling=ledger.compiling and running,
        jobs=JobCounts(
            waiting=ledger.jobs_open - jobs_running - ledger.jobs_failed,
            running=jobs_running,
            done=ledger.jobs_done,
            failed=ledger.jobs_failed,
        ),
        result=_result(ledger),
    )


def search_detail(db: Db, ledger: Ledger) -> SearchDetail:
    return SearchDetail(
        **dict(search_view(ledger)),
        timeline=searches.timeline(db, ledger.id),
        regions=regions.read(db, ledger.id),
        troubled_jobs=jobs.troubled(db, ledger.id),
    )


def final_result(search: Search) -> Result:
    """Its result, or one that says that it has none."""
    return search.result or Result(**result_fields(search.problem, None, None), seconds=search.seconds)


def _result(ledger: Ledger) -> Result | None:
    problem = ledger.request.problem
    bound = problem.tightest(number_or_none(ledger.bound), number_or_none(ledger.known_bound))
    if ledger.best is None and bound is None and not ledger.details:
        return None
    fields = {
        **result_fields(problem, ledger.best_game, bound),
        "nodes": ledger.nodes,
        "seconds": round(ledger.seconds, 3),
        "seconds_to_best": round(ledger.seconds_to_best, 3),
        "worker_seconds": round(ledger.worker_seconds, 3),
        "credit": ledger.credit,
    }
    return Result(**{**ledger.details, **fields})


def _seconds_left(ledger: Ledger) -> float | None:
    guesses = [] if ledger.deadline is None else [ledger.deadline - ledger.seconds]
    if ledger.share and ledger.share >= _LEAST_TELLING_SHARE:
        guesses.append(ledger.seconds * (1 - ledger.share) / ledger.share)
    return round(max(0.0, min(guesses)), 1) if guesses else None
