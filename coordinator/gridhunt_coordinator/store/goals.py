"""Goals, and the results of their finished jobs."""

import hashlib
import json
from typing import Annotated, Literal

from pydantic import BaseModel, Field
from pydantic.dataclasses import dataclass
from pydantic_core import to_json

from gridhunt_coordinator.store import Db, faults, rows
from gridhunt_plans.protocol import Json
from gridhunt_plans.registry import checker_for
from gridhunt_puzzles.digits import from_text, number_or_none, text_or_none
from gridhunt_puzzles.referee import Problem
from gridhunt_puzzles.scores import Score

SWEEP_ROWS = 10_000
_COLUMNS = ("id", "name", "closed", "reuse_key", "solver", "args")  # the other fields share the column `tally`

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


@dataclass
class FinishedJob:
    """With no bound it settled nothing, and is kept for its data or for the parts that it gave to others."""

    scope: Json
    bound: Score | None
    nodes: Count
    data: Json = None


def _select(db: Db, clauses: str, *values: object) -> list[GoalRow]:
    found = rows(db, f"SELECT * FROM goals {clauses}", *values)
    return [GoalRow(**json.loads(row["tally"]) | row | {"args": json.loads(row["args"])}) for row in found]


def _tally(goal: GoalRow) -> str:
    return goal.model_dump_json(exclude=set(_COLUMNS))


def insert(db: Db, search: str, goal: GoalRow) -> None:
    """Gives the goal its id."""
    values = (search, goal.name, goal.closed, goal.reuse_key, goal.solver, json.dumps(goal.args), _tally(goal))
    goal.id = db.execute("INSERT INTO goals VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", values).lastrowid or 0


def save(db: Db, goal: GoalRow) -> None:
    values = (goal.closed, goal.reuse_key, _tally(goal), goal.id)
    db.execute("UPDATE goals SET closed = ?, reuse_key = ?, tally = ? WHERE id = ?", values)


def unheard(db: Db, search: str) -> list[GoalRow]:
    """The goals that the plan still takes for open."""
    return _select(db, "WHERE search = ? AND NOT closed ORDER BY id", search)


def of(db: Db, search: str) -> list[GoalRow]:
    return _select(db, "WHERE search = ? ORDER BY id", search)


def close(db: Db, goal: GoalRow) -> None:
    """A goal that nothing can need again is deleted."""
    goal.closed = True
    (save if goal.exact or goal.reuse_key else delete)(db, goal)


def delete(db: Db, goal: GoalRow) -> None:
    db.execute("DELETE FROM goals WHERE id = ?", (goal.id,))


def reuse_key(problem: Problem, solver: str, args: Json, exact: bool) -> str:
    rules = problem.rules
    version = checker_for(problem).version if rules.has_records and not rules.digest else rules.name + rules.digest
    terms = (version, problem.board.spec, problem.board.neighbours, solver, args, exact)
    return hashlib.sha256(json.dumps(terms, sort_keys=True).encode()).hexdigest()


def reusable(db: Db, key: str) -> GoalRow | None:
    return next(iter(_select(db, "WHERE reuse_key = ? AND closed LIMIT 1", key)), None)


def has_reusable(db: Db, search: str) -> bool:
    return bool(_select(db, "WHERE search = ? AND reuse_key IS NOT NULL LIMIT 1", search))


def forget_reusable(db: Db, problem: Problem) -> None:
    """No search will reuse the goals that have closed on this problem's board."""
    for goal in _select(db, "WHERE reuse_key IS NOT NULL AND closed"):
        if goal.reuse_key == reuse_key(problem, goal.solver, goal.args, goal.exact):
            _forget(db, "id = ?", goal.id)


def forget_reusable_of(db: Db, worker: str) -> None:
    _forget(db, "closed AND reuse_key IS NOT NULL AND id IN (SELECT goal FROM results WHERE worker = ?)", worker)


def _forget(db: Db, condition: str, value: object) -> None:
    db.execute(f"UPDATE goals SET reuse_key = NULL, name = iif(search IS NULL, '', name) WHERE {condition}", (value,))


def copy_results(db: Db, source: GoalRow, goal: GoalRow) -> None:
    query = """INSERT INTO results SELECT ?, scope, bound, nodes, data, worker, rechecked FROM results WHERE goal = ?
               ORDER BY rowid"""
    db.execute(query, (goal.id, source.id))


def clear(db: Db, search: str) -> None:
    """Deletes a search's goals and jobs, but for one copy of each goal that can be reused."""
    db.execute(
        """UPDATE goals SET search = NULL WHERE search = ? AND closed AND reuse_key IS NOT NULL
           AND NOT EXISTS (
               SELECT 1 FROM goals AS kept WHERE kept.reuse_key = goals.reuse_key AND kept.search IS NULL)""",
        (search,),
    )
    db.execute("UPDATE goals SET search = NULL, name = '', reuse_key = NULL WHERE search = ?", (search,))
    sweep(db)


def sweep(db: Db) -> None:
    """Deletes some of what `clear` left nameless. A million rows at once would hold up every other search."""
    room = SWEEP_ROWS
    for (goal,) in db.execute("SELECT id FROM goals WHERE search IS NULL AND name = '' LIMIT ?", (room,)).fetchall():
        for table in ("jobs", "results"):
            query = f"DELETE FROM {table} WHERE rowid IN (SELECT rowid FROM {table} WHERE goal = ? LIMIT ?)"
            room -= db.execute(query, (goal, room)).rowcount
        if not room:
            return
        db.execute("DELETE FROM goals WHERE id = ?", (goal,))


def add_result(db: Db, goal: GoalRow, job: FinishedJob, worker: str) -> int:
    """Returns its number."""
    said = None if job.data is None else json.dumps(job.data)
    row = (goal.id, to_json(job.scope).decode(), text_or_none(job.bound), job.nodes, said, worker)
    return db.execute("INSERT INTO results VALUES (?, ?, ?, ?, ?, ?, 0)", row).lastrowid or 0


def mark_rechecked(db: Db, goal: GoalRow, result: int, scope: Json) -> None:
    """If this scope is the whole of that result's. The number finds it quickly, but may have passed to another."""
    query = "UPDATE results SET rechecked = 1 WHERE rowid = ? AND goal = ? AND scope = ?"
    db.execute(query, (result, goal.id, to_json(scope).decode()))


def results(db: Db, goal: GoalRow) -> list[FinishedJob]:
    found = db.execute("SELECT scope, bound, nodes, data FROM results WHERE goal = ? ORDER BY rowid", (goal.id,))
    return [FinishedJob(json.loads(row[0]), row[1], row[2], row[3] and json.loads(row[3])) for row in found]


def data(db: Db, goal: GoalRow) -> list[Json]:
    query = "SELECT data FROM results WHERE goal = ? AND data IS NOT NULL ORDER BY rowid"
    return [json.loads(row[0]) for row in db.execute(query, (goal.id,))]


def worked_on_by(db: Db, search: str, worker: str) -> list[GoalRow]:
    """The search's exact goals that rest on this worker."""
    worked = "SELECT 1 FROM results WHERE goal = goals.id AND worker = ?"
    return [goal for goal in _select(db, f"WHERE search = ? AND EXISTS ({worked})", search, worker) if goal.exact]


def results_of(db: Db, goal: GoalRow, worker: str) -> list[tuple[int, Json, int | None]]:
    """The number, scope and bound of each of this worker's results."""
    found = db.execute("SELECT rowid, scope, bound FROM results WHERE goal = ? AND worker = ?", (goal.id, worker))
    return [(number, json.loads(scope), number_or_none(bound)) for number, scope, bound in found]


def delete_results(db: Db, goal: GoalRow, worker: str) -> list[int]:
    """Returns the bounds of those that are left."""
    db.execute("DELETE FROM results WHERE goal = ? AND worker = ?", (goal.id, worker))
    left = db.execute("SELECT DISTINCT bound FROM results WHERE goal = ? AND bound IS NOT NULL", (goal.id,))
    return [from_text(bound) for (bound,) in left]


def amend_results(db: Db, goal: GoalRow, worker: str, column: Literal["worker", "bound"], value: str | None) -> None:
    query = f"UPDATE results SET {column} = ? WHERE goal = ? AND worker = ? AND bound IS NOT NULL"
    db.execute(query, (value, goal.id, worker))


def worked_on_by_faulty(db: Db, search: str) -> bool:
    """Whether a faulty worker's part of the search's goals has yet to be redone."""
    if any(goal.repeats for goal in unheard(db, search)):
        return True
    return any(worked_on_by(db, search, worker) for worker in faults.faulty_workers(db))
