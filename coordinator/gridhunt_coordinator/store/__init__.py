"""The SQLite file and its folder."""

import sqlite3
from typing import Any

Db = sqlite3.Connection


def rows(db: Db, query: str, *values: object) -> list[dict[str, Any]]:
    cursor = db.execute(query, values)
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor]
