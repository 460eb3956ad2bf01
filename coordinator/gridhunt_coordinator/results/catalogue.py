"""What is known about each problem, as users see it: its best game, its bound, and what has changed."""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from gridhunt_coordinator.results import checks, shipped
from gridhunt_coordinator.results.fields import result_fields, verdict
from gridhunt_coordinator.results.known_bounds import KnownBounds, Proof
from gridhunt_coordinator.schemas.views import About, Change, Credit, Fault, Improvement, Result, Status, about, instant
from gridhunt_coordinator.store import Db, faults, proofs, records
from gridhunt_plans.options import seconds
from gridhunt_plans.registry import family_of
from gridhunt_puzzles.errors import NotFound
from gridhunt_puzzles.referee import Problem

_LONGEST_SECONDS = 3e10


class Standing(NamedTuple):
    """What a listing shows of a record. Its game was replayed when it was stored, and is not again."""

    problem: Problem
    score: str
    bound: str | None
    status: Status
    credit: Credit


class Catalogue:
    """Like its `bounds`, it keeps some of what it has looked up."""

    def __init__(self, db: Db) -> None:
        self._db, self.bounds = db, KnownBounds(db)
        self.games = self.bounds.games

    def standing(self, problem: Problem) -> Standing | None:
        if (leader := self.games.leader(problem)) is None:
            return None
        (score, kept), proof = leader, self._proof(problem, leader[0])
        status, bound = verdict(problem, score, proof.bound if proof else None)
        text = problem.rules.score_text
        return Standing(problem, text(score), None if bound is None else text(bound), status, kept.credit)

    def find(self, problem: Problem) -> Result | None:
        if (best := self.games.best(problem)) is None:
            return None
        (game, credit), proof = best, self._proof(problem, best[0].score)
        result = Result(**result_fields(problem, game, proof.bound if proof else None), credit=credit)
        if not result.is_proved:
            result.warnings = self.bounds.warnings(problem)
        if proof and result.bound is not None:
            repeated = proofs.share_repeated(self._db, proof.problem) if proof.is_stored else None
            result.checked = checks.how_far(proof.problem, result.bound, repeated)
            result.bound_from = None if proof.problem == problem else About(**about(proof.problem))
        return result

    def _proof(self, problem: Problem, score: int) -> Proof | None:
        """A solved game's line is its own proof."""
        return self.bounds.tightest_proof(problem) if problem.rules.has_records else Proof(score, problem, False)

    def record(self, problem: Problem) -> Result:
        """The best known game, and what is proved about it."""
        if result := self.find(problem):
            return result
        raise self._absence("record", problem, f"run gridhunt {problem.rules.commands[0]} to make one")

    def _absence(self, what: str, problem: Problem, advice: str) -> NotFound:
        why = "".join(f" ({text})" for text in self.bounds.warnings(problem)[-1:])
        return NotFound(f"no {what} is known for {problem}{why}: {advice}")

    def records(self, puzzle: str | None = None) -> list[Result]:
        """The best known game of each problem."""
        return [result for problem in self.games.problems(puzzle) if (result := self.find(problem))]

    def history(self, problem: Problem) -> list[Improvement]:
        """The shipped game, then this store's improvements on it, oldest first."""
        steps = [(each.score, each.credit) for each in records.history(self._db, problem)]
        if entry := shipped.best(problem):
            steps = [(entry.value, entry.credit), *(step for step in steps if problem.better(step[0], entry.value))]
        text = problem.rules.score_text
        return [Improvement(**about(problem), score=text(score), credit=credit) for score, credit in steps]

    def newest(self, limit: int) -> list[Improvement]:
        """This store's latest records, newest first. A game is listed once, under the puzzle that it came from."""
        found = {}
        for problem in records.problems(self._db, 5 * limit):
            if (leader := self.games.leader(problem)) and isinstance(record := leader[1], records.Record):
                step = Improvement(**about(problem), score=problem.rules.score_text(record.score), credit=record.credit)
                found[family_of(problem.rules).puzzles[0].name, problem.board, record.credit_json] = step
        return list(found.values())[:limit]

    def manifest(self, problem: Problem) -> bytes:
        """The proof of a record's bound, for `gridhunt audit`. It is another puzzle's if the bound comes from there."""
        if not problem.rules.has_records:
            from gridhunt_coordinator.results.provenance import commit, version  # both are slow to import
            from gridhunt_plans.manifest import Manifest

            if (solved := self.games.best(problem)) is None:
                raise self._absence("value", problem, "run gridhunt solve first")
            line = Manifest.of_solved(solved[0], solved[1].found_at)
            return line.model_copy(update={"gridhunt": version(), "commit": commit()}).model_dump_json().encode()
        if (proof := self.bounds.tightest_proof(problem)) is None:
            raise self._absence("proof", problem, "run gridhunt prove first")
        if proof.is_stored:
            return records.manifest(self._db, proof.problem)
        return shipped.path("proofs", proof.problem).read_bytes()

    def faults(self) -> list[Fault]:
        """The bounds that were withdrawn and the workers that reported false ones, oldest first."""
        return [
            Fault(kind="worker" if row.kind == "worker" else "bound", found_at=row.found_at, text=row.text)
            for row in faults.read(self._db)
        ]

    def changes(self, since: str, puzzle: str | None = None) -> list[Change]:
        """The records that improved or got a tighter bound in this last stretch of time, such as 12h."""
        start = datetime.now(UTC) - timedelta(seconds=min(seconds(since) or _LONGEST_SECONDS, _LONGEST_SECONDS))
        found = (self._change(problem, start.replace(microsecond=0)) for problem in self.games.problems(puzzle))
        return [change for change in found if change]

    def _change(self, problem: Problem, since: datetime) -> Change | None:
        """What the atlas brought is no change."""

        def is_new(time: str | None) -> bool:
            return (instant(time or "") or datetime.min.replace(tzinfo=UTC)) >= since

        steps, first_stored = self.history(problem), int(shipped.best(problem) is not None)
        before = steps[:first_stored] + [step for step in steps[first_stored:] if not is_new(step.credit.found_at)]
        improved = bool(steps) and steps[-1] not in before
        if not (improved or is_new(self.bounds.proved_at(problem))) or (result := self.find(problem)) is None:
            return None
        previous = before[-1].score if before else None
        return Change(**dict(result), previous=previous, improved=improved, became_proved=result.is_proved)
