"""Takes a false bound out of the store, with everything that rests on it."""

from gridhunt_coordinator.results.known_bounds import KnownBounds
from gridhunt_coordinator.schemas.requests import new_search_id
from gridhunt_coordinator.schemas.views import now
from gridhunt_coordinator.store import Db, faults, goals, records, searches
from gridhunt_coordinator.store.faults import FaultRow
from gridhunt_coordinator.store.searches import SearchRow
from gridhunt_plans.manifest import Manifest
from gridhunt_plans.request import SearchRequest, naming
from gridhunt_puzzles.digits import to_text
from gridhunt_puzzles.referee import Problem
from gridhunt_worker.logs import log


def withdraw_refuted(db: Db, problems: list[Problem] | None = None) -> None:
    """Withdraws the stored bounds that a known game beats: of these problems, or of all."""
    bounds = KnownBounds(db)
    for problem in records.proved_problems(db) if problems is None else problems:
        if (proved := records.proved(db, problem)) and (reason := bounds.refutation(problem, proved[1])):
            _withdraw_stored(db, problem, reason)


def withdraw_audited(db: Db, proof: Manifest, reason: str) -> None:
    """Withdraws a proof whose audit has failed, if it is the store's or the atlas's, and not just somebody's file."""
    problem = proof.problem
    if problem.rules.players == 2:
        _withdraw_value(db, proof, reason)
    for held, is_stored in KnownBounds(db).manifests(problem):
        if Manifest.read(held).same_proof(proof):
            if is_stored:
                _withdraw_stored(db, problem, reason)
            else:
                _record(
                    db, problem, FaultRow(0, now(), "shipped bound", records.key(problem), to_text(proof.bound), reason)
                )


def _withdraw_value(db: Db, proof: Manifest, reason: str) -> None:
    """A solved game's record is its proof, so that goes, and makes room for another `solve`."""
    problem, stored = proof.problem, records.best(db, proof.problem)
    held = stored and Manifest.of_solved(stored[0])
    if held and held.same_proof(proof) and held.order == proof.order:
        records.forget(db, problem)
        fault = FaultRow(0, now(), "bound", records.key(problem), to_text(proof.bound), reason)
        _record(db, problem, fault, records.packed(proof))


def _withdraw_stored(db: Db, problem: Problem, reason: str) -> None:
    """One of its goals is false and nobody knows which, so the board's tables go too, and proofs that share a goal."""
    proof = Manifest.read(records.manifest(db, problem))
    fault = FaultRow(0, now(), "bound", records.key(problem), to_text(proof.bound), reason)
    _record(db, problem, fault, records.take_proof(db, problem))
    goals.forget_reusable(db, problem)
    for other in records.proved_problems(db):
        if other.board == problem.board and records.proved(db, other):
            shared = [goal for goal in Manifest.read(records.manifest(db, other)).goals if goal in proof.goals]
            if shared:
                _withdraw_stored(db, other, f"it rests on a goal of the withdrawn proof for {problem}")


def _record(db: Db, problem: Problem, fault: FaultRow, manifest: bytes | None = None) -> None:
    faults.add(db, fault, manifest)
    log.error("bound withdrawn", problem=str(problem), bound=fault.bound, reason=fault.reason)
    for row in searches.with_bounds(db):
        apply_withdrawal(db, row, fault)
        searches.save(db, row)


def apply_withdrawal(db: Db, row: SearchRow, fault: FaultRow) -> None:
    """Takes the bound out of a search that shows it. An unfinished proof that may rest on it will start again."""
    request, problem = row.request, row.request.problem
    if fault.kind == "worker" or not records.is_about_board(fault.subject, problem.board):
        return
    is_its_own = row.bound == fault.bound
    if is_its_own or row.known_bound == fault.bound:
        row.warn(fault.text)
        row.known_bound = None
    shares_tables = fault.kind == "bound" and not request.cold and goals.has_reusable(db, row.id)
    if request.policy.stores_proof and (is_its_own or shares_tables):
        row.bound, row.restart_because = None, fault.text if row.resumable else None


def condemn_worker(db: Db, worker: str, reason: str) -> None:
    """Its tables go, and each stored proof that it worked on gets a full audit. Searches redo its jobs themselves."""
    faults.add(db, FaultRow(0, now(), "worker", worker, None, reason))
    log.error("worker is faulty", worker=worker, reason=reason)
    goals.forget_reusable_of(db, worker)
    for problem in records.proved_with(db, worker):
        manifest = Manifest.read(records.manifest(db, problem)).model_dump()
        request = SearchRequest(**naming(problem), kind="audit", seed=0)
        searches.add(db, SearchRow(id=new_search_id(), request=request, created_at=now()), manifest)


def doubt(db: Db, proof: Manifest, *, every_job: bool) -> str | None:
    """Why an audit cannot pass this proof, whatever its reruns give."""
    bounds, problem, bound = KnownBounds(db), proof.problem, proof.bound
    if reason := bounds.refutation(problem, bound):
        return reason
    if every_job or problem.tightest(bound, bounds.bound(problem)) == bounds.bound(problem):
        return None
    reasons = [fault.reason for fault in faults.about(db, records.key(problem)) if fault.bound == to_text(bound)]
    return f"its bound was withdrawn ({reasons[-1]}), and only an audit of every job can pass it" if reasons else None
