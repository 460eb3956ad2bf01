"""The SQLite store. Scores are decimal text, and are compared in Python alone."""
