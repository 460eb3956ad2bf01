"""Boards and games as text and as pictures."""

from gridhunt_puzzles.drawing.svg import game_svg, layout
from gridhunt_puzzles.drawing.text import game_record, game_text, grid_text

__all__ = ["game_record", "game_svg", "game_text", "grid_text", "layout"]
