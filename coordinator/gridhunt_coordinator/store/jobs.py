"""Unfinished jobs, and their leases."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from pydantic import BaseModel

from gridhunt_coordinator.schemas.views import TroubledJob
from gridhunt_coordinator.store import Db
from gridhunt_plans.protocol import Part, as_json


class Recheck(BaseModel):
    """Marks a job that searches again what another has settled."""

    workers: list[str]  # who has searched it already; the first made the claim
    claim: str
    seconds: float | None = None  # that the first says it took


@dataclass
class JobRow:
    id: int
    goal: int
    depth: int  # of hand-backs; the deepest run first, which keeps few waiting
    scope: str  # as JSON
    share: float  # of its goal
    label: str
    attempts: int
    token: str | None
    worker: str | None
    recheck: Recheck | None


def _select(db: Db, clauses: str, *values: object) -> list[JobRow]:
    query = f"SELECT id, goal, depth, scope, share, label, attempts, token, worker, recheck FROM jobs {clauses}"
    return [JobRow(*row[:-1], row[-1] and Recheck.model_validate_json(row[-1])) for row in db.execute(query, values)]  # type: ignore[call-arg]


def add(db: Db, search: str, goal: int, depth: int, parts: Iterable[Part], recheck: Recheck | None = None) -> None:
    mark = recheck and recheck.model_dump_json()
    db.executemany(
        "INSERT INTO jobs (search, goal, depth, scope, share, label, recheck) VALUES (?, ?, ?, ?, ?, ?, ?)",
        ((search, goal, depth, json.dumps(as_json(part.scope)), part.share, part.label, mark) for part in parts),
    )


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
    return db.execute(
        "SELECT label, count(*), sum(set_aside) FROM jobs WHERE goal = ? GROUP BY label", (goal,)
    ).fetchall()


def troubled(db: Db, search: str, limit: int = 100) -> list[TroubledJob]:
    query = """SELECT id, label, attempts, set_aside, error FROM jobs WHERE search = ? AND error IS NOT NULL
               ORDER BY set_aside DESC, id LIMIT ?"""
    return [
        TroubledJob(id=number, label=label, attempts=attempts, set_aside=set_aside, error=error)
        for number, label, attempts, set_aside, error in db.execute(query, (search, limit))
    ]
