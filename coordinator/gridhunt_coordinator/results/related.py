"""The records that a warm search may learn from, besides its own."""

from collections.abc import Iterator

from gridhunt_coordinator.results.known_games import KnownGames
from gridhunt_coordinator.store.connection import Db
from gridhunt_plans.registry import family_of
from gridhunt_puzzles.referee import Game, Problem

OTHER_BOARDS = 4


def related_records(db: Db, problem: Problem) -> Iterator[Game]:
    """Those of the family's other forms on this board, and of this form on the boards of its kind nearest in size."""
    known, board, rules = KnownGames(db), problem.board, problem.rules
    family = [other for other in known.problems() if other != problem and family_of(other.rules) is family_of(rules)]
    alike = [
        other
        for other in family
        if other.rules == rules and (other.board.kind, other.board.lattice) == (board.kind, board.lattice)
    ]
    alike.sort(key=lambda other: abs(other.board.rows - board.rows) + abs(other.board.columns - board.columns))
    for other in [*(other for other in family if other.board == board), *alike[: OTHER_BOARDS * board.solid]]:
        if best := known.best(other):
            yield best[0]
