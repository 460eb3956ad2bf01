"""The tightest bound on each problem that no known game refutes, and its proof: stored, shipped or another's."""

from functools import cache
from typing import NamedTuple

from gridhunt_coordinator.results import shipped
from gridhunt_coordinator.results.known_games import KnownGames
from gridhunt_coordinator.store import Db, faults, records
from gridhunt_plans.registry import sisters
from gridhunt_puzzles.digits import from_text, to_text
from gridhunt_puzzles.orientations import placed_within
from gridhunt_puzzles.referee import RULES, Problem
from gridhunt_puzzles.rules import Rules

# A proof version that is found unsound goes here, and its proofs stop counting in every store.
WITHDRAWN_VERSIONS: frozenset[str] = frozenset()


class Proof(NamedTuple):
    bound: int
    problem: Problem
    is_stored: bool  # rather than shipped


class KnownBounds:
    """It keeps some of what it has looked up, so ask it only once the store has been written."""

    def __init__(self, db: Db) -> None:
        self._db, self.games = db, KnownGames(db)
        # One proof may bound a thousand larger boards.
        self._proofs, self._carrying = cache(self._unrefuted_proofs), cache(self._carrying_problems)

    def proved_at(self, problem: Problem) -> str | None:
        """When the store got the problem's bound. None if the atlas has one as tight."""
        proof = self.tightest_proof(problem)
        proofs = (each for source in self.sources(problem) for each in self._proofs(source))
        if proof is None or any(each.bound == proof.bound and not each.is_stored for each in proofs):
            return None
        return records.proved_at(self._db, proof.problem)

    def bound(self, problem: Problem) -> int | None:
        return proof.bound if (proof := self.tightest_proof(problem)) else None

    def stored_bound(self, problem: Problem) -> int | None:
        proved = records.proved(self._db, problem)
        return proved[1] if proved and not self._objection(problem, *proved) else None

    def tightest_proof(self, problem: Problem) -> Proof | None:
        """Of equally tight ones, the problem's own."""
        wider = _with_wider(problem)
        proofs = [proof for source in wider for proof in self._proofs(source)]
        carried = (proof for each in wider for source in self._carrying(each.rules) for proof in self._proofs(source))
        ranked = sorted([*proofs, *carried], key=lambda each: each.bound, reverse=not problem.rules.maximise)
        return next((each for each in ranked if each in proofs or placed_within(each.problem, problem.board)), None)

    def sources(self, problem: Problem) -> list[Problem]:
        """The problems whose bounds hold for this one."""
        wider = _with_wider(problem)
        smaller = (source for each in wider for source in self._carrying(each.rules) if source not in wider)
        return wider + [source for source in smaller if placed_within(source, problem.board)]

    def _carrying_problems(self, rules: Rules) -> list[Problem]:
        """Those with a proof that holds on larger boards too, smallest first."""
        if not rules.bounds_carry:
            return []
        found = [entry.problem for entry in shipped.entries(rules.name) if entry.bound is not None]
        return sorted(found + records.proved_problems(self._db, rules.name), key=lambda each: each.board.size)

    def _unrefuted_proofs(self, problem: Problem) -> list[Proof]:
        """The stored one first."""
        proofs = [] if (bound := self.stored_bound(problem)) is None else [Proof(bound, problem, True)]
        if (entry := shipped.own(problem)) and entry.bound is not None:
            recorded = faults.read(self._db, about=records.key(problem))
            failed = any((fault.kind, fault.bound) == ("shipped bound", entry.bound) for fault in recorded)
            if not (failed or self._objection(problem, entry.proof_version, from_text(entry.bound))):
                proofs.append(Proof(from_text(entry.bound), entry.problem, False))
        return proofs

    def _objection(self, problem: Problem, version: str | None, bound: int) -> str | None:
        is_unsound = version in WITHDRAWN_VERSIONS
        return f"its proof version {version} is unsound" if is_unsound else self.refutation(problem, bound)

    def refutation(self, problem: Problem, bound: int) -> str | None:
        """Names a known game that beats this bound: of the problem, or of another that the bound holds for too."""
        if not problem.rules.has_records:  # a game that is played does not bound the value
            return None
        bounded = (rules for rules in sisters(problem.rules) if rules.bounded_by == problem.rules.name)
        for rules in (problem.rules, *bounded):
            score = self.games.best_score(narrower := Problem(rules, problem.board))
            best = self.games.best(narrower) if score is not None and problem.better(score, bound) else None
            if best and problem.better(best[0].score, bound):
                return f"a known game of {narrower} scores {to_text(best[0].score)}"
            if problem.rules.bounds_carry and (found := self._better_around(problem, rules, bound)):
                return f"a known game of {found[0]}, which contains that board, scores {to_text(found[1])}"
        return None

    def _better_around(self, problem: Problem, rules: Rules, bound: int) -> tuple[Problem, int] | None:
        for entry in shipped.entries(rules.name):
            if problem.better(entry.value, bound) and placed_within(problem, entry.problem.board):
                return entry.problem, entry.value
        return records.better_around(self._db, problem, rules, bound)

    def warnings(self, problem: Problem) -> list[str]:
        """Why the proofs that an unproved problem has had do not count."""
        found = [row.text for row in faults.read(self._db, about=records.key(problem))]
        if (proved := records.proved(self._db, problem)) and (why := self._objection(problem, *proved)):
            found.append(f"the stored bound {to_text(proved[1])} does not count: {why}")
        if records.was_proved_by_other_source(self._db, problem):
            found.append("it was proved with other source of its plug-in: that proof is kept, and does not count")
        return found


def _with_wider(problem: Problem) -> list[Problem]:
    """The problem, and the puzzle on its board whose bounds hold for it, if any."""
    wider = problem.rules.bounded_by
    return [problem, Problem(RULES[wider], problem.board)] if wider else [problem]
