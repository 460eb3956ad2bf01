"""Goals, and the results of their finished jobs."""

import json
from dataclasses import dataclass

from pydantic import BaseModel
from pydantic_core import to_json

from gridhunt_coordinator.store.connection import Db
from gridhunt_plans.protocol import Json

SWEEP_ROWS = 10_000


class Tally(BaseModel):
    """A goal's terms, and its finished jobs merged."""

    exact: bool
    weight: float
    claim: str | None
    unfinished: int  # jobs
    share_done: float = 0
    best: list[int] | None = None
    best_score: str | None = None
    bound: str | None = None
    nodes: int = 0
    seconds: float = 0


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


def reusable(db: Db, reuse_key: str) -> GoalRow | None:
    return next(iter(_select(db, "WHERE reuse_key = ? AND closed LIMIT 1", reuse_key)), None)


def copy_results(db: Db, source: GoalRow, goal: GoalRow) -> None:
    query = "INSERT INTO results SELECT ?, scope, bound, nodes, data FROM results WHERE goal = ? ORDER BY rowid"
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


def add_result(db: Db, goal: GoalRow, scope: Json, bound: str | None, nodes: int, data: Json) -> None:
    row = (goal.id, to_json(scope).decode(), bound, nodes, None if data is None else json.dumps(data))
    db.execute("INSERT INTO results VALUES (?, ?, ?, ?, ?)", row)


def data(db: Db, goal: GoalRow) -> list[Json]:
    query = "SELECT data FROM results WHERE goal = ? AND data IS NOT NULL ORDER BY rowid"
    return [json.loads(row[0]) for row in db.execute(query, (goal.id,))]
