"""For each proof that a cluster made, the share of its jobs that a second worker has run."""

from gridhunt_coordinator.store import Db, records
from gridhunt_puzzles.referee import Problem


def add(db: Db, problem: Problem, search: str, repeated: float) -> None:
    """`search` is the one that repeats them. The row goes when the proof does."""
    db.execute("INSERT OR REPLACE INTO proof_repeats VALUES (?, ?, ?)", (records.key(problem), search, repeated))


def save(db: Db, search: str, repeated: float) -> None:
    db.execute("UPDATE proof_repeats SET share = ? WHERE search = ?", (repeated, search))


def is_for(db: Db, search: str) -> bool:
    return bool(db.execute("SELECT 1 FROM proof_repeats WHERE search = ?", (search,)).fetchone())


def share(db: Db, problem: Problem) -> float | None:
    row = db.execute("SELECT share FROM proof_repeats WHERE problem = ?", (records.key(problem),)).fetchone()
    return float(row[0]) if row else None
