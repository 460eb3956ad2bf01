"""The jobs behind a search's own proof, the workers that ran them, and the share that a second worker has run."""

from collections.abc import Iterator, Sequence
from typing import Any

from pydantic_core import from_json

from gridhunt_coordinator.store import Db
from gridhunt_coordinator.store.goals import GoalRow
from gridhunt_coordinator.store.problems import key
from gridhunt_plans.protocol import Settled
from gridhunt_puzzles.digits import from_text
from gridhunt_puzzles.referee import Problem


class SettledJobs(Sequence[Settled]):
    """A goal's finished jobs, which may be millions, and stay in the store."""

    def __init__(self, db: Db, goal: int) -> None:
        self._db, self._rows = db, f"FROM results WHERE goal = {goal:d} AND bound IS NOT NULL ORDER BY rowid"

    def __len__(self) -> int:
        return int(self._db.execute(f"SELECT count(*) {self._rows}").fetchone()[0])

    def __iter__(self) -> Iterator[Settled]:
        for scope, bound, nodes in self._db.execute(f"SELECT scope, bound, nodes {self._rows}"):
            yield Settled(from_json(scope), from_text(bound), nodes)

    def __getitem__(self, index: Any) -> Any:
        return list(self)[index]


def add_workers(db: Db, problem: Problem, evidence: list[GoalRow]) -> None:
    query = "INSERT OR IGNORE INTO proof_workers SELECT DISTINCT ?, worker FROM results WHERE goal = ?"
    db.executemany(query, [(key(problem), goal.id) for goal in evidence])


def add_repeats(db: Db, problem: Problem, evidence: list[GoalRow], search: str) -> tuple[int, float]:
    """Names the search that repeats these goals' jobs. Returns their number, and the share that has had a recheck."""
    query = f"SELECT count(bound), sum(rechecked) FROM results WHERE goal IN ({', '.join('?' * len(evidence))})"
    settled, rechecked = db.execute(query, [goal.id for goal in evidence]).fetchone()
    db.execute("INSERT OR REPLACE INTO proof_repeats VALUES (?, ?, ?)", (key(problem), search, rechecked / settled))
    return settled, rechecked / settled


def save_repeats(db: Db, search: str, share: float) -> bool:
    """Returns whether the store still has the proof that this search repeats."""
    return db.execute("UPDATE proof_repeats SET share = ? WHERE search = ?", (share, search)).rowcount > 0


def share_repeated(db: Db, problem: Problem) -> float | None:
    row = db.execute("SELECT share FROM proof_repeats WHERE problem = ?", (key(problem),)).fetchone()
    return float(row[0]) if row else None
