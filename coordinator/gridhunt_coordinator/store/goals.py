"""Goals, and the results of their finished jobs."""

import hashlib
import json
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, Field
from pydantic_core import to_json

from gridhunt_coordinator.store import Db, faults, rows
from gridhunt_plans.protocol import Json
from gridhunt_plans.registry import checker_for
from gridhunt_puzzles.digits import number_or_none, text_or_none
from gridhunt_puzzles.referee import Problem
from gridhunt_puzzles.scores import Score

Count = Annotated[int, Field(ge=0, lt=2**53)]


class Disagreement(BaseModel, defer_build=True):
    """A recheck that beat the bound that it was to confirm."""

    by: str
    scope: Json
    bound: Score
    confirmed: bool  # by a replayed game or a third worker, or because the first is known to be faulty
    third_asked: bool = False


class GoalRow(BaseModel, defer_build=True):
    """A plan's `Goal`, with its finished jobs merged."""

    id: int = Field(default=0, exclude=True)
    name: str = ""
    closed: bool = False  # the plan has heard of its end
    reuse_key: str | None = Field(default=None, exclude=True)
    solver: str = ""
    args: Json = None
    exact: bool = False
    independent_jobs: bool = False
    repeats: bool = False  # it rechecks the jobs of a closed goal, and no plan hears of it
    weight: float = 0
    claim: Score | None = None
    unfinished: int = 0  # jobs
    share_done: float = 0
    best: list[int] | None = None
    best_score: Score | None = None
    bound: Score | None = None
    nodes: int = 0
    seconds: float = 0
    disagreements: dict[str, Disagreement] = {}  # by the worker that made the claim

    @property
    def tally(self) -> str:
        """The column that holds the fields which have none of their own."""
        return self.model_dump_json(exclude={"name", "closed", "solver", "args"})


@dataclass
class FinishedJob:
    """With no bound it settled nothing, and is kept for its data or for the parts that it gave to others."""

    scope: Json
    bound: Score | None
    nodes: Count
    data: Json = None


def select(db: Db, clauses: str, *values: object) -> list[GoalRow]:
    found = rows(db, f"SELECT * FROM goals {clauses}", *values)
    return [GoalRow(**json.loads(row["tally"]) | row | {"args": json.loads(row["args"])}) for row in found]


def insert(db: Db, search: str, goal: GoalRow) -> None:
    """Gives the goal its id."""
    values = (search, goal.name, goal.closed, goal.reuse_key, goal.solver, json.dumps(goal.args), goal.tally)
    goal.id = db.execute("INSERT INTO goals VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", values).lastrowid or 0


def of(db: Db, search: str) -> list[GoalRow]:
    return select(db, "WHERE search = ? ORDER BY id", search)


def reuse_key(problem: Problem, solver: str, args: Json, exact: bool) -> str:
    rules = problem.rules
    version = checker_for(problem).version if rules.has_records and not rules.digest else rules.name + rules.digest
    terms = (version, problem.board.spec, problem.board.neighbours, solver, args, exact)
    return hashlib.sha256(json.dumps(terms, sort_keys=True).encode()).hexdigest()


def forget_reusable(db: Db, problem: Problem) -> None:
    """No search will reuse the goals that have closed on this problem's board."""
    for goal in select(db, "WHERE reuse_key IS NOT NULL AND closed"):
        if goal.reuse_key == reuse_key(problem, goal.solver, goal.args, goal.exact):
            db.execute("UPDATE goals SET reuse_key = NULL WHERE id = ?", (goal.id,))


def forget_reusable_of(db: Db, worker: str) -> None:
    query = "UPDATE goals SET reuse_key = NULL WHERE closed AND id IN (SELECT goal FROM results WHERE worker = ?)"
    db.execute(query, (worker,))


def clear(db: Db, search: str) -> None:
    """Deletes a search's goals and jobs, but for one copy of each goal that can be reused, and any that now cannot."""
    query = """UPDATE goals SET search = NULL WHERE search = ? AND closed AND reuse_key IS NOT NULL AND NOT EXISTS (
               SELECT 1 FROM goals AS kept WHERE kept.reuse_key = goals.reuse_key AND kept.search IS NULL)"""
    db.execute(query, (search,))
    db.execute("DELETE FROM goals WHERE search = ? OR (search IS NULL AND reuse_key IS NULL)", (search,))


def add_result(db: Db, goal: GoalRow, job: FinishedJob, worker: str) -> int:
    """Returns its number."""
    said = None if job.data is None else json.dumps(job.data)
    row = (goal.id, to_json(job.scope).decode(), text_or_none(job.bound), job.nodes, said, worker)
    return db.execute("INSERT INTO results VALUES (?, ?, ?, ?, ?, ?, 0)", row).lastrowid or 0


def mark_rechecked(db: Db, goal: GoalRow, result: int, scope: Json) -> None:
    """If this scope is the whole of that result's. The number finds it quickly, but may have passed to another."""
    query = "UPDATE results SET rechecked = 1 WHERE rowid = ? AND goal = ? AND scope = ?"
    db.execute(query, (result, goal.id, to_json(scope).decode()))


def worked_on_by(db: Db, search: str, worker: str) -> list[GoalRow]:
    """The search's exact goals that rest on this worker."""
    worked = "SELECT 1 FROM results WHERE goal = goals.id AND worker = ?"
    return [goal for goal in select(db, f"WHERE search = ? AND EXISTS ({worked})", search, worker) if goal.exact]


def results_of(db: Db, goal: GoalRow, worker: str) -> list[tuple[int, Json, int | None]]:
    """The number, scope and bound of each of this worker's results."""
    found = db.execute("SELECT rowid, scope, bound FROM results WHERE goal = ? AND worker = ?", (goal.id, worker))
    return [(number, json.loads(scope), number_or_none(bound)) for number, scope, bound in found]


def amend_results(db: Db, goal: GoalRow, worker: str, column: Literal["worker", "bound"], value: str | None) -> None:
    query = f"UPDATE results SET {column} = ? WHERE goal = ? AND worker = ? AND bound IS NOT NULL"
    db.execute(query, (value, goal.id, worker))


def worked_on_by_faulty(db: Db, search: str) -> bool:
    """Whether a faulty worker's part of the search's goals has yet to be redone."""
    is_repeating = any(goal.repeats and not goal.closed for goal in of(db, search))
    return is_repeating or any(worked_on_by(db, search, worker) for worker in faults.faulty_workers(db))
