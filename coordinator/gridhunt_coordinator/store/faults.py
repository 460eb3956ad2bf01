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


def _select(db: Db, clauses: str, *values: object) -> list[FaultRow]:
    query = f"SELECT id, found_at, kind, subject, bound, reason FROM faults {clauses} ORDER BY id"
    return [FaultRow(*row) for row in db.execute(query, values)]


def since(db: Db, number: int) -> list[FaultRow]:
    return _select(db, "WHERE id > ?", number)


def about(db: Db, subject: str) -> list[FaultRow]:
    return _select(db, "WHERE subject = ?", subject)


def faulty_workers(db: Db) -> dict[str, str]:
    """Each one's name, and what it did."""
    return {fault.subject: fault.reason for fault in _select(db, "WHERE kind = 'worker'")}


def last(db: Db) -> int:
    return int(db.execute("SELECT coalesce(max(id), 0) FROM faults").fetchone()[0])
