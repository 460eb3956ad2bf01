"""Record search and proofs for grid puzzles. The names in `__all__` are the public API."""

from gridhunt.api import audit, best, export, history, prove, records, search, solve, start, submit, verify
from gridhunt.results import Grid, Handle, Result
from gridhunt_families.plugins.api import GameForTwo, Placement, Position, Published, Puzzle, Solitaire
from gridhunt_puzzles.boards import Board
from gridhunt_puzzles.errors import GridhuntError, IllegalGame, InputError, NotFound, Unavailable

__all__ = [
    "Board",
    "GameForTwo",
    "Grid",
    "GridhuntError",
    "Handle",
    "IllegalGame",
    "InputError",
    "NotFound",
    "Placement",
    "Position",
    "Published",
    "Puzzle",
    "Result",
    "Solitaire",
    "Unavailable",
    "audit",
    "best",
    "export",
    "history",
    "prove",
    "records",
    "search",
    "solve",
    "start",
    "submit",
    "verify",
]
