"""What outlives a search: its records and its proof."""

from gridhunt_coordinator.results.known_bounds import KnownBounds
from gridhunt_coordinator.results.known_games import KnownGames
from gridhunt_coordinator.results.provenance import commit, version
from gridhunt_coordinator.scheduler.withdrawals import new_audit, withdraw_refuted
from gridhunt_coordinator.schemas.views import Credit, State, now
from gridhunt_coordinator.store import Db, goals, proofs, records, searches
from gridhunt_coordinator.store.open_goals import OpenGoals
from gridhunt_coordinator.store.searches import SearchRow
from gridhunt_plans.manifest import Manifest
from gridhunt_plans.protocol import Evidence, FlawedProof
from gridhunt_puzzles.referee import Game, Problem
from gridhunt_worker.logs import log


def keep_game(db: Db, game: Game, credit: Credit) -> list[Problem]:
    """Returns the problems whose record it has become. Any bound that it beats is withdrawn."""
    stored = KnownGames(db).keep(game, credit)
    bounds = KnownBounds(db)
    withdraw_refuted(db, list(dict.fromkeys(source for problem in stored for source in bounds.sources(problem))))
    return stored


def stop_search(
    db: Db,
    row: SearchRow,
    state: State,
    reason: str | None = None,
    *,
    keep: bool = False,
    workers: int | None = None,
) -> None:
    """Stores what it has proved so far. Unless it can be resumed or is to be kept, its goals and jobs go.

    Given the number of a cluster's `workers`, the jobs of a proof that has ended are repeated.
    """
    row.resumable = keep or state == "paused" or (reason == "time" and row.request.identity is not None)
    if row.outdated:
        row.bound = None
    if row.request.policy.stores_proof and row.bound is not None and not goals.worked_on_by_faulty(db, row.id):
        try:
            evidence = _keep_own_proof(db, row, row.bound, state == "done")
            if evidence and workers is not None and not row.resumable:
                _begin_repeats(db, row.request.problem, evidence, workers)
        except FlawedProof as flaw:
            state, reason = "failed", f"its own proof fails the audit's checks: {flaw}"
            row.bound, row.resumable = None, False
    row.state, row.reason = state, reason
    if not row.resumable:
        searches.forget_work(db, row.id)
        row.jobs_open = row.jobs_failed = 0
    searches.save(db, row)
    log.info("search stopped", search=row.id, state=state, reason=reason)


def keep_proof(db: Db, proof: Manifest) -> bool:
    """Stores a proof unless a tighter one is stored. Raises FlawedProof if it does not hold."""
    game, problem = proof.check(), proof.problem
    if reason := KnownBounds(db).refutation(problem, proof.bound):
        raise FlawedProof(reason)
    if game:
        keep_game(db, game, Credit(found_at=proof.proved_at[:40] or None, origin="a proof"))
    is_tightest = problem.tightest(proof.bound, KnownBounds(db).stored_bound(problem)) == proof.bound
    if is_kept := is_tightest and problem.rules.has_records:
        records.put_proof(db, proof)
    return is_kept


def _keep_own_proof(db: Db, row: SearchRow, bound: int, done: bool) -> list[goals.GoalRow]:
    """Returns the goals that it stored."""
    problem = row.request.problem
    if not done and bound == KnownBounds(db).stored_bound(problem):
        return []  # a pause, with nothing new to show
    by_name = {goal.name: goal for goal in goals.of(db, row.id) if goal.closed}
    names = dict.fromkeys(searches.load_plan(db, row.id)[1])
    closed = [by_name[name] for name in names if name in by_name]  # the checker misses any that it needs
    evidence = [Evidence(goal.name, goal.solver, goal.args, proofs.SettledJobs(db, goal.id)) for goal in closed]
    proof = Manifest.of(problem, bound, row.best_game, evidence, now())
    proof.gridhunt, proof.commit = version(), commit()
    if not keep_proof(db, proof):
        return []
    proofs.add_workers(db, problem, closed)
    return closed


def _begin_repeats(db: Db, problem: Problem, evidence: list[goals.GoalRow], workers: int) -> None:
    """Starts a search that runs the jobs that have had no recheck, each on another worker, if there is another."""
    row = new_audit(problem, priority=-5)  # below a user's searches, and above one of the open boards, which never ends
    settled, share = proofs.add_repeats(db, problem, evidence, row.id)
    row.repeats, row.share, row.pace_from = True, share, (0, share)
    if workers > 1 and share < 1:
        searches.add(db, row)
        open_goals = OpenGoals(db, row)
        for goal in evidence:
            open_goals.repeat(goal).weight = 1 / settled  # each of its jobs has a share of 1
        open_goals.save()
        searches.save(db, row)
