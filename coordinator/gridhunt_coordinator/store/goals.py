"""Goals, and the results of their finished jobs."""

import hashlib
import json
from dataclasses import dataclass

from pydantic import BaseModel
from pydantic_core import to_json

from gridhunt_coordinator.store import Db, faults
from gridhunt_plans.protocol import Json
from gridhunt_plans.registry import checker_for
from gridhunt_puzzles.referee import Problem

SWEEP_ROWS = 10_000
REDO = "redo/"  # begins the name of a goal that reruns a faulty worker's part of a closed one. No plan hears of it


class Disagreement(BaseModel):
    """A recheck that beat the bound that it was to confirm."""

    by: str
    scope: Json
    bound: str
    confirmed: bool  # by a replayed game, or by a third worker
    third_asked: bool = False


class Tally(BaseModel):
    """A goal's terms, and its finished jobs merged."""

    exact: bool
    independent_jobs: bool = False
    weight: float
    claim: str | None
    unfinished: int  # jobs
    share_done: float = 0
    best: list[int] | None = None
    best_score: str | None = None
    bound: str | None = None
    nodes: int = 0
    seconds: float = 0
    disagreements: dict[str, Disagreement] = {}  # by the worker that made the claim


@dataclass
class GoalRow:
    id: int
    name: str
    reuse_key: str | None
    solver: str
    args: Json
    tally: Tally


def _select(db: Db, clauses: str, *values: object) -> list[GoalRow]:
    rows = db.execute(f"SELECT id, name, reuse_key, solver, args, tally FROM goals {clauses}", values)
    return [
        GoalRow(number, name, reuse_key, solver, json.loads(args), Tally.model_validate_json(tally))
        for number, name, reuse_key, solver, args, tally in rows
    ]


def add(db: Db, search: str, name: str, reuse_key: str | None, solver: str, args: Json, tally: Tally) -> GoalRow:
    query = "INSERT INTO goals (search, name, closed, reuse_key, solver, args, tally) VALUES (?, ?, 0, ?, ?, ?, ?)"
    cursor = db.execute(query, (search, name, reuse_key, solver, json.dumps(args), tally.model_dump_json()))
    return GoalRow(cursor.lastrowid or 0, name, reuse_key, solver, args, tally)


def save(db: Db, goal: GoalRow) -> None:
    db.execute("UPDATE goals SET tally = ? WHERE id = ?", (goal.tally.model_dump_json(), goal.id))


def unheard(db: Db, search: str) -> list[GoalRow]:
    """The goals that the plan still takes for open."""
    return _select(db, "WHERE search = ? AND NOT closed ORDER BY id", search)


def of(db: Db, search: str) -> list[tuple[GoalRow, bool]]:
    """All a search's goals, and whether each has closed."""
    still_open = {goal.id for goal in unheard(db, search)}
    return [(goal, goal.id not in still_open) for goal in _select(db, "WHERE search = ? ORDER BY id", search)]


def closed(db: Db, search: str, name: str) -> GoalRow | None:
    return next(iter(_select(db, "WHERE search = ? AND name = ? AND closed", search, name)), None)


def close(db: Db, goal: GoalRow) -> None:
    """After the plan has heard of it. A goal that nothing can need again is deleted."""
    if goal.tally.exact or goal.reuse_key:
        db.execute("UPDATE goals SET closed = 1, tally = ? WHERE id = ?", (goal.tally.model_dump_json(), goal.id))
    else:
        delete(db, goal)


def delete(db: Db, goal: GoalRow) -> None:
    db.execute("DELETE FROM goals WHERE id = ?", (goal.id,))


def reuse_key(problem: Problem, solver: str, args: Json, exact: bool) -> str:
    version = checker_for(problem).version if problem.rules.players == 1 else problem.rules.name
    terms = (version, problem.board.spec, problem.board.neighbours, solver, args, exact)
    return hashlib.sha256(json.dumps(terms, sort_keys=True).encode()).hexdigest()


def reusable(db: Db, key: str) -> GoalRow | None:
    return next(iter(_select(db, "WHERE reuse_key = ? AND closed LIMIT 1", key)), None)


def has_reusable(db: Db, search: str) -> bool:
    return bool(_select(db, "WHERE search = ? AND reuse_key IS NOT NULL LIMIT 1", search))


def forget_reusable(db: Db, problem: Problem) -> None:
    """No search will reuse the goals that have closed on this problem's board."""
    for goal in _select(db, "WHERE reuse_key IS NOT NULL AND closed"):
        if goal.reuse_key == reuse_key(problem, goal.solver, goal.args, goal.tally.exact):
            _forget(db, "id = ?", goal.id)


def forget_reusable_of(db: Db, worker: str) -> None:
    _forget(db, "closed AND reuse_key IS NOT NULL AND id IN (SELECT goal FROM results WHERE worker = ?)", worker)


def _forget(db: Db, condition: str, value: object) -> None:
    db.execute(f"UPDATE goals SET reuse_key = NULL, name = iif(search IS NULL, '', name) WHERE {condition}", (value,))


def copy_results(db: Db, source: GoalRow, goal: GoalRow) -> None:
    query = "INSERT INTO results SELECT ?, scope, bound, nodes, data, worker FROM results WHERE goal = ? ORDER BY rowid"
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


def add_result(db: Db, goal: GoalRow, scope: Json, bound: str | None, nodes: int, data: Json, worker: str) -> None:
    row = (goal.id, to_json(scope).decode(), bound, nodes, None if data is None else json.dumps(data), worker)
    db.execute("INSERT INTO results VALUES (?, ?, ?, ?, ?, ?)", row)


def data(db: Db, goal: GoalRow) -> list[Json]:
    query = "SELECT data FROM results WHERE goal = ? AND data IS NOT NULL ORDER BY rowid"
    return [json.loads(row[0]) for row in db.execute(query, (goal.id,))]


def bounds(db: Db, goal: GoalRow) -> list[str | None]:
    return [row[0] for row in db.execute("SELECT DISTINCT bound FROM results WHERE goal = ?", (goal.id,))]


def worked_on_by(db: Db, search: str, worker: str) -> list[GoalRow]:
    """The search's goals of which this worker has settled a part."""
    settled = "SELECT 1 FROM results WHERE goal = goals.id AND worker = ? AND bound IS NOT NULL"
    return _select(db, f"WHERE search = ? AND EXISTS ({settled})", search, worker)


_SETTLED_BY = "goal = ? AND worker = ? AND bound IS NOT NULL"


def settled_by(db: Db, goal: GoalRow, worker: str) -> list[tuple[str, str]]:
    """Each scope, as JSON, and its bound."""
    return db.execute(f"SELECT scope, bound FROM results WHERE {_SETTLED_BY}", (goal.id, worker)).fetchall()


def delete_results(db: Db, goal: GoalRow, worker: str) -> None:
    db.execute(f"DELETE FROM results WHERE {_SETTLED_BY}", (goal.id, worker))


def disown_results(db: Db, goal: GoalRow, worker: str) -> None:
    db.execute(f"UPDATE results SET worker = NULL WHERE {_SETTLED_BY}", (goal.id, worker))


def loosen_results(db: Db, goal: GoalRow, worker: str, bound: str) -> None:
    db.execute(f"UPDATE results SET bound = ? WHERE {_SETTLED_BY}", (bound, goal.id, worker))


def worked_on_by_faulty(db: Db, search: str) -> bool:
    """Whether a faulty worker's part of the search's closed goals has yet to be redone."""
    if any(goal.name.startswith(REDO) for goal in unheard(db, search)):
        return True
    return any(worked_on_by(db, search, worker) for worker in faults.faulty_workers(db))
