"""The best game of each problem: the stored or the shipped one, in whichever orientation it was written."""

import re
from collections.abc import Iterator
from operator import attrgetter

from gridhunt_coordinator.results import shipped
from gridhunt_coordinator.schemas.views import Credit
from gridhunt_coordinator.store import Db, problems, records
from gridhunt_coordinator.store.problems import Name
from gridhunt_plans.registry import sisters, with_sisters
from gridhunt_puzzles.boards import DIGEST
from gridhunt_puzzles.errors import NotFound
from gridhunt_puzzles.orientations import turned
from gridhunt_puzzles.puzzles import RULES, plugins
from gridhunt_puzzles.referee import Game, Problem, rules_of


class KnownGames:
    def __init__(self, db: Db) -> None:
        self._db = db

    def puzzles(self) -> list[str]:
        """Those that have a record, the built-in ones first."""
        stored = [rules.name for rules in problems.puzzles(self._db)]
        known = {*stored, *(folder.name for folder in shipped.DATA.glob("atlas/*"))}
        usual = [name for name, rules in RULES.items() if name in known and not rules.plugin]  # names broken plug-ins
        return list(dict.fromkeys(usual + stored))

    def names(self, puzzle: str) -> list[Name]:
        """A puzzle's boards, once each and in order. It builds none of the stored ones, and a few may have no game."""
        rules = rules_of(puzzle)
        atlas = {
            problems.key(each): Name.of(rules, *problems.description(each), each.board.spec, each.board.neighbours)
            for each in shipped.problems(rules)
        }
        return sorted((problems.listed(self._db, rules) | atlas).values(), key=attrgetter("place"))

    def problems(self, puzzle: str | None = None) -> list[Problem]:
        """A puzzle that takes a parameter, named without one, stands for all of them."""
        if puzzle is None:
            puzzles = list(map(rules_of, self.puzzles()))
        else:
            puzzles = problems.puzzles(self._db, f"{puzzle}:") if lacks_parameter(puzzle) else [rules_of(puzzle)]
        return [name.problem(rules) for rules in puzzles for name in self.names(rules.name)]

    def named(self, puzzle: str, board: str, neighbours: str | None) -> Problem:
        """Like `Problem.parse`, but a shape or a graph may go by its digest."""
        if (spec := problems.spec_named(self._db, board) if re.fullmatch(DIGEST, board) else board) is None:
            raise NotFound(f"no record is known for {puzzle} {board}")
        return Problem.parse(puzzle, spec, neighbours)

    def leader(self, problem: Problem) -> tuple[int, shipped.AtlasEntry | records.Record] | None:
        """The best score, and where it is kept. Of two equal games, the shipped one came first."""
        entry, record = shipped.best(problem), records.standing(self._db, problem)
        if record and problem.better(record.score, entry.value if entry else None):
            return record.score, record
        return (entry.value, entry) if entry else None

    def best_score(self, problem: Problem) -> int | None:
        return leader[0] if (leader := self.leader(problem)) else None

    def best(self, problem: Problem) -> tuple[Game, Credit] | None:
        """In the orientation that was asked for."""
        if (leader := self.leader(problem)) is None:
            return None
        kept = leader[1]
        return kept.game(problem) if isinstance(kept, records.Record) else turned(kept.game, problem), kept.credit

    def keep(self, game: Game, credit: Credit) -> list[Problem]:
        """Stores a game wherever it beats every known one, and returns those problems.

        A search's game is stored for its own puzzle even if the atlas has as good a one, as a cold search promises.
        """
        beaten = []
        for each in with_sisters(game):
            if is_record := each.problem.better(each.score, self.best_score(each.problem)):
                beaten.append(each.problem)
            if is_record or (each is game and credit.search):
                records.offer(self._db, each, credit)
        return beaten


def lacks_parameter(puzzle: str) -> bool:
    return puzzle not in RULES and any(rules.name == puzzle and rules.takes_parameter for rules in plugins())


def related_records(db: Db, problem: Problem) -> Iterator[Game]:
    """Those of the sister puzzles on this board, and of this puzzle on the four boards of its kind nearest in size."""
    known, board, rules = KnownGames(db), problem.board, problem.rules
    prefix = board.spec.rpartition(":")[0]
    alike = [
        Problem.parse(rules.name, name.spec, name.neighbours)
        for name in (known.names(rules.name) if board.kind.solid else ())
        if (name.spec.rpartition(":")[0], name.neighbours) == (prefix, board.neighbours) and name.spec != board.spec
    ]
    alike.sort(key=lambda other: abs(other.board.rows - board.rows) + abs(other.board.columns - board.columns))
    for other in [*(Problem(sister, board) for sister in sisters(rules)), *alike[:4]]:
        if best := known.best(other):
            yield best[0]
