"""The SQLite file and its folder."""

import sqlite3

Db = sqlite3.Connection
