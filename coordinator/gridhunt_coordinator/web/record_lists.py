"""A puzzle's records as its pages list them: an array of rectangles, a plot of growth and a part of the whole list.

A store may hold any number of records, so a page looks up only the boards that it shows, and replays none of them.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice

from gridhunt_coordinator.exports.tables import has_scores
from gridhunt_coordinator.results.catalogue import Standing
from gridhunt_coordinator.results.words import log10
from gridhunt_coordinator.store.problems import Name
from gridhunt_puzzles.orientations import orientations
from gridhunt_puzzles.referee import Problem
from gridhunt_puzzles.rules import Rules

_ARRAY_SIDE = 16
_SHOWCASE_CELLS = 49  # the size of board that looks best as a thumbnail
_RECTANGLES = {f"{m}x{n}" for m in range(1, _ARRAY_SIDE + 1) for n in range(1, _ARRAY_SIDE + 1)}
_SQUARES = {f"{n}x{n}" for n in range(1, 33)}
_OBLONGS = _RECTANGLES - _SQUARES
_SERIES = {"rectangles": _OBLONGS, "hexagons": {f"hex:{n}" for n in range(1, 20)}, "squares": _SQUARES}
_PLOTTED = set[str]().union(*_SERIES.values())


@dataclass(frozen=True)
class RecordList:
    rules: Rules
    names: Sequence[Name]
    standing: Callable[[Problem], Standing | None]

    def rows(self, names: Iterable[Name]) -> list[Standing]:
        return [row for name in names if (row := self.standing(_problem(self.rules, name)))]

    @cached_property
    def plotted(self) -> dict[str, Standing]:
        usual = (None, self.rules.default_neighbours)
        names = [name for name in self.names if name.spec in _PLOTTED and name.neighbours in usual]
        return {row.problem.board.spec: row for row in self.rows(names)}

    @property
    def showcase(self) -> Standing | None:
        rows = [row for spec, row in self.plotted.items() if spec not in _OBLONGS] or self.rows(self.names[:1])
        return min(rows, key=lambda row: abs(row.problem.board.size - _SHOWCASE_CELLS), default=None)

    @cached_property
    def array(self) -> dict[tuple[int, int], Standing]:
        """By rows and columns. Empty if it would be only a diagonal, or the puzzle has no scores."""
        if _OBLONGS.isdisjoint(self.plotted) or not has_scores(self.rules):
            return {}
        rectangles = (row for spec, row in self.plotted.items() if spec in _RECTANGLES)
        return {way.extent: row for row in rectangles for way in orientations(row.problem)}

    def beside_the_array(self, limit: int | None) -> list[Standing]:
        """The start of the list, less the oblong boards of which the array says all that a list would."""
        plain = {row.problem.board.spec for row in self.array.values() if not row.credit.finder} & _OBLONGS
        usual = self.rules.default_neighbours
        others = (name for name in self.names if name.spec not in plain or name.neighbours != usual)
        return self.rows(islice(others, limit))

    @cached_property
    def is_exponential(self) -> bool:
        """Whether growth per cell is the score's root by the number of cells, and not its quotient."""
        return any(log10(row.score) > 3 * math.log10(max(2, row.problem.board.size)) for row in self.plotted.values())

    @cached_property
    def growth(self) -> dict[str, list[tuple[Standing, float, float]]]:
        """Each series' points: a record, log4 of its cells, and its growth per cell. Empty with one size of board."""
        series: dict[str, list[tuple[Standing, float, float]]] = {}
        if self.rules.has_records and len({row.problem.board.size for row in self.plotted.values()}) > 1:
            for name, specs in _SERIES.items():
                for row in (row for spec, row in self.plotted.items() if spec in specs):
                    cells = row.problem.board.size
                    value = 10 ** (log10(row.score) / cells) if self.is_exponential else float(row.score) / cells
                    series.setdefault(name, []).append((row, math.log2(cells) / 2, value))
        return series

    @property
    def ticks(self) -> list[float]:
        """A few round values that take in every point's growth."""
        values = [value for points in self.growth.values() for *_, value in points]
        rough = (max(values) - min(values) or 1) / 5
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
        first = math.floor(min(values) / step)
        return [step * count for count in range(first, max(math.ceil(max(values) / step), first + 1) + 1)]


@lru_cache(maxsize=4096)  # the page of a full store shows more boards than `parse_board` remembers
def _problem(rules: Rules, name: Name) -> Problem:
    return Problem.parse(rules.name, name.spec, name.neighbours)
