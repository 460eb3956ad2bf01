"""Record search and proofs for grid puzzles. The names in `__all__` are the public API."""

from gridhunt.api import best, prove, search, solve, submit, verify
from gridhunt.results import Grid, Result
from gridhunt_puzzles.errors import GridhuntError, IllegalGame, InputError, NotFound, Unavailable

__all__ = [
    "Grid",
    "GridhuntError",
    "IllegalGame",
    "InputError",
    "NotFound",
    "Result",
    "Unavailable",
    "best",
    "prove",
    "search",
    "solve",
    "submit",
    "verify",
]
