"""Games as people type them: grids, orders of moves and gridhunt's own output."""

from gridhunt_puzzles.reading.games import read_game, read_named_game

__all__ = ["read_game", "read_named_game"]
