"""Schedules and stores searches, and serves them over HTTP."""

import gridhunt_families  # noqa: F401 (registers the puzzles)
