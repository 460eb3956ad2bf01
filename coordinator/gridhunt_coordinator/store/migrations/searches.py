"""From format 2 to format 3: searches, goals and jobs."""

import sqlite3


def upgrade(db: sqlite3.Connection) -> None:
    pass
