"""What is known about each problem, as users see it: its best game together with its bound."""

from gridhunt_coordinator.results import checks, shipped
from gridhunt_coordinator.results.fields import result_fields
from gridhunt_coordinator.results.known_bounds import KnownBounds
from gridhunt_coordinator.schemas.views import About, Improvement, Result, about
from gridhunt_coordinator.store import records
from gridhunt_coordinator.store.connection import Db
from gridhunt_puzzles.digits import from_text
from gridhunt_puzzles.errors import NotFound
from gridhunt_puzzles.referee import Problem


class Catalogue:
    """Like its `bounds`, it keeps some of what it has looked up."""

    def __init__(self, db: Db) -> None:
        self._db = db
        self.bounds = KnownBounds(db)
        self.games = self.bounds.games

    def find(self, problem: Problem) -> Result | None:
        best = self.games.best(problem)
        if best is None:
            return None
        game, credit = best
        proved, source, _ = self.bounds.tightest_proof(problem) or (None, problem, False)
        bound = game.score if problem.rules.players == 2 else proved
        warnings = self.bounds.warnings(problem, optimal=game.score == bound)
        result = Result(**result_fields(problem, game, bound), credit=credit, warnings=warnings)
        if result.bound is not None:
            result.checked = checks.how_far(source, result.bound)
            result.bound_from = None if source == problem else About(**about(source))
        return result

    def record(self, problem: Problem) -> Result:
        if result := self.find(problem):
            return result
        command = "solve" if problem.rules.players == 2 else "search"
        raise NotFound(f"no record is known for {problem}: run gridhunt {command} to make one")

    def records(self, puzzle: str | None = None) -> list[Result]:
        return [result for problem in self.games.problems(puzzle) if (result := self.find(problem))]

    def history(self, problem: Problem) -> list[Improvement]:
        """The shipped game, then this store's improvements on it, oldest first."""
        steps = [first] if (first := self.games.shipped_step(problem)) else []
        for step in records.history(self._db, *(way.problem for way in self.games.orientations(problem))):
            is_solitaire = problem.rules.players == 1
            if not steps or (is_solitaire and problem.better(from_text(step.score), from_text(steps[-1].score))):
                steps.append(step)
        return steps

    def newest(self, limit: int) -> list[Improvement]:
        return records.newest(self._db, limit)

    def manifest(self, problem: Problem) -> bytes:
        """The proof of its bound. It is another puzzle's if that is where the bound comes from."""
        if problem.rules.players == 2:
            return self._manifest_of_solved(problem)
        proof = self.bounds.tightest_proof(problem)
        if proof is None:
            why = "".join(f" ({text})" for text in self.bounds.warnings(problem, optimal=False)[-1:])
            raise NotFound(f"no proof is known for {problem}{why}: run gridhunt prove first")
        _, proved, is_stored = proof
        return records.manifest(self._db, proved) if is_stored else shipped.path("proofs", proved).read_bytes()

    def _manifest_of_solved(self, problem: Problem) -> bytes:
        from gridhunt_coordinator.results.provenance import commit, version
        from gridhunt_plans.manifest import Manifest

        if (solved := self.games.best(problem)) is None:
            raise NotFound(f"no value is known for {problem}: run gridhunt solve first")
        proof = Manifest.of_solved(solved[0], solved[1].found_at)
        return proof.model_copy(update={"gridhunt": version(), "commit": commit()}).model_dump_json().encode()
