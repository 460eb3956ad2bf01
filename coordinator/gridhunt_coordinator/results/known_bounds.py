"""The tightest bound on each problem that no known game refutes, and its proof: stored, shipped or another's."""

from collections.abc import Iterator
from functools import cached_property

from gridhunt_coordinator.results import shipped
from gridhunt_coordinator.results.known_games import KnownGames, listing_order
from gridhunt_coordinator.schemas.views import Fault, now
from gridhunt_coordinator.store import faults, records
from gridhunt_coordinator.store.connection import Db
from gridhunt_coordinator.store.faults import FaultRow
from gridhunt_families.sums.rules import SUMS
from gridhunt_puzzles.containment import placed_within
from gridhunt_puzzles.digits import from_text, to_text
from gridhunt_puzzles.referee import RULES, Problem

# A proof version that is found unsound goes here, and its proofs stop counting in every store.
WITHDRAWN_VERSIONS: frozenset[str] = frozenset()


class KnownBounds:
    """It keeps some of what it has looked up, so ask it only once the store has been written."""

    def __init__(self, db: Db) -> None:
        self._db = db
        self.games = KnownGames(db)
        self._shipped_bounds: dict[Problem, int | None] = {}  # one proof may bound a thousand larger boards

    def is_proved(self, problem: Problem) -> bool:
        return (score := self.games.best_score(problem)) is not None and score == self.bound(problem)

    def proved_at(self, problem: Problem) -> str | None:
        """When the store got the problem's bound. None if the atlas has one as tight."""
        proof = self.tightest_proof(problem)
        if proof is None or any(self._shipped_bound(source) == proof[0] for source in self.sources(problem)):
            return None
        return records.proved_at(self._db, proof[1])

    def bound(self, problem: Problem) -> int | None:
        proof = self.tightest_proof(problem)
        return proof[0] if proof else None

    def stored_bound(self, problem: Problem) -> int | None:
        proved = records.proved(self._db, problem)
        counts = proved and proved[0] not in WITHDRAWN_VERSIONS and not self.refutation(problem, proved[1])
        return proved[1] if proved and counts else None

    def manifests(self, problem: Problem) -> Iterator[tuple[bytes, bool]]:
        """The problem's own proofs, whether or not they count, and whether each is stored rather than shipped."""
        if records.proved(self._db, problem):
            yield records.manifest(self._db, problem), True
        if (file := shipped.path("proofs", problem)).exists():
            yield file.read_bytes(), False

    def tightest_proof(self, problem: Problem) -> tuple[int, Problem, bool] | None:
        """Its bound, the problem that it is about, and whether it is stored rather than shipped."""
        proofs = []
        for source in self.sources(problem):
            if (bound := self.stored_bound(source)) is not None:
                proofs.append((bound, source, True))
            if (bound := self._shipped_bound(source)) is not None:
                proofs.append((bound, source, False))
        tightest = problem.tightest(*(proof[0] for proof in proofs))
        return next((proof for proof in proofs if proof[0] == tightest), None)

    def sources(self, problem: Problem) -> list[Problem]:
        """The problems whose bounds hold for this one."""
        wider = [Problem(RULES[problem.rules.bounded_by], problem.board)] if problem.rules.bounded_by else []
        same = [way.problem for each in (problem, *wider) for way in self.games.orientations(each)]
        carrying = {each.rules for each in same if each.rules.bounds_carry}
        smaller = (each for each in self._carrying_proofs if each.rules in carrying) if carrying else ()
        return same + [each for each in smaller if each not in same and placed_within(each, problem.board)]

    @cached_property
    def _carrying_scores(self) -> list[tuple[int, Problem]]:
        """The shipped and stored scores of the puzzles whose bounds carry, and of those that they bound."""
        names = {rules.name for rules in SUMS if rules.bounds_carry}
        names |= {rules.name for rules in SUMS if rules.bounded_by in names}
        scores = [(entry.value, entry.problem) for name in sorted(names) for entry in shipped.entries(name)]
        stored = (problem for name in sorted(names) for problem in records.problems_of(self._db, name))
        return scores + [(score, each) for each in stored if (score := records.best_score(self._db, each)) is not None]

    @cached_property
    def _carrying_proofs(self) -> list[Problem]:
        """The problems with a proof that holds on larger boards too, smallest first."""
        known = {problem for _, problem in self._carrying_scores if problem.rules.bounds_carry}
        proved = (each for each in known if shipped.path("proofs", each).exists() or records.proved(self._db, each))
        return sorted(proved, key=listing_order)

    def _shipped_bound(self, problem: Problem) -> int | None:
        if problem not in self._shipped_bounds:
            self._shipped_bounds[problem] = self._unrefuted_shipped_bound(problem)
        return self._shipped_bounds[problem]

    def _unrefuted_shipped_bound(self, problem: Problem) -> int | None:
        entry = shipped.entry(problem)
        if entry is None or entry.bound is None or entry.proof_version in WITHDRAWN_VERSIONS:
            return None
        recorded = faults.about(self._db, records.key(problem))
        if any((fault.kind, fault.bound) == ("shipped bound", entry.bound) for fault in recorded):
            return None
        return None if self.refutation(problem, bound := from_text(entry.bound)) else bound

    def refutation(self, problem: Problem, bound: int) -> str | None:
        """Names a known game that beats this bound: of the problem, or of another that the bound holds for too."""
        if problem.rules.players == 2:  # a game that is played does not bound the value
            return None
        for rules in RULES.values():
            if problem.rules.name in (rules.name, rules.bounded_by):
                score = self.games.best_score(narrower := Problem(rules, problem.board))
                best = self.games.best(narrower) if score is not None and problem.better(score, bound) else None
                if best and problem.better(best[0].score, bound):
                    return f"a known game of {narrower} scores {to_text(best[0].score)}"
        for score, larger in self._carrying_scores if problem.rules.bounds_carry else ():
            if problem.better(score, bound) and placed_within(problem, larger.board):
                return f"a known game of {larger}, which contains that board, scores {to_text(score)}"
        return None

    def faults(self) -> list[Fault]:
        """Withdrawn bounds and faulty workers, oldest first."""
        found = faults.since(self._db, 0) + [
            row for each in records.proved_problems(self._db) for row in self._due(each)
        ]
        return [
            Fault(kind="worker" if row.kind == "worker" else "bound", found_at=row.found_at, text=row.text)
            for row in found
        ]

    def _due(self, problem: Problem) -> list[FaultRow]:
        """The withdrawal that the store's next owner will record. An earlier release left such bounds in place."""
        proved = records.proved(self._db, problem)
        reason = proved and self.refutation(problem, proved[1])
        return (
            [FaultRow(0, now(), "bound", records.key(problem), to_text(proved[1]), reason)] if proved and reason else []
        )

    def warnings(self, problem: Problem, *, optimal: bool) -> list[str]:
        """A recorded withdrawal stops mattering once the problem is proved."""
        recorded = [] if optimal else faults.about(self._db, records.key(problem))
        return [row.text for row in recorded + self._due(problem)]
