"""One unfinished proof as a file: its plan's memo, its goals, and their finished and waiting jobs."""

import json
from typing import Literal

from pydantic import BaseModel

from gridhunt_coordinator.store import Db, goals, jobs, searches
from gridhunt_coordinator.store.goals import FinishedJob, GoalRow
from gridhunt_plans.protocol import Json, Part
from gridhunt_puzzles.digits import number_or_none
from gridhunt_puzzles.errors import InputError

FORMAT = "gridhunt-progress"


class GoalWithJobs(GoalRow):
    waiting: list[jobs.JobRow]
    finished: list[FinishedJob]


class Progress(BaseModel):
    format: Literal["gridhunt-progress"] = "gridhunt-progress"
    format_version: Literal[2] = 2
    search: searches.SearchRow
    memo: Json
    evidence: list[str]
    goals: list[GoalWithJobs]


def read_progress(db: Db, search: str) -> Progress:
    """Running jobs count as waiting."""
    row = searches.get(db, search)
    if not (row.resumable and row.request.policy.stores_proof):
        raise InputError(f"search {row.id} is not an unfinished proof")
    memo, evidence = searches.load_plan(db, search)
    return Progress(search=row, memo=memo, evidence=evidence, goals=[_whole(db, goal) for goal in goals.of(db, search)])


def _whole(db: Db, goal: GoalRow) -> GoalWithJobs:
    found = db.execute("SELECT scope, bound, nodes, data FROM results WHERE goal = ? ORDER BY rowid", (goal.id,))
    finished = [FinishedJob(json.loads(r[0]), number_or_none(r[1]), r[2], r[3] and json.loads(r[3])) for r in found]
    return GoalWithJobs(**dict(goal), waiting=jobs.select(db, "WHERE goal = ? ORDER BY id", goal.id), finished=finished)


def add(db: Db, row: searches.SearchRow, progress: Progress) -> None:
    """Stores it as the search `row`. No other search reuses its goals, since they were not searched here."""
    row.jobs_open = sum(len(goal.waiting) for goal in progress.goals)
    searches.add(db, row)
    searches.save_plan(db, row.id, progress.memo, progress.evidence)
    for given in progress.goals:
        goals.insert(db, row.id, goal := GoalRow.model_validate({**dict(given), "reuse_key": None}))
        for job in given.waiting:
            jobs.add(db, row.id, goal.id, job.depth, [Part(job.scope, job.share, job.label)], job.recheck)
        for done in given.finished:
            goals.add_result(db, goal, done, f"import/{row.id}")
