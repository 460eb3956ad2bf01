"""Starts and resumes searches."""

from gridhunt_coordinator.results.known_bounds import KnownBounds
from gridhunt_coordinator.scheduler.endings import keep_game
from gridhunt_coordinator.schemas.views import now, submitted_by
from gridhunt_coordinator.store import Db, jobs, searches
from gridhunt_coordinator.store.home import Home
from gridhunt_coordinator.store.searches import SearchRow
from gridhunt_plans.planner import plan_for
from gridhunt_plans.request import SearchRequest
from gridhunt_puzzles.digits import text_or_none, to_text
from gridhunt_puzzles.errors import InputError
from gridhunt_worker.logs import log


def launch(home: Home, db: Db, name: str, request: SearchRequest, holder: str | None) -> SearchRow:
    """The search of this name, or an unfinished one that asks the same."""
    plan_for(request)
    if twin := searches.unfinished_equal(db, request):
        if twin.state != "running" or abandoned(home, twin):
            twin.request = request.model_copy(update={"seed": twin.request.seed})
            twin.limit_time(request.time)
            resume(home, db, twin, holder)
        return twin
    manifest = None
    if request.kind == "audit":
        manifest, request = request.manifest, request.model_copy(update={"manifest": None})
    row = SearchRow(id=name, request=request, created_at=now(), holder=holder)
    row.limit_time(request.time)
    start_from_known(db, row)
    searches.add(db, row, manifest)
    log.info("search launched", search=row.id, command=request.command)
    return row


def start_from_known(db: Db, row: SearchRow) -> None:
    """The user's game, or what is known already. That may be the answer."""
    request, bounds = row.request, KnownBounds(db)
    problem, game = request.problem, request.start_game
    if game:
        row.best, row.credit = list(game.order), submitted_by(None)
        keep_game(db, game, row.credit)
    if not request.is_warm:
        return
    known = bounds.games.best(problem)
    if known and not game and known[0].order[: len(request.opening)] == request.opening:
        game, row.credit = known
        row.best = list(game.order)
    row.known_bound = to_text(game.score) if game and request.kind == "solve" else text_or_none(bounds.bound(problem))
    if row.meets_known_bound(game):
        row.state, row.reason, row.resumable = "done", "already known" if request.identity else "optimal", False
        row.share = 1.0


def resume(home: Home, db: Db, row: SearchRow, holder: str | None) -> None:
    if why := row.outdated:
        raise InputError(f"cannot resume search {row.id}: {why}")
    if row.holder is None or not home.is_held(row.holder):
        row.holder = holder
    if row.is_out_of_time:
        row.limit_time(None)
    jobs.retry_failed(db, row.id)
    row.state, row.reason, row.jobs_failed = "running", None, 0
    searches.save(db, row)
    log.info("search resumed", search=row.id)


def abandoned(home: Home, row: SearchRow) -> bool:
    """Whether the command that ran this search in the foreground has died."""
    return row.state == "running" and row.holder is not None and not home.is_held(row.holder)
