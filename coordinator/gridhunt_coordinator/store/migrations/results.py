"""From format 2 to format 3: problems, records and proofs. A damaged row is left for `repair`."""

import json
import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from gridhunt_coordinator.schemas.views import now
from gridhunt_coordinator.store import Db, problems, records
from gridhunt_plans.protocol import FlawedProof
from gridhunt_plans.registry import with_sisters
from gridhunt_puzzles.boards import parse_board
from gridhunt_puzzles.digits import from_text
from gridhunt_puzzles.orientations import turned
from gridhunt_puzzles.puzzles import is_built_in, rules_of
from gridhunt_puzzles.referee import Problem

_IN_GROUP = "problem IN (SELECT value FROM json_each(?))"
_DAMAGE = (ValueError, TypeError, AttributeError, LookupError, zlib.error, sqlite3.OperationalError)


def withdraw_unearned_proofs(db: Db) -> None:
    """Format 2 took some bounds on trust. Each is left to a paused audit of every job, which adopts it if it holds."""
    imported = db.execute(
        """SELECT json_extract(ledger, '$.request.puzzle'), json_extract(ledger, '$.bound') FROM searches
           WHERE json_valid(ledger) AND json_extract(ledger, '$.warnings') LIKE '%taken on trust%'"""
    ).fetchall()  # even the jobs that ran here began from what the file said
    query = """SELECT proofs.rowid, key, puzzle, board, neighbours, bound, manifest,
                   (SELECT max(worker LIKE 'import/%') FROM proof_workers WHERE problem = key)
               FROM proofs JOIN problems ON key = problem"""
    for number, key, puzzle, board, neighbours, bound, packed, has_imports in db.execute(query).fetchall():
        with suppress(*_DAMAGE):
            was_imported_whole = has_imports is None  # since it has no workers
            is_known, went_on_from_import = is_built_in(puzzle), (puzzle, bound) in imported
            if not (has_imports or (is_known and (went_on_from_import or (was_imported_whole and _fails(packed))))):
                continue
            name, advice = f"audit{number}", "To check and restore it: gridhunt resume"
            _withdraw(db, key, board, bound, f"it rests on imported jobs that have not run here. {advice} {name}")
            manifest = zlib.decompress(packed).decode()
            request = {"puzzle": puzzle, "board": board, "neighbours": neighbours, "kind": "audit", "adopt": True}
            row = {"id": name, "request": {**request, "seed": 0}, "created_at": now(), "state": "paused"}
            ledger = json.dumps({**row, "rules_version": int(key.partition(" version ")[2] or 1)})
            db.execute("INSERT INTO searches (id, state, ledger) VALUES (?, 'paused', ?)", (name, ledger))
            db.execute("INSERT INTO audited VALUES (?, ?)", (name, manifest))


def _fails(packed: bytes) -> bool:
    """Its import reran every job, which is enough unless the manifest steered the rerun, as a negative claim did."""
    from gridhunt_plans.manifest import Manifest  # slow to import, and most stores have no such proof

    with suppress(FlawedProof):
        (proof := Manifest.read(zlib.decompress(packed))).check()
        return proof.bound < 0
    return True


def merge_orientations(db: Db) -> None:
    """A plug-in's rows keep their keys, which name no source: its games are replayed, and its proofs do not count."""
    db.execute("PRAGMA defer_foreign_keys = ON")
    groups: dict[str, dict[str, Problem]] = defaultdict(dict)
    for name, puzzle, spec, neighbours in db.execute("SELECT key, puzzle, board, neighbours FROM problems").fetchall():
        with suppress(*_DAMAGE):
            board = parse_board(spec, neighbours)
            described = f"{board.name} ", board.size, board.rows
            if is_built_in(puzzle) and name == f"{puzzle} {board.name} {neighbours}":
                problem = Problem(rules_of(puzzle), board)
                groups[problems.key(problem)][name], described = problem, problems.description(problem)
            db.execute("UPDATE problems SET (names, cells, height) = (?, ?, ?) WHERE key = ?", (*described, name))
    for name, group in groups.items():
        if name not in group:
            _rename(db, [name], f"{name} damaged")  # if a row has that key, it could not be read
        _merge_records(db, group)
        _merge_proofs(db, group)
        _rename(db, list(group), name)
    for first, *_ in (group.values() for group in groups.values()):
        with suppress(*_DAMAGE):  # format 2 offered a game only to the puzzles that share its bounds
            if best := records.best(db, first):
                for game in with_sisters(best[0])[1:]:
                    records.offer(db, game, best[1])


def _among(names: Iterable[str]) -> tuple[str]:
    return (json.dumps(list(names)),)


def _merge_records(db: Db, group: dict[str, Problem]) -> None:
    """Turns them to the orientation that was stored first. Of equal games the first stays, with its finder."""
    first, best = next(iter(group.values())), None
    query = f"SELECT id, problem, moves FROM records WHERE {_IN_GROUP} ORDER BY id"
    for number, name, moves in db.execute(query, _among(group)).fetchall() if len(group) > 1 else ():
        with suppress(*_DAMAGE):
            game = turned(group[name].replay(json.loads(moves)), first)
            if first.better(game.score, best):
                best = game.score
                db.execute("UPDATE records SET moves = ? WHERE id = ?", (json.dumps(game.order), number))
            else:
                db.execute("DELETE FROM records WHERE id = ?", (number,))


def _merge_proofs(db: Db, group: dict[str, Problem]) -> None:
    """Withdraws those that a stored game beats, as format 1 did not, and keeps the tightest of the others."""
    problem, sound = next(iter(group.values())), {}
    with suppress(*_DAMAGE):
        last = db.execute(f"SELECT score FROM records WHERE {_IN_GROUP} ORDER BY id DESC", _among(group)).fetchone()
        for name, bound in db.execute(f"SELECT problem, bound FROM proofs WHERE {_IN_GROUP}", _among(group)).fetchall():
            if last and problem.better(from_text(last[0]), from_text(bound)):
                _withdraw(db, name, group[name].board.spec, bound, f"a known game of {problem} scores {last[0]}")
                # One of its goals is false, and format 2 does not say which board a table is of.
                db.execute("UPDATE goals SET reuse_key = NULL")
            else:
                sound[from_text(bound)] = name
    if len(group) > 1:
        tightest = next((name for bound, name in sound.items() if bound == problem.tightest(*sound)), "")
        db.execute(f"DELETE FROM proofs WHERE {_IN_GROUP} AND problem != ?", (*_among(group), tightest))


def _withdraw(db: Db, name: str, board: str, bound: str, reason: str) -> None:
    """Moves a proof to the faults, and takes its bound from the searches that show it."""
    db.execute(
        """INSERT INTO faults (found_at, kind, subject, bound, reason, manifest)
           SELECT ?, 'bound', problem, bound, ?, manifest FROM proofs WHERE problem = ?""",
        (now(), reason, name),
    )
    db.execute("DELETE FROM proofs WHERE problem = ?", (name,))
    warning = f"the bound {bound} on {name.removesuffix(' None')} was withdrawn: {reason}"
    for search, ledger in db.execute("SELECT id, ledger FROM searches WHERE json_valid(ledger)").fetchall():
        row = json.loads(ledger)
        if row["request"]["board"] == board and bound in (row.get("bound"), row.get("known_bound")):
            if row.get("bound") == bound:
                row.update(bound=None, restart_because=warning if row["resumable"] else None)
            row.update(known_bound=None, warnings=[*row.get("warnings", ()), warning])
            db.execute("UPDATE searches SET ledger = ? WHERE id = ?", (json.dumps(row), search))


def _rename(db: Db, names: list[str], new: str) -> None:
    """Every row about one of the names comes to be about the first, under its new key."""
    if names == [new]:
        return
    db.execute("DELETE FROM problems WHERE key IN (SELECT value FROM json_each(?))", _among(names[1:]))
    db.execute("UPDATE problems SET key = ? WHERE key = ?", (new, names[0]))
    db.execute("UPDATE faults SET subject = ? WHERE subject IN (SELECT value FROM json_each(?))", (new, *_among(names)))
    tables = "SELECT t.name FROM sqlite_master AS t, pragma_table_info(t.name) AS c WHERE c.name = 'problem'"
    for (table,) in db.execute(tables).fetchall():
        db.execute(f"UPDATE {table} SET problem = ? WHERE {_IN_GROUP}", (new, *_among(names)))
