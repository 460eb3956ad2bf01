"""For each proof that a cluster made, the share of its jobs that a second worker has run."""

from gridhunt_coordinator.store import Db, records
from gridhunt_coordinator.store.goals import GoalRow
from gridhunt_puzzles.referee import Problem


def count(db: Db, evidence: list[GoalRow]) -> tuple[int, int]:
    """How many of these goals' jobs have settled something, and how many of those were rechecked."""
    query = f"SELECT count(bound), sum(rechecked) FROM results WHERE goal IN ({', '.join('?' * len(evidence))})"
    return db.execute(query, [goal.id for goal in evidence]).fetchone()  # type: ignore[no-any-return]


def add(db: Db, problem: Problem, search: str, repeated: float) -> None:
    """`search` is the one that repeats them. The row goes when the proof does."""
    db.execute("INSERT OR REPLACE INTO proof_repeats VALUES (?, ?, ?)", (records.key(problem), search, repeated))


def save(db: Db, search: str, repeated: float) -> bool:
    """Returns whether the store still has that search's proof."""
    return db.execute("UPDATE proof_repeats SET share = ? WHERE search = ?", (repeated, search)).rowcount > 0


def share(db: Db, problem: Problem) -> float | None:
    row = db.execute("SELECT share FROM proof_repeats WHERE problem = ?", (records.key(problem),)).fetchone()
    return float(row[0]) if row else None
