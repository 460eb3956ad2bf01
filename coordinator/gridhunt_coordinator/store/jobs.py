"""Unfinished jobs, and their leases."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Annotated

from pydantic import BaseModel, Field

from gridhunt_coordinator.schemas.views import TroubledJob
from gridhunt_coordinator.store import Db, regions, rows
from gridhunt_coordinator.store.goals import Count, GoalRow
from gridhunt_plans.protocol import Json, Part, as_json
from gridhunt_puzzles.digits import text_or_none
from gridhunt_puzzles.scores import Score

RECHECKS = "rechecks"  # their label on the map


class Recheck(BaseModel, defer_build=True):
    """Marks a job that searches again what another has settled."""

    workers: Annotated[list[str], Field(min_length=1)]  # who has searched it already; the first made the claim
    claim: Score
    seconds: float | None = None  # that the first says it took
    result: Count | None = None  # the number of the row that it checks


class JobRow(BaseModel, defer_build=True):
    """A progress file has the first five fields."""

    scope: Json
    depth: Count  # of hand-backs; the deepest run first, which keeps few waiting
    share: Annotated[float, Field(ge=0, le=1e100)]  # of its goal
    label: Annotated[str, Field(max_length=20_000)]
    recheck: Recheck | None = None
    id: int = Field(default=0, exclude=True)
    goal: int = Field(default=0, exclude=True)
    attempts: int = Field(default=0, exclude=True)
    token: str | None = Field(default=None, exclude=True)
    worker: str | None = Field(default=None, exclude=True)


def _select(db: Db, clauses: str, *values: object) -> list[JobRow]:
    return [
        JobRow(**row | {"scope": json.loads(row["scope"]), "recheck": json.loads(row["recheck"] or "null")})
        for row in rows(db, f"SELECT * FROM jobs {clauses}", *values)
    ]


def add(db: Db, search: str, goal: int, depth: int, parts: Sequence[Part], recheck: Recheck | None = None) -> None:
    mark = recheck and recheck.model_dump_json()
    db.executemany(
        "INSERT INTO jobs (search, goal, depth, scope, share, label, recheck) VALUES (?, ?, ?, ?, ?, ?, ?)",
        ((search, goal, depth, json.dumps(as_json(part.scope)), part.share, part.label, mark) for part in parts),
    )
    for label, count in Counter(part.label for part in parts).items():
        regions.count(db, search, label, opened=count)


def add_repeats(db: Db, search: str, goal: int, closed: GoalRow, worker: str | None) -> int:
    """Rechecks of this worker's jobs in a closed goal, or else of those that have had none. Returns how many."""
    query = """INSERT INTO jobs (search, goal, depth, scope, share, label, recheck)
               SELECT ?1, ?2, 0, scope, 1, ?3, json_object('workers', json_array(coalesce(worker, '')), 'claim', ?4)
               FROM results WHERE goal = ?5 AND bound IS NOT NULL AND iif(?6 IS NULL, NOT rechecked, worker = ?6)"""
    count = db.execute(query, (search, goal, RECHECKS, text_or_none(closed.bound), closed.id, worker)).rowcount
    regions.count(db, search, RECHECKS, opened=count)
    return count


def first_of_newest(db: Db, count: int) -> JobRow:
    """The first of the jobs that were just added together."""
    return _select(db, "ORDER BY id DESC LIMIT 1 OFFSET ?", count - 1)[0]


def waiting(db: Db, search: str, limit: int) -> list[JobRow]:
    clauses = "WHERE search = ? AND token IS NULL AND NOT set_aside ORDER BY goal, depth DESC, id LIMIT ?"
    return _select(db, clauses, search, limit)


def of(db: Db, goal: int) -> list[JobRow]:
    return _select(db, "WHERE goal = ? ORDER BY id", goal)


def leased(db: Db, search: str) -> list[JobRow]:
    return _select(db, "WHERE search = ? AND token IS NOT NULL", search)


def save_lease(db: Db, job: JobRow) -> None:
    db.execute("UPDATE jobs SET token = ?, worker = ? WHERE id = ?", (job.token, job.worker, job.id))


def record_failure(db: Db, job: JobRow, error: str, *, set_aside: bool) -> None:
    query = "UPDATE jobs SET attempts = ?, error = ?, set_aside = ? WHERE id = ?"
    db.execute(query, (job.attempts, error, set_aside, job.id))


def retry_failed(db: Db, search: str) -> None:
    """Gives the jobs that were set aside their attempts back."""
    db.execute("UPDATE jobs SET attempts = 0, set_aside = 0 WHERE search = ? AND error IS NOT NULL", (search,))


def delete(db: Db, job: JobRow) -> None:
    db.execute("DELETE FROM jobs WHERE id = ?", (job.id,))


def count_by_label(db: Db, goal: int) -> list[tuple[str, int, int]]:
    """For each label among a goal's jobs: how many there are, and how many of them are set aside."""
    query = "SELECT label, count(*), sum(set_aside) FROM jobs WHERE goal = ? GROUP BY label"
    return db.execute(query, (goal,)).fetchall()


def troubled(db: Db, search: str) -> list[TroubledJob]:
    query = "SELECT * FROM jobs WHERE search = ? AND error IS NOT NULL ORDER BY set_aside DESC, id LIMIT 100"
    return [TroubledJob(**row) for row in rows(db, query, search)]
