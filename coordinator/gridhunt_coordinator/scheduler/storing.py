"""What outlives a search: its records and its proof."""

from contextlib import suppress

from gridhunt_coordinator.results.known_bounds import KnownBounds
from gridhunt_coordinator.results.provenance import commit, version
from gridhunt_coordinator.scheduler.withdrawing import withdraw_refuted
from gridhunt_coordinator.schemas.views import Credit, State, now
from gridhunt_coordinator.store import Db, goals, proofs, records, regions, searches
from gridhunt_coordinator.store.searches import SearchRow
from gridhunt_plans.manifest import Manifest
from gridhunt_plans.protocol import Evidence, FlawedProof
from gridhunt_plans.registry import checker_for
from gridhunt_puzzles.digits import from_text, to_text
from gridhunt_puzzles.errors import GridhuntError
from gridhunt_puzzles.referee import RULES, Game, Problem
from gridhunt_worker.logs import log


def keep_game(db: Db, game: Game, credit: Credit) -> None:
    """Stores a game if it is a record, and then offers its order to the related puzzles."""
    if not records.offer(db, game, credit):
        return
    family = game.problem.rules.bounded_by or game.problem.rules.name
    related = [rules for rules in RULES.values() if family in (rules.name, rules.bounded_by)]
    for rules in related:
        if rules != game.problem.rules:
            with suppress(GridhuntError):
                records.offer(db, Problem(rules, rules.prepare(game.problem.board)).replay(game.order), credit)
    bounds = KnownBounds(db)
    sources = (each for rules in related for each in bounds.sources(Problem(rules, game.problem.board)))
    withdraw_refuted(db, list(dict.fromkeys(sources)))


def outdated(row: SearchRow) -> str | None:
    """Why a proof's stored jobs mean nothing to this release, if that is so."""
    begun = row.details.get("proof_version")
    if begun is None or begun == (ours := checker_for(row.request.problem).version):
        return None
    return f"it was begun with proof version {begun}, and this is {ours}: run the command again to start afresh"


def stop_search(db: Db, row: SearchRow, state: State, reason: str | None = None) -> None:
    """Stores what it has proved so far. Unless it can be resumed, its goals and jobs go."""
    if why := outdated(row):
        state, reason, row.bound, row.jobs_failed = "failed", why, None, 0
    is_unsure = goals.worked_on_by_faulty(db, row.id)
    if row.request.policy.stores_proof and row.bound is not None and not is_unsure:
        try:
            _keep_own_proof(db, row, from_text(row.bound), state == "done")
        except FlawedProof as flaw:
            state, reason, row.bound = "failed", f"its own proof fails the audit's checks: {flaw}", None
    out_of_time = reason == "time" and row.request.identity is not None
    row.resumable = state == "paused" or out_of_time or (state == "failed" and row.jobs_failed > 0)
    row.state, row.reason = state, reason
    if not row.resumable:
        goals.clear(db, row.id)
        regions.close_all(db, row.id)
        searches.forget_plan(db, row.id)
        row.jobs_open = row.jobs_failed = 0
    searches.save(db, row)
    log.info("search stopped", search=row.id, state=state, reason=reason)


def keep_proof(db: Db, proof: Manifest) -> None:
    """Stores a proof unless a tighter one is stored. Raises FlawedProof if its jobs do not add up to its bound."""
    game, problem = proof.check(), proof.problem
    if game:
        keep_game(db, game, Credit(found_at=proof.proved_at[:40] or None, origin="a proof"))
    bound = proof.bound
    is_its_own_proof = problem.rules.players == 2  # the line is enough
    if not is_its_own_proof and problem.tightest(bound, KnownBounds(db).stored_bound(problem)) == bound:
        records.put_proof(db, proof)


def _keep_own_proof(db: Db, row: SearchRow, bound: int, done: bool) -> None:
    """As `keep_proof`, but its jobs go from the store to the store, since there may be millions of them."""
    problem, game, stored = row.request.problem, row.best_game, KnownBounds(db).stored_bound(row.request.problem)
    if bound == stored and not done:
        return  # a pause, with nothing new to show
    evidence = [_evidence(db, row, name) for name in dict.fromkeys(searches.load_plan(db, row.id)[1])]
    try:
        concluded = checker_for(problem).conclude(problem, evidence)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise FlawedProof(f"a job is malformed ({error!r:.200})") from None
    if concluded != bound:
        raise FlawedProof(f"its jobs give the bound {to_text(concluded)}, not {to_text(bound)}")
    if reason := KnownBounds(db).refutation(problem, bound):
        raise FlawedProof(reason)
    if problem.tightest(bound, stored) == bound:
        proofs.put(db, _heading(problem, game, bound), evidence)


def _evidence(db: Db, row: SearchRow, name: str) -> Evidence:
    if (goal := goals.closed(db, row.id, name)) is None:
        raise FlawedProof(f"the goal {name!r} has not closed")
    return Evidence(name, goal.solver, goal.args, proofs.SettledJobs(db, goal.id))


def _heading(problem: Problem, game: Game | None, bound: int) -> Manifest:
    return Manifest(
        puzzle=problem.rules.name,
        rules=problem.rules.summary,
        board=problem.board.spec,
        neighbours=problem.board.neighbours,
        proof_version=checker_for(problem).version,
        gridhunt=version(),
        commit=commit(),
        proved_at=now(),
        bound=bound,
        score=game.score if game else None,
        order=[problem.board.cells[cell] for cell in game.order] if game else None,
        goals=[],
    )
