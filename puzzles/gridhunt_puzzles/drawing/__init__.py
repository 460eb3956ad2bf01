"""Boards and games as text and as pictures."""

from gridhunt_puzzles.drawing.geometry import Layout, layout
from gridhunt_puzzles.drawing.svg import game_svg
from gridhunt_puzzles.drawing.text import game_record, game_text, grid_text

__all__ = ["Layout", "game_record", "game_svg", "game_text", "grid_text", "layout"]
