"""From format 2 to format 3: plans' memos, and the arguments and scopes of their jobs."""

import sqlite3


def upgrade(db: sqlite3.Connection) -> None:
    pass
