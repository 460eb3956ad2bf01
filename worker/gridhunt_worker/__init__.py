"""Messages, and the processes that run jobs."""

import gridhunt_families  # noqa: F401 (registers the puzzles)
