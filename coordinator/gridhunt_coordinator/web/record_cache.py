"""Records kept between requests, since replaying a whole atlas for each list would be slow."""

from collections.abc import Iterable

from gridhunt_coordinator.results.catalogue import Catalogue, Standing
from gridhunt_coordinator.schemas.views import Result
from gridhunt_puzzles.referee import Problem


class RecordCache:
    """Safe to share between threads: at worst two of them replay the same game."""

    def __init__(self) -> None:
        self._kept: dict[Problem, tuple[Standing | None, Result | None]] = {}

    def records(self, catalogue: Catalogue, problems: Iterable[Problem]) -> list[Result]:
        return [result for problem in problems if (result := self._record(catalogue, problem))]

    def _record(self, catalogue: Catalogue, problem: Problem) -> Result | None:
        standing, kept = catalogue.standing(problem), self._kept.get(problem)
        if kept is None or kept[0] != standing:
            self._kept[problem] = kept = standing, catalogue.find(problem)
        return kept[1]
