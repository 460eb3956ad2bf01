"""The map of a search's space: its jobs, counted by label."""

from collections import Counter
from dataclasses import asdict, dataclass

from gridhunt_coordinator.schemas.views import Region
from gridhunt_coordinator.store import Db, jobs

MAX_REGIONS = 512
_OVERFLOW = "elsewhere"


@dataclass
class Counts:
    open: int = 0
    done: int = 0
    pruned: int = 0
    best: str | None = None


class RegionMap:
    """A search's regions in memory, written back when they have changed."""

    def __init__(self, db: Db, search: str) -> None:
        self._db, self._search = db, search
        self._counts = _load(db, search)
        self._changed: dict[str, Counts] = {}

    def place(self, label: str) -> str:
        """Counts a new job, and returns the label that it is counted under."""
        label = label if label in self._counts or len(self._counts) < MAX_REGIONS else _OVERFLOW
        self.change(label).open += 1
        return label

    def change(self, label: str) -> Counts:
        self._changed[label] = counts = self._counts.setdefault(label, Counts())
        return counts

    def save(self) -> None:
        self._db.executemany(
            """INSERT INTO regions VALUES (?1, ?2, ?3, ?4, ?5, ?6)
               ON CONFLICT (search, label) DO UPDATE SET open = ?3, done = ?4, pruned = ?5, best = ?6""",
            [(self._search, label, c.open, c.done, c.pruned, c.best) for label, c in self._changed.items()],
        )
        self._changed.clear()


def _load(db: Db, search: str) -> dict[str, Counts]:
    query = "SELECT label, open, done, pruned, best FROM regions WHERE search = ? ORDER BY rowid"
    return {label: Counts(*counts) for label, *counts in db.execute(query, (search,))}


def close_all(db: Db, search: str) -> None:
    db.execute("UPDATE regions SET open = 0 WHERE search = ?", (search,))


def read(db: Db, search: str) -> list[Region]:
    running = Counter(job.label for job in jobs.leased(db, search) if job.worker)
    return [
        Region(label=label, waiting=counts.open - running[label], running=running[label], **asdict(counts))
        for label, counts in _load(db, search).items()
    ]


def clear(db: Db, search: str) -> None:
    db.execute("DELETE FROM regions WHERE search = ?", (search,))
