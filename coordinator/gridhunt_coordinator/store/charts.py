"""What a search's page shows: its score and bound over time, the map of its jobs by label, and its failed jobs."""

from collections import Counter
from typing import Any

from gridhunt_coordinator.store import Db, rows
from gridhunt_puzzles.digits import number_or_none, text_or_none, to_text
from gridhunt_puzzles.referee import Game

MAX_MOMENTS = 1000
MAX_REGIONS = 512
_OVERFLOW = "elsewhere"
_PLACE = f"""iif(EXISTS (SELECT 1 FROM regions WHERE search = ?1 AND label = ?2)
                 OR (SELECT count(*) FROM regions WHERE search = ?1) < {MAX_REGIONS}, ?2, '{_OVERFLOW}')"""


def count_jobs(db: Db, search: str, label: str, *, opened: int = 0, done: int = 0, pruned: int = 0) -> None:
    query = f"""INSERT INTO regions VALUES (?1, {_PLACE}, ?3, ?4, ?5, NULL)
                ON CONFLICT (search, label) DO UPDATE SET open = open + ?3, done = done + ?4, pruned = pruned + ?5"""
    db.execute(query, (search, label, opened - done - pruned, done, pruned))


def note_game(db: Db, search: str, label: str, game: Game) -> None:
    for row in rows(db, f"SELECT rowid, best FROM regions WHERE search = ?1 AND label = {_PLACE}", search, label):
        if game.problem.better(game.score, number_or_none(row["best"])):
            db.execute("UPDATE regions SET best = ? WHERE rowid = ?", (to_text(game.score), row["rowid"]))


def add_moment(db: Db, search: str, seconds: float, score: int | None, bound: int | None) -> None:
    """Thins a long timeline by half, so that it keeps its shape and a bounded size."""
    ids = db.execute("SELECT id FROM timeline WHERE search = ? ORDER BY id", (search,)).fetchall()
    if len(ids) >= MAX_MOMENTS:
        db.executemany("DELETE FROM timeline WHERE id = ?", ids[1::2])
    row = (search, round(seconds, 3), text_or_none(score), text_or_none(bound))
    db.execute("INSERT INTO timeline VALUES (NULL, ?, ?, ?, ?)", row)


def read(db: Db, search: str, began: float) -> dict[str, Any]:
    """The fields that a `SearchDetail` adds to a `Search`. Its timeline counts from the second `began`."""
    found = {row["label"]: row for row in rows(db, "SELECT * FROM regions WHERE search = ? ORDER BY rowid", search)}
    started = "SELECT label FROM jobs WHERE search = ? AND token IS NOT NULL AND worker IS NOT NULL"
    running = Counter(label if label in found else _OVERFLOW for (label,) in db.execute(started, (search,)))
    regions = [row | {"waiting": row["open"] - running[name], "running": running[name]} for name, row in found.items()]
    moments = "SELECT seconds - ? AS seconds, score, bound FROM timeline WHERE search = ? ORDER BY id"
    failed = "SELECT * FROM jobs WHERE search = ? AND error IS NOT NULL ORDER BY set_aside DESC, id LIMIT 100"
    return {"timeline": rows(db, moments, began, search), "regions": regions, "troubled_jobs": rows(db, failed, search)}


def clear(db: Db, search: str) -> None:
    db.execute("DELETE FROM timeline WHERE search = ?", (search,))
    db.execute("DELETE FROM regions WHERE search = ?", (search,))
