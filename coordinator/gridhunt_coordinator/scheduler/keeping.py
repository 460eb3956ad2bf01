"""What outlives a search: its records and its proof."""

from contextlib import suppress

from gridhunt_coordinator.catalogue import Catalogue
from gridhunt_coordinator.provenance import commit, version
from gridhunt_coordinator.store import goals, records, regions, searches
from gridhunt_coordinator.store.connection import Db
from gridhunt_coordinator.store.searches import Ledger
from gridhunt_coordinator.views import Credit, State, now
from gridhunt_plans.manifest import Manifest, ManifestGoal, ManifestJob
from gridhunt_plans.protocol import FlawedProof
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
    for rules in RULES.values():
        if rules != game.problem.rules and family in (rules.name, rules.bounded_by):
            with suppress(GridhuntError):
                records.offer(db, Problem(rules, rules.prepare(game.problem.board)).replay(game.order), credit)


def stop_search(db: Db, ledger: Ledger, state: State, reason: str | None = None) -> None:
    """Stores what it has proved so far. Unless it can be resumed, its goals and jobs go."""
    if ledger.request.kind == "prove" and ledger.bound is not None:
        try:
            keep_proof(db, _manifest(db, ledger, ledger.bound))
        except FlawedProof as flaw:
            state, reason, ledger.bound = "failed", f"its own proof fails the audit's checks: {flaw}", None
    out_of_time = reason == "time" and ledger.request.identity is not None
    ledger.resumable = state == "paused" or out_of_time or (state == "failed" and ledger.jobs_failed > 0)
    ledger.state, ledger.reason = state, reason
    if not ledger.resumable:
        goals.clear(db, ledger.id)
        regions.close_all(db, ledger.id)
        searches.forget_plan(db, ledger.id)
        ledger.jobs_open = ledger.jobs_failed = 0
    searches.save(db, ledger)
    log.info("search stopped", search=ledger.id, state=state, reason=reason)


def keep_proof(db: Db, proof: Manifest) -> None:
    """Stores a proof unless a tighter one is stored. Raises FlawedProof if its jobs do not add up to its bound."""
    game, problem = proof.check(), proof.problem
    if game:
        keep_game(db, game, Credit(found_at=proof.proved_at[:40] or None, origin="a proof"))
    bound = from_text(proof.bound)
    if problem.tightest(bound, Catalogue(db).stored_bound(problem)) == bound:
        records.put_proof(db, proof)


def _manifest(db: Db, ledger: Ledger, bound: str) -> Manifest:
    problem, game = ledger.request.problem, ledger.best_game
    evidence = []
    for name in dict.fromkeys(searches.load_plan(db, ledger.id)[1]):
        if (goal := goals.closed(db, ledger.id, name)) is None:
            raise FlawedProof(f"the goal {name!r} has not closed")
        jobs = [ManifestJob(scope=scope, bound=bound, nodes=nodes) for scope, bound, nodes in goals.settled(db, goal)]
        evidence.append(ManifestGoal(id=name, solver=goal.solver, args=goal.args, jobs=jobs))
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
        score=to_text(game.score) if game else None,
        order=[problem.board.cells[cell] for cell in game.order] if game else None,
        goals=evidence,
    )
