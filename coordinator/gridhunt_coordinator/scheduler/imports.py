"""Takes in an unfinished proof from another store.

Its memo, its goals and the scopes of its waiting jobs can all carry false claims, and running each finished job again
costs no less than the search did. So unless it is trusted it starts afresh, with its replayed best game.
"""

from gridhunt_coordinator.scheduler.endings import keep_game
from gridhunt_coordinator.schemas.views import Credit
from gridhunt_coordinator.store import Db, progress, searches
from gridhunt_coordinator.store.mailbox import ImportProgress
from gridhunt_coordinator.store.progress import Progress
from gridhunt_coordinator.store.searches import SearchRow
from gridhunt_plans.planner import plan_for
from gridhunt_plans.protocol import Situation
from gridhunt_puzzles.errors import InputError

_TRUSTED = ("seconds", "seconds_to_best", "worker_seconds", "nodes", "jobs_done", "share", "restart_because")
_ON_TRUST = "the jobs that were finished before it was imported are taken on trust: audit --all checks them"
_RUN_AGAIN = "the jobs that were finished before it was imported run again: import --trust keeps work that is your own"


def import_progress(db: Db, command: ImportProgress) -> str:
    """It is paused, and shows no bound until its plan has derived one again."""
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


def _check(given: Progress) -> None:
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
