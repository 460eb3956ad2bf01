"""Finds the rows that do not hold what gridhunt wrote, and removes them with whatever needs them."""

import json
import sqlite3
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from gridhunt_coordinator.schemas.views import Credit
from gridhunt_coordinator.store import Db, problems
from gridhunt_coordinator.store.goals import GoalRow
from gridhunt_coordinator.store.jobs import Recheck
from gridhunt_coordinator.store.searches import SearchRow
from gridhunt_plans.manifest import Manifest
from gridhunt_puzzles.digits import from_text
from gridhunt_puzzles.errors import PluginError
from gridhunt_puzzles.referee import Problem

_TYPES = {"TEXT": str, "INTEGER": int, "REAL": float, "BLOB": bytes}
_READERS: dict[str, Callable[[Any], object]] = {  # of the columns with these names, in any table
    **dict.fromkeys(("moves", "memo", "evidence", "args", "scope", "data"), json.loads),
    **dict.fromkeys(("score", "bound", "best"), from_text),
    "credit": Credit.model_validate_json,
    "recheck": Recheck.model_validate_json,
    "tally": GoalRow.model_validate_json,
}
_NEEDED_BY = {"results": "goals"} | dict.fromkeys(("plans", "audited", "goals", "jobs"), "searches")


class Damage(NamedTuple):
    table: str
    rowid: int
    subject: str  # the problem or the search that the row is about

    def __str__(self) -> str:
        return f"row {self.rowid} of its table {self.table}" + (f" ({self.subject:.60})" if self.subject else "")


def find(db: Db) -> list[Damage]:
    """Reads every row, and replays every game."""
    db.text_factory = lambda data: data.decode(errors="surrogateescape")
    try:
        tables = db.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
        found = [damage for (table,) in tables.fetchall() for damage in _damaged_rows(db, table)]
    finally:
        db.text_factory = str
    orphans = {(table, rowid) for table, rowid, *_ in db.execute("PRAGMA foreign_key_check")}
    return found + [Damage(*orphan, "") for orphan in sorted(orphans - {damage[:2] for damage in found})]


def remove(db: Db, found: list[Damage]) -> None:
    db.execute("PRAGMA foreign_keys = OFF")
    doomed = [row for damage in found for row in _with_dependants(db, damage.table, damage.rowid)]
    while doomed:
        for table, rowid in doomed:
            db.execute(f"DELETE FROM {table} WHERE rowid = ?", (rowid,))
        doomed = [(table, rowid) for table, rowid, *_ in db.execute("PRAGMA foreign_key_check")]
    db.commit()


def _with_dependants(db: Db, table: str, rowid: int) -> Iterator[tuple[str, int]]:
    """A goal that lacks a result, or a search that lacks a job, would claim work that was never done."""
    yield table, rowid
    if owner := _NEEDED_BY.get(table):
        name = f"SELECT {'goal' if owner == 'goals' else 'search'} FROM {table} WHERE rowid = ?"
        for (found,) in db.execute(f"SELECT rowid FROM {owner} WHERE id = ({name})", (rowid,)).fetchall():
            yield from _with_dependants(db, owner, found)


def _damaged_rows(db: Db, table: str) -> Iterator[Damage]:
    types = {name: _TYPES.get(kind, object) for _, name, kind, *_ in db.execute(f"PRAGMA table_info({table})")}
    for rowid, *values in db.execute(f"SELECT rowid, * FROM {table}"):
        row = dict(zip(types, values, strict=True))
        try:
            filled = {name: value for name, value in row.items() if value is not None}
            for name in filled.keys() & _READERS:
                _READERS[name](row[name])
            "".join(value for value in values if isinstance(value, str)).encode()  # raises if a text is not UTF-8
            sound = all(isinstance(row[name], types[name]) for name in filled) and _is_consistent(db, table, row)
        except PluginError:  # a fault of its code says nothing about the row
            sound = True
        except (ValueError, TypeError, LookupError, RecursionError, zlib.error):
            sound = False
        if not sound:
            names = (row.get(name) for name in ("problem", "key", "search", "id"))
            yield Damage(table, rowid, next((name for name in names if isinstance(name, str)), ""))


def _is_consistent(db: Db, table: str, row: dict[str, Any]) -> bool:
    """The rows of a puzzle whose plug-in is missing, or now has other rules, cannot be judged, and are left alone."""
    match table:
        case "problems":
            problem = problems.select(db, "problems WHERE key = ?", row["key"]).get(row["key"])
            if problem and not problem.rules.plugin:
                return bool(row["key"] == problems.key(problem))
            return bool(row["key"].startswith(f"{row['puzzle']} "))
        case "records" if problem := _problem(db, row["problem"]):
            return problem.replay(json.loads(row["moves"])).score == from_text(row["score"])
        case "proofs":
            return Manifest.read(zlib.decompress(row["manifest"])).bound == from_text(str(row["bound"]))
        case "faults":
            datetime.fromisoformat(row["found_at"])
        case "audited":
            Manifest.read(row["manifest"])
        case "searches":
            search = SearchRow.model_validate_json(row["ledger"])
            if search.has_its_rules:
                search.best_game, search.request.command  # noqa: B018 (the referee replays both)
            return (search.id, search.state) == (row["id"], row["state"])
    return True


def _problem(db: Db, key: str) -> Problem | None:
    with suppress(ValueError, TypeError, AttributeError, sqlite3.Error):  # its own row is reported
        problem = problems.select(db, "problems WHERE key = ?", key).get(key)
        return problem if problem and problems.key(problem) == key else None
    return None
