"""Takes a false bound out of the store, with everything that rests on it."""

from gridhunt_coordinator.results import shipped
from gridhunt_coordinator.results.known_bounds import KnownBounds
from gridhunt_coordinator.scheduler.workers import Workers
from gridhunt_coordinator.schemas.views import now
from gridhunt_coordinator.store import Db, faults, goals, records, searches
from gridhunt_coordinator.store.faults import FaultRow, Kind
from gridhunt_coordinator.store.mailbox import new_search_id
from gridhunt_plans.manifest import Manifest
from gridhunt_plans.request import naming, request_of
from gridhunt_puzzles.digits import number_or_none, to_text
from gridhunt_puzzles.referee import Problem
from gridhunt_worker.logs import log


def withdraw_refuted(db: Db, problems: list[Problem] | None = None) -> None:
    """Withdraws the stored bounds that a known game beats: of these problems, or of all."""
    bounds = KnownBounds(db)
    for problem in records.proved_problems(db) if problems is None else problems:
        if (proved := records.proved(db, problem)) and (reason := bounds.refutation(problem, proved[1])):
            withdraw_stored(db, problem, reason)


def withdraw_audited(db: Db, proof: Manifest, reason: str) -> list[FaultRow]:
    """Withdraws a proof whose audit has failed, if it is the store's or the atlas's, and not just somebody's file."""
    problem, before = proof.problem, faults.last(db)
    solved = None if problem.rules.has_records else records.best(db, problem)
    if solved and Manifest.of_solved(solved[0]).same_proof(proof):  # its record is its proof
        records.forget(db, problem)
        _record(db, "bound", proof, reason, records.packed(proof))
    if records.proved(db, problem) and Manifest.read(records.manifest(db, problem)).same_proof(proof):
        withdraw_stored(db, problem, reason)
    if (file := shipped.path("proofs", problem)).exists() and Manifest.read(file.read_bytes()).same_proof(proof):
        _record(db, "shipped bound", proof, reason)
    return faults.read(db, after=before)


def withdraw_stored(db: Db, problem: Problem, reason: str) -> None:
    """One of its goals is false and nobody knows which, so the board's tables go too, and proofs that share a goal."""
    proof = Manifest.read(records.manifest(db, problem))
    _record(db, "bound", proof, reason, records.packed_manifest(db, problem))
    records.forget_proof(db, problem)
    for orientation in {problem, proof.problem}:
        goals.forget_reusable(db, orientation)
    for other in records.proved_problems(db):
        is_related = records.is_about_board(records.key(other), problem.board) and records.proved(db, other)
        if is_related and any(goal in proof.goals for goal in Manifest.read(records.manifest(db, other)).goals):
            withdraw_stored(db, other, f"it rests on a goal of the withdrawn proof for {problem}")


def _record(db: Db, kind: Kind, proof: Manifest, reason: str, manifest: bytes | None = None) -> None:
    fault = FaultRow(0, now(), kind, records.key(proof.problem), to_text(proof.bound), reason)
    faults.add(db, fault, manifest)
    log.error("bound withdrawn", problem=str(proof.problem), bound=fault.bound, reason=reason)
    for row in searches.page(db):
        apply_withdrawal(db, row, fault)
        searches.save(db, row)


def apply_withdrawal(db: Db, row: searches.SearchRow, fault: FaultRow) -> None:
    """Takes the bound out of a search that shows it. An unfinished proof that may rest on it will start again."""
    request, problem = row.request, row.request.problem
    if fault.kind == "worker" or not records.is_about_board(fault.subject, problem.board):
        return
    is_its_own = row.bound == (bound := number_or_none(fault.bound))
    if is_its_own or row.known_bound == bound:
        row.warn(fault.text)
        row.known_bound = None
    shares_tables = fault.kind == "bound" and not request.cold and any(it.reuse_key for it in goals.of(db, row.id))
    if request.policy.stores_proof and (is_its_own or shares_tables):
        row.bound, row.restart_because = None, fault.text if row.resumable else None


def condemn_worker(db: Db, workers: Workers, worker: str, reason: str) -> None:
    """Its tables go, and each stored proof that it worked on gets a full audit. Searches redo its jobs themselves."""
    if worker in workers.faulty:
        return
    workers.faulty[worker] = reason
    faults.add(db, FaultRow(0, now(), "worker", worker, None, reason))
    log.error("worker is faulty", worker=worker, reason=reason)
    goals.forget_reusable_of(db, worker)
    for problem in records.proved_problems(db, worker=worker):
        searches.add(db, new_audit(problem), Manifest.read(records.manifest(db, problem)).model_dump())


def new_audit(problem: Problem, priority: int = 0) -> searches.SearchRow:
    request = request_of(**naming(problem), kind="audit", seed=0, priority=priority)
    return searches.SearchRow(id=new_search_id(), request=request, created_at=now())


def doubt(db: Db, proof: Manifest, *, every_job: bool) -> str | None:
    """Why an audit cannot pass this proof, whatever its reruns give."""
    bounds, problem, bound = KnownBounds(db), proof.problem, proof.bound
    if reason := bounds.refutation(problem, bound):
        return reason
    if every_job or problem.tightest(bound, bounds.bound(problem)) == bounds.bound(problem):
        return None
    reasons = [each.reason for each in faults.read(db, about=records.key(problem)) if each.bound == to_text(bound)]
    return f"its bound was withdrawn ({reasons[-1]}), and only an audit of every job can pass it" if reasons else None
