"""What improved, and what became proved, since some time."""

from datetime import UTC, datetime, timedelta

from gridhunt_coordinator.results import shipped
from gridhunt_coordinator.results.catalogue import Catalogue
from gridhunt_coordinator.schemas.views import Change, instant
from gridhunt_puzzles.referee import Problem

_LONGEST_SECONDS = 3e10


def changes(catalogue: Catalogue, seconds: float | None, puzzle: str | None) -> list[Change]:
    """In the last `seconds`, or ever. What the atlas brought is no change."""
    since = datetime.now(UTC) - timedelta(seconds=min(seconds or _LONGEST_SECONDS, _LONGEST_SECONDS))
    found = (_change(catalogue, problem, since.replace(microsecond=0)) for problem in catalogue.games.problems(puzzle))
    return [change for change in found if change]


def _change(catalogue: Catalogue, problem: Problem, since: datetime) -> Change | None:
    def is_new(time: str | None) -> bool:
        return (instant(time or "") or datetime.min.replace(tzinfo=UTC)) >= since

    steps, first_stored = catalogue.history(problem), int(shipped.best(problem) is not None)
    before = steps[:first_stored] + [step for step in steps[first_stored:] if not is_new(step.credit.found_at)]
    improved = bool(steps) and steps[-1] not in before
    new_bound = is_new(catalogue.bounds.proved_at(problem))
    if not (improved or new_bound) or (result := catalogue.find(problem)) is None:
        return None
    previous = before[-1].score if before else None
    return Change(**dict(result), previous=previous, improved=improved, became_proved=result.status == "optimal")
