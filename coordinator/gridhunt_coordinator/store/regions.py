"""The map of a search's space: its jobs, counted by label."""

from collections import Counter

from gridhunt_coordinator.schemas.views import Region
from gridhunt_coordinator.store import Db, rows
from gridhunt_puzzles.digits import number_or_none, to_text
from gridhunt_puzzles.referee import Game

MAX_REGIONS = 512
_OVERFLOW = "elsewhere"
_PLACE = f"""iif(EXISTS (SELECT 1 FROM regions WHERE search = ?1 AND label = ?2)
                 OR (SELECT count(*) FROM regions WHERE search = ?1) < {MAX_REGIONS}, ?2, '{_OVERFLOW}')"""


def count(db: Db, search: str, label: str, *, opened: int = 0, done: int = 0, pruned: int = 0) -> None:
    query = f"""INSERT INTO regions VALUES (?1, {_PLACE}, ?3, ?4, ?5, NULL)
                ON CONFLICT (search, label) DO UPDATE SET open = open + ?3, done = done + ?4, pruned = pruned + ?5"""
    db.execute(query, (search, label, opened - done - pruned, done, pruned))


def note_game(db: Db, search: str, label: str, game: Game) -> None:
    for row in rows(db, f"SELECT rowid, best FROM regions WHERE search = ?1 AND label = {_PLACE}", search, label):
        if game.problem.better(game.score, number_or_none(row["best"])):
            db.execute("UPDATE regions SET best = ? WHERE rowid = ?", (to_text(game.score), row["rowid"]))


def read(db: Db, search: str) -> list[Region]:
    found = {row["label"]: row for row in rows(db, "SELECT * FROM regions WHERE search = ? ORDER BY rowid", search)}
    started = "SELECT label FROM jobs WHERE search = ? AND token IS NOT NULL AND worker IS NOT NULL"
    running = Counter(label if label in found else _OVERFLOW for (label,) in db.execute(started, (search,)))
    return [Region(**row, waiting=row["open"] - running[label], running=running[label]) for label, row in found.items()]
