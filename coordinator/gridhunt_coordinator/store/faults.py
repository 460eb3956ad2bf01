"""Bounds that were withdrawn, and workers that were found to report false ones."""

from typing import Literal, NamedTuple

from gridhunt_coordinator.store import Db

Kind = Literal["bound", "shipped bound", "worker"]


class FaultRow(NamedTuple):
    id: int
    found_at: str
    kind: Kind
    subject: str  # a problem's key, or a worker's name
    bound: str | None
    reason: str

    @property
    def text(self) -> str:
        if self.kind == "worker":
            return f"the worker {self.subject} is faulty, and gets no more jobs: {self.reason}"
        return f"the bound {self.bound} on {self.subject.removesuffix(' None')} was withdrawn: {self.reason}"


def add(db: Db, fault: FaultRow, manifest: bytes | None = None) -> None:
    """A withdrawn proof's manifest is kept as it was stored, for whoever looks into the cause."""
    db.execute("INSERT INTO faults VALUES (NULL, ?, ?, ?, ?, ?, ?)", (*fault[1:], manifest))


def read(db: Db, *, after: int = 0, about: str | None = None) -> list[FaultRow]:
    condition = "id > ?1 AND ?2 IS NULL" if about is None else "id > ?1 AND subject = ?2"
    query = f"SELECT id, found_at, kind, subject, bound, reason FROM faults WHERE {condition} ORDER BY id"
    return [FaultRow(*row) for row in db.execute(query, (after, about))]


def faulty_workers(db: Db) -> dict[str, str]:
    """Each one's name, and what it did."""
    return dict(db.execute("SELECT subject, reason FROM faults WHERE kind = 'worker' ORDER BY id").fetchall())


def last(db: Db) -> int:
    return int(db.execute("SELECT coalesce(max(id), 0) FROM faults").fetchone()[0])
