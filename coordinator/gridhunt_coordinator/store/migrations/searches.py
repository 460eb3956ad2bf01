"""From format 2 to format 3: searches, their plans' memos and their jobs, in a store or in a progress file."""

import json
import sqlite3
from contextlib import suppress
from typing import Any

Row = dict[str, Any]

_DAMAGE = (ValueError, TypeError, LookupError, AttributeError)  # such a row is left for `repair`
_MAXIMISING, _MINIMISING = ("sums", "sums-two-seeds", "sums-one-seed"), ("sums-min", "sums-min-connected")
_BEAM = "sums.beam"
_WRAPPERS = ("exact", "proof")  # the keys under which a warm start and a list of all optima keep their proof's memo
_RENAMED = {"rungs": "searches", "rung_nodes": "search_nodes", "backing": "evidence", "footing": "trend"}
_RUNS_AGAIN = (
    "it was imported, so resuming it runs all its jobs again. If the work was your own, keep it: export it with "
    "--format progress, cancel it, and import --trust"
)


def upgrade(db: sqlite3.Connection) -> None:
    query = "SELECT id, ledger, memo FROM searches LEFT JOIN plans ON id = search"
    for search, ledger, memo in db.execute(query).fetchall():
        with suppress(*_DAMAGE):
            row = _upgraded_search(json.loads(ledger))
            values = (row["state"], row.get("ended_at"), json.dumps(row), search)
            db.execute("UPDATE searches SET state = ?, ended_at = ?, ledger = ? WHERE id = ?", values)
            solver = _upgraded_solver(row["request"], _BEAM)
            db.execute("UPDATE goals SET solver = ? WHERE search = ? AND solver = ?", (solver, search, _BEAM))
            upgraded = json.dumps(_upgraded_memo(row["request"], json.loads(memo or "null")))
            db.execute("UPDATE plans SET memo = ? WHERE search = ?", (upgraded, search))
    for job, scope in db.execute("SELECT id, scope FROM jobs WHERE scope LIKE '%fan%'").fetchall():
        with suppress(*_DAMAGE):
            db.execute("UPDATE jobs SET scope = ? WHERE id = ?", (json.dumps(_upgraded_scope(json.loads(scope))), job))


def upgrade_progress(file: Row) -> Row:
    """A progress file of format version 1, as one of version 2. A damaged one is left for its reader to refuse."""
    with suppress(*_DAMAGE):
        if file["format_version"] == 1:
            request, goals = file["search"]["request"], []
            request.pop("open", None)
            for goal in file["goals"]:
                waiting = [job | {"scope": _upgraded_scope(job["scope"])} for job in goal["waiting"]]
                solver, repeats = _upgraded_solver(request, goal["solver"]), goal["name"].startswith("redo/")
                goals.append(goal | goal["tally"] | {"solver": solver, "repeats": repeats, "waiting": waiting})
            return file | {"format_version": 2, "memo": _upgraded_memo(request, file["memo"]), "goals": goals}
    return file


def _upgraded_search(row: Row) -> Row:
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


def _upgraded_solver(request: Row, solver: str) -> str:
    """The minimising forms had a beam."""
    return "sums.anneal" if solver == _BEAM and request["puzzle"] in _MINIMISING else solver


def _upgraded_scope(scope: Any) -> Any:
    """A job of the Sums search could say into how many parts it was to fan out."""
    return scope["cuts"] if isinstance(scope, dict) and "fan" in scope else scope


def _upgraded_memo(request: Row, memo: Any) -> Any:
    if request["kind"] not in ("prove", "estimate") or not isinstance(memo, dict):
        return memo
    if wrapper := next((key for key in _WRAPPERS if key in memo), None):
        return memo | {wrapper: _upgraded_memo(request, memo[wrapper])}
    if request["puzzle"] in _MINIMISING and "rounds" in memo:  # it had only the depth-first search
        return {"bound": memo["bound"], "evidence": [f"round-{memo['rounds']}"] * bool(memo["rounds"]), "tree": memo}
    if request["puzzle"] not in _MAXIMISING:
        return memo
    if any(work.get("claimed", True) is None for work in memo.get("works") or memo.get("tables", ()) if "name" in work):
        return None  # its first goal, a survey, had not closed
    if "works" in memo:
        return memo | {"works": list(map(_upgraded_table, memo["works"]))}
    if "rungs" in memo:
        tables = list(map(_upgraded_table, memo["tables"]))
        return _renamed(memo) | {"tables": tables, "threshold": memo["threshold"] or "0"}
    return None if "tables" in memo else memo  # an estimate from drafts that one job made begins again


def _upgraded_table(work: Row) -> Row:
    """Where the trend behind its open goal is not known, that goal is given up and another is asked."""
    if "budget" not in work or work.get("footing"):
        return _renamed(work)
    return _renamed(work) | {"trend": {}, "asked": work["asked"] + bool(work["budget"])}


def _renamed(row: Row) -> Row:
    return {_RENAMED.get(key, key): value for key, value in row.items()}
