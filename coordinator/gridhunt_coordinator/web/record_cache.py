"""Records kept between requests, since replaying a whole atlas for each page would be slow."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from gridhunt_coordinator.results import shipped
from gridhunt_coordinator.results.catalogue import Catalogue
from gridhunt_coordinator.results.tables import ARRAY, Table, is_proved
from gridhunt_coordinator.schemas.views import Result
from gridhunt_coordinator.web import growth
from gridhunt_puzzles.errors import InputError
from gridhunt_puzzles.referee import RULES, Problem
from gridhunt_puzzles.rules import Rules

_SHOWCASE_CELLS = 49  # the size of board that looks best as a thumbnail
_ARRAY_SIDE = 16  # larger boards are only listed


class RecordCache:
    """Safe to share between threads: at worst two of them replay the same game."""

    def __init__(self) -> None:
        # A record changes only with its score or its bound, and both are quick to read.
        self._kept: dict[Problem, tuple[tuple[int | None, int | None], Result | None]] = {}

    def records(self, catalogue: Catalogue, problems: Iterable[Problem]) -> list[Result]:
        return [result for problem in problems if (result := self._record(catalogue, problem))]

    def newest(self, catalogue: Catalogue, limit: int) -> list[Result]:
        """This store's latest records, leaving out what the atlas beats, and then the atlas's own."""
        found: dict[object, Result] = {}
        for improvement in catalogue.newest(5 * limit):
            result = self._record(catalogue, improvement.problem)
            if result and result.credit == improvement.credit:
                # A game is then offered to related puzzles. It is listed once, under the puzzle that it came from.
                found[result.problem.board, str(result.order)] = result
        ours = list(found.values())[:limit]
        listed = {result.problem for result in ours}
        latest = sorted(shipped.entries(), key=lambda entry: entry.credit.found_at or "", reverse=True)
        others = [entry.problem for entry in latest[: 2 * limit] if entry.problem not in listed]
        return ours + self.records(catalogue, others[: limit - len(ours)])

    def _record(self, catalogue: Catalogue, problem: Problem) -> Result | None:
        stamp, kept = (catalogue.games.best_score(problem), catalogue.bounds.bound(problem)), self._kept.get(problem)
        if kept is None or kept[0] != stamp:
            self._kept[problem] = kept = stamp, catalogue.find(problem)
        return kept[1]


@dataclass(frozen=True)
class PuzzleRecords:
    """One puzzle's records."""

    rules: Rules
    records: list[Result]

    @property
    def proved(self) -> int:
        return sum(record.status == "optimal" for record in self.records)

    @property
    def showcase(self) -> Result | None:
        return min(self.records, key=lambda record: abs(record.problem.board.size - _SHOWCASE_CELLS), default=None)

    @cached_property
    def rectangles(self) -> Table | None:
        """Those with the usual neighbours. None if there are none, or the puzzle has no scores on them."""
        try:
            table = Table.of(self.rules.name, ARRAY, None, self.records)
        except InputError:
            return None
        return table if table.known else None

    @cached_property
    def array(self) -> Table | None:
        table = self.rectangles
        known = {sides: record for sides, record in table.known.items() if max(sides) <= _ARRAY_SIDE} if table else {}
        return replace(table, known=known) if table and known else None

    @property
    def listed(self) -> list[Result]:
        """The records, less the oblong boards of which the array says all that a list would."""
        shown = self.array.known if self.array and self.rules.players == 1 else {}
        plain = {id(each) for (m, n), each in shown.items() if m != n and is_proved(each) and not _finder(each)}
        return [record for record in self.records if id(record) not in plain]

    @property
    def plot(self) -> growth.Plot | None:
        known = self.rectangles.known if self.rectangles else {}
        series: dict[str, Iterable[Result]] = {
            "rectangles": {id(record): record for (m, n), record in known.items() if m != n}.values(),
            "hexagons": [record for record in self.records if record.board.startswith("hex:")],
            "squares": [record for (m, n), record in known.items() if m == n],
        }
        return growth.plot(series) if self.rules.players == 1 else None


def _finder(record: Result) -> str | None:
    return record.credit.finder if record.credit else None


def by_puzzle(records: list[Result]) -> list[PuzzleRecords]:
    return [
        PuzzleRecords(rules, [record for record in records if record.puzzle == name]) for name, rules in RULES.items()
    ]
