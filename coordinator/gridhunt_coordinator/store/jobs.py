"""Unfinished jobs, and their leases."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import BaseModel, Field
from pydantic_core import from_json

from gridhunt_coordinator.store import Db, charts
from gridhunt_coordinator.store.goals import Count
from gridhunt_plans.protocol import Json, Part, as_json
from gridhunt_puzzles.scores import Score

RECHECKS = "rechecks"  # their label on the map


class Recheck(BaseModel, defer_build=True):
    """Marks a job that searches again what another has settled."""

    workers: Annotated[list[str], Field(min_length=1)]  # who has searched it already; the first made the claim
    claim: Score
    seconds: float | None = None  # that the first says it took
    result: Count | None = None  # the number of the row that it checks


@dataclass
class JobRow:
    """A progress file has the first five fields."""

    scope: Json
    depth: Count  # of hand-backs; the deepest run first, which keeps few waiting
    share: Annotated[float, Field(ge=0, le=1e100)]  # of its goal
    label: Annotated[str, Field(max_length=20_000)]
    recheck: Recheck | None = None
    id: Annotated[int, Field(exclude=True)] = 0
    goal: Annotated[int, Field(exclude=True)] = 0
    attempts: Annotated[int, Field(exclude=True)] = 0
    token: Annotated[str | None, Field(exclude=True)] = None
    worker: Annotated[str | None, Field(exclude=True)] = None


def select(db: Db, clauses: str, *values: object) -> list[JobRow]:
    query = f"SELECT scope, depth, share, label, recheck, id, goal, attempts, token, worker FROM jobs {clauses}"
    return [
        JobRow(from_json(scope), depth, share, label, recheck and Recheck.model_validate_json(recheck), *rest)
        for scope, depth, share, label, recheck, *rest in db.execute(query, values)
    ]


def add(db: Db, search: str, goal: int, depth: int, parts: Sequence[Part], recheck: Recheck | None = None) -> None:
    mark = recheck and recheck.model_dump_json()
    db.executemany(
        "INSERT INTO jobs (search, goal, depth, scope, share, label, recheck) VALUES (?, ?, ?, ?, ?, ?, ?)",
        ((search, goal, depth, json.dumps(as_json(part.scope)), part.share, part.label, mark) for part in parts),
    )
    for label, count in Counter(part.label for part in parts).items():
        charts.count_jobs(db, search, label, opened=count)


def waiting(db: Db, search: str, limit: int) -> list[JobRow]:
    clauses = "WHERE search = ? AND token IS NULL AND NOT set_aside ORDER BY goal, depth DESC, id LIMIT ?"
    return select(db, clauses, search, limit)


def leased(db: Db, search: str) -> list[JobRow]:
    return select(db, "WHERE search = ? AND token IS NOT NULL", search)


def save_lease(db: Db, job: JobRow) -> None:
    db.execute("UPDATE jobs SET token = ?, worker = ? WHERE id = ?", (job.token, job.worker, job.id))


def retry_failed(db: Db, search: str) -> None:
    """Gives the jobs that were set aside their attempts back."""
    db.execute("UPDATE jobs SET attempts = 0, set_aside = 0 WHERE search = ? AND error IS NOT NULL", (search,))
