"""The games for two."""

from gridhunt_puzzles.rules import Rules

GAMES: tuple[Rules, ...] = ()
