"""One unfinished proof as a file: its plan's memo, its goals, and their finished and waiting jobs."""

import json
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from gridhunt_coordinator.store import Db, goals, jobs, searches
from gridhunt_coordinator.store.goals import Tally
from gridhunt_coordinator.store.jobs import Recheck
from gridhunt_coordinator.store.regions import RegionMap
from gridhunt_coordinator.store.searches import SearchRow
from gridhunt_plans.protocol import Json, Part
from gridhunt_puzzles.errors import InputError
from gridhunt_worker.messages import Score

FORMAT = "gridhunt-progress"

Count = Annotated[int, Field(ge=0, lt=2**53)]


class WaitingJob(BaseModel):
    scope: Json
    depth: Count
    share: Annotated[float, Field(ge=0, le=1e100)]
    label: Annotated[str, Field(max_length=20_000)]
    recheck: Recheck | None = None


class FinishedJob(BaseModel):
    scope: Json
    bound: Score | None
    nodes: Count
    data: Json = None


class GoalProgress(BaseModel):
    name: str
    closed: bool
    solver: str
    args: Json
    tally: Tally
    waiting: list[WaitingJob]
    finished: list[FinishedJob]


class Progress(BaseModel):
    format: Literal["gridhunt-progress"] = "gridhunt-progress"
    format_version: Literal[1] = 1
    search: SearchRow
    memo: Json
    evidence: list[str]
    goals: list[GoalProgress]


def read_progress(db: Db, search: str) -> Progress:
    """Running jobs count as waiting."""
    row = searches.get(db, search)
    if not (row.resumable and row.request.policy.stores_proof):
        raise InputError(f"search {row.id} is not an unfinished proof")
    memo, evidence = searches.load_plan(db, search)
    return Progress(search=row, memo=memo, evidence=evidence, goals=[_goal(db, *each) for each in goals.of(db, search)])


def _goal(db: Db, goal: goals.GoalRow, closed: bool) -> GoalProgress:
    waiting = [
        WaitingJob(scope=json.loads(job.scope), depth=job.depth, share=job.share, label=job.label, recheck=job.recheck)
        for job in jobs.of(db, goal.id)
    ]
    rows = db.execute("SELECT scope, bound, nodes, data FROM results WHERE goal = ? ORDER BY rowid", (goal.id,))
    finished = [
        FinishedJob(scope=json.loads(scope), bound=bound, nodes=nodes, data=data and json.loads(data))
        for scope, bound, nodes, data in rows
    ]
    terms = {"name": goal.name, "solver": goal.solver, "args": goal.args, "tally": goal.tally}
    return GoalProgress.model_validate({**terms, "closed": closed, "waiting": waiting, "finished": finished})


def add(db: Db, row: SearchRow, progress: Progress) -> None:
    """Stores it as the search `row`. No other search reuses its goals, since they were not searched here."""
    row.jobs_open = sum(len(goal.waiting) for goal in progress.goals)
    searches.add(db, row, None)
    searches.save_plan(db, row.id, progress.memo, progress.evidence)
    regions = RegionMap(db, row.id)
    for given in progress.goals:
        goal = goals.add(db, row.id, given.name, None, given.solver, given.args, given.tally)
        for job in given.waiting:
            jobs.add(
                db, row.id, goal.id, job.depth, [Part(job.scope, job.share, regions.place(job.label))], job.recheck
            )
        for done in given.finished:
            goals.add_result(db, goal, done.scope, done.bound, done.nodes, done.data, f"import/{row.id}")
        if given.closed:
            goals.close(db, goal)
    regions.save()
