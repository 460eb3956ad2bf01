"""The records that a warm search may learn from, besides its own."""

from collections.abc import Iterator

from gridhunt_coordinator.results.known_games import KnownGames
from gridhunt_coordinator.store import Db
from gridhunt_plans.sisters import sisters
from gridhunt_puzzles.referee import Game, Problem

OTHER_BOARDS = 4


def related_records(db: Db, problem: Problem) -> Iterator[Game]:
    """Those of the sister puzzles on this board, and of this puzzle on the boards of its kind nearest in size."""
    known, board, rules = KnownGames(db), problem.board, problem.rules
    prefix = board.spec.rpartition(":")[0]
    alike = [
        Problem.parse(rules.name, name.spec, name.neighbours)
        for name in (known.names(rules.name) if board.solid else ())
        if (name.spec.rpartition(":")[0], name.neighbours) == (prefix, board.neighbours) and name.spec != board.spec
    ]
    alike.sort(key=lambda other: abs(other.board.rows - board.rows) + abs(other.board.columns - board.columns))
    for other in [*(Problem(sister, board) for sister in sisters(rules)), *alike[:OTHER_BOARDS]]:
        if best := known.best(other):
            yield best[0]
