"""The best game of each problem: the store's or the shipped one, in whichever orientation it was written."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from gridhunt_coordinator.results import shipped
from gridhunt_coordinator.schemas.views import Credit, Improvement, about
from gridhunt_coordinator.store import records
from gridhunt_coordinator.store.connection import Db
from gridhunt_puzzles.boards import DIGEST, KINDS
from gridhunt_puzzles.errors import NotFound
from gridhunt_puzzles.orientations import Orientation, orientations
from gridhunt_puzzles.referee import RULES, Game, Problem, rules_of


class KnownGames:
    def __init__(self, db: Db) -> None:
        self._db = db

    def problems(self, puzzle: str | None = None) -> list[Problem]:
        rules = None if puzzle is None else rules_of(puzzle)
        known = {*records.problems(self._db), *(entry.problem for entry in shipped.entries())}
        return sorted((problem for problem in known if rules in (None, problem.rules)), key=listing_order)

    def named(self, puzzle: str, board: str, neighbours: str | None) -> Problem:
        """Like `Problem.parse`, but a shape or a graph may go by its digest."""
        if not re.fullmatch(DIGEST, board):
            return Problem.parse(puzzle, board, neighbours)
        for known in self.problems():
            if known.board.name == board:
                return Problem.parse(puzzle, known.board.spec, neighbours)
        raise NotFound(f"no record is known for {puzzle} {board}")

    def orientations(self, problem: Problem) -> list[Orientation]:
        """The ways in which a store or the atlas may have written the problem, its own first."""
        turned = orientations(problem)
        if len(turned) == 1 and problem.board.solid:
            return list(turned)
        shifted = [Orientation(each, way.image) for way in turned for each in self._shifted.get(way.problem, ())]
        return [*turned, *(way for way in shifted if way.problem != problem)]

    @cached_property
    def _shifted(self) -> dict[Problem, list[Problem]]:
        """Stored shapes that do not touch the paper's edges, under the same shape that does."""
        found = defaultdict(list)
        for problem in records.shifted_problems(self._db):
            if len(ways := orientations(problem)) > 1:
                found[ways[1].problem].append(problem)
        return found

    def _scores(self, problem: Problem) -> Iterator[tuple[int, Orientation, shipped.AtlasEntry | None]]:
        """Each orientation's shipped score with its entry, and then each one's best stored score."""
        ways = self.orientations(problem)
        for way in ways:
            if entry := shipped.entry(way.problem):
                yield entry.value, way, entry
        for way in ways:
            if (score := records.best_score(self._db, way.problem)) is not None:
                yield score, way, None

    def _leader(self, problem: Problem) -> tuple[int, Orientation, shipped.AtlasEntry | None] | None:
        """Of two equal games, the shipped one came first."""
        pick = max if problem.rules.maximise else min
        return pick(self._scores(problem), key=lambda known: known[0], default=None)

    def best_score(self, problem: Problem) -> int | None:
        return leader[0] if (leader := self._leader(problem)) else None

    def best(self, problem: Problem) -> tuple[Game, Credit] | None:
        """In the orientation that was asked for."""
        if (leader := self._leader(problem)) is None:
            return None
        _, way, entry = leader
        found = (entry.game, entry.credit) if entry else records.best(self._db, way.problem)
        return found and (way.carry_back(found[0], problem), found[1])

    def shipped_step(self, problem: Problem) -> Improvement | None:
        entry = next((entry for _, _, entry in self._scores(problem) if entry), None)
        return Improvement(**about(problem), score=entry.score, credit=entry.credit) if entry else None


def listing_order(problem: Problem) -> tuple[Any, ...]:
    board, rules = problem.board, problem.rules
    unusual = board.neighbours not in (None, rules.default_neighbours)
    return (
        list(RULES).index(rules.name),
        list(KINDS).index(board.kind.name),
        unusual,
        board.size,
        board.rows,
        board.name,
    )
