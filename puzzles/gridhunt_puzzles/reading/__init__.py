"""Games as people type them: grids, orders of moves and gridhunt's own output."""

from gridhunt_puzzles.reading.games import read_game, read_named_game
from gridhunt_puzzles.text_files import MAX_BYTES, decode, read_file

__all__ = ["MAX_BYTES", "decode", "read_file", "read_game", "read_named_game"]
