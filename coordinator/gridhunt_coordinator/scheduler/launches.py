"""Starts, resumes and imports searches."""

from gridhunt_coordinator.results.known_bounds import KnownBounds
from gridhunt_coordinator.scheduler.endings import keep_game
from gridhunt_coordinator.schemas.views import Credit, now, submitted_by
from gridhunt_coordinator.store import Db, jobs, progress, searches
from gridhunt_coordinator.store.home import Home
from gridhunt_coordinator.store.mailbox import ImportProgress
from gridhunt_coordinator.store.searches import SearchRow
from gridhunt_plans.planner import plan_for
from gridhunt_plans.protocol import Situation
from gridhunt_plans.request import SearchRequest
from gridhunt_puzzles.errors import InputError
from gridhunt_worker.logs import log

_TRUSTED = ("seconds", "seconds_to_best", "worker_seconds", "nodes", "jobs_done", "share", "restart_because")
_ON_TRUST = "the jobs that were finished before it was imported are taken on trust: audit --all checks them"
_RUN_AGAIN = "the jobs that were finished before it was imported run again: import --trust keeps work that is your own"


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
    row.known_bound = game.score if game and request.kind == "solve" else bounds.bound(problem)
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


def import_progress(db: Db, command: ImportProgress) -> str:
    """It is paused, and shows no bound until its plan has derived one again.

    Its memo, its goals and its waiting jobs' scopes can all carry false claims, and running each finished job again
    costs no less than the search did. So unless it is trusted it starts afresh, with its replayed best game.
    """
    given = command.progress.search
    _check(command.progress)
    if equal := searches.unfinished_equal(db, given.request):
        raise InputError(f"this store has the unfinished proof {equal.id} of {given.request.problem}: cancel it first")
    kept = {field: getattr(given, field) for field in ("request", "created_at", *(_TRUSTED if command.trust else ()))}
    row = SearchRow(id=command.id, state="paused", imported=not command.trust, **kept)
    row.limit_time(None)
    row.details = {"proof_version": given.details.get("proof_version")}
    row.warn(_ON_TRUST if command.trust else _RUN_AGAIN)
    if game := given.best_game:
        credit = (given.credit or Credit(origin="imported")).model_copy(update={"search": None, "job": None})
        row.best, row.credit = list(game.order), credit
        keep_game(db, game, credit)
    progress.add(db, row, command.progress)
    return row.id


def _check(given: progress.Progress) -> None:
    row, names = given.search, [goal.name for goal in given.goals]
    if not row.request.policy.stores_proof:
        raise InputError(f"it is an unfinished {row.request.kind}, and only a proof can be imported")
    plan = plan_for(row.request)
    if not row.has_its_rules or row.outdated:
        raise InputError("the proof was begun under other rules or another proof version than this gridhunt has")
    if len(set(names)) < len(names) or not set(given.evidence) <= set(names):
        raise InputError("the file is damaged: a goal is missing or stands twice")
    if any(goal.unfinished != len(goal.waiting) or (goal.closed and goal.waiting) for goal in given.goals):
        raise InputError("the file is damaged: a goal has lost or gained jobs")
    situation = Situation(row.best_game, frozenset(goal.name for goal in given.goals if not goal.closed))
    try:
        plan.decide(given.memo, {}, situation)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"the file is damaged: its plan cannot go on from it ({error!r:.200})") from None
