"""From format 2 to format 3: searches, goals and jobs."""

import json
import sqlite3
import zlib
from contextlib import suppress
from typing import Any

from gridhunt_coordinator.schemas.views import now
from gridhunt_coordinator.store.migrations.memos import upgraded_progress
from gridhunt_coordinator.store.migrations.results import withdraw

Row = dict[str, Any]

_DAMAGE = (ValueError, TypeError, LookupError, AttributeError, zlib.error)  # such a row is left for `repair`
_STATEMENTS = (
    "ALTER TABLE searches ADD COLUMN ended_at TEXT",
    "ALTER TABLE results ADD COLUMN rechecked INTEGER NOT NULL DEFAULT 0",
    """CREATE TABLE proof_repeats (
           problem TEXT PRIMARY KEY REFERENCES proofs ON DELETE CASCADE, search TEXT NOT NULL, share REAL NOT NULL)""",
    """UPDATE goals SET tally = json_set(tally, '$.repeats', json('true'))
       WHERE name LIKE 'redo/%' AND json_valid(tally)""",
)
_RUNS_AGAIN = (
    "it was imported, so resuming it runs all its jobs again. If the work was your own, keep it: export it with "
    "--format progress, cancel it, and import --trust"
)


def upgrade(db: sqlite3.Connection) -> None:
    for statement in _STATEMENTS:
        db.execute(statement)
    _audit_imported_proofs(db)
    for number, ledger in db.execute("SELECT number, ledger FROM searches").fetchall():
        with suppress(*_DAMAGE):
            row = _upgraded(json.loads(ledger))
            values = (row["state"], row.get("ended_at"), json.dumps(row), number)
            db.execute("UPDATE searches SET state = ?, ended_at = ?, ledger = ? WHERE number = ?", values)


def _upgraded(row: Row) -> Row:
    request, warnings = row["request"], row.get("warnings", [])
    if boards := request.pop("open", None):
        options = {name: request[name] for name in ("method", "time", "warm_start", "memory", "priority")}
        row["campaign"] = {**boards, "open": True, "options": options}
    if row["state"] not in ("running", "paused"):
        row["ended_at"] = row["created_at"]
    if any("taken on trust" in warning for warning in warnings):
        row["bound"] = None
        if row["resumable"]:
            row |= {"imported": True, "state": "paused", "ended_at": None, "share": None, "warnings": [_RUNS_AGAIN]}
    return row


def _audit_imported_proofs(db: sqlite3.Connection) -> None:
    """Withdraws each proof that rests on jobs that never ran here, for a paused audit to adopt."""
    query = """SELECT proofs.rowid, key, puzzle, board, neighbours, bound, manifest
               FROM proofs JOIN problems ON key = problem
               WHERE key IN (SELECT problem FROM proof_workers WHERE worker LIKE 'import/%')"""
    for number, key, puzzle, board, neighbours, bound, packed in db.execute(query).fetchall():
        name = f"audit{number}"
        reason = f"it rests on imported jobs that have not run here. To check and restore it: gridhunt resume {name}"
        withdraw(db, key, board, bound, reason)
        with suppress(*_DAMAGE):
            manifest = zlib.decompress(packed).decode()
            request = {"puzzle": puzzle, "board": board, "neighbours": neighbours, "kind": "audit", "adopt": True}
            row: Row = {"id": name, "request": {**request, "seed": 0}, "created_at": now(), "state": "paused"}
            row["rules_version"] = int(key.partition(" version ")[2] or 1)
            db.execute("INSERT INTO searches (id, state, ledger) VALUES (?, 'paused', ?)", (name, json.dumps(row)))
            db.execute("INSERT INTO audited VALUES (?, ?)", (name, manifest))


def upgrade_progress(file: Row) -> Row:
    """A progress file of format version 1, as one of version 2. A damaged one is left for its reader to refuse."""
    with suppress(*_DAMAGE):
        if file["format_version"] == 1:
            file["search"]["request"].pop("open", None)
            goals = [goal | goal["tally"] | {"repeats": goal["name"].startswith("redo/")} for goal in file["goals"]]
            return upgraded_progress(file | {"format_version": 2, "goals": goals})
    return file
