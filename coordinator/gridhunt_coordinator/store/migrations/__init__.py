"""The store's format. Its version is the number of migrations applied, and released migrations never change."""

import sqlite3

from gridhunt_coordinator.store.migrations import results, searches, tables

_MIGRATIONS = (  # a script, and then steps, which run inside its transaction and so may not use `executescript`
    (tables.FORMAT_1, ()),
    (tables.FORMAT_2, ()),
    (tables.FORMAT_3, (results.withdraw_unearned_proofs, searches.upgrade, results.merge_orientations)),
)
FORMAT = len(_MIGRATIONS)


def format_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def migrate(db: sqlite3.Connection) -> None:
    """Each migration is applied whole, or not at all."""
    db.execute("PRAGMA foreign_keys = ON")
    for version in range(format_of(db), FORMAT):
        script, steps = _MIGRATIONS[version]
        with db:
            db.executescript(f"BEGIN IMMEDIATE; {script} PRAGMA user_version = {version + 1};")
            for step in steps:
                step(db)
