"""A plug-in's game for two as Rules."""

import operator
from dataclasses import dataclass
from typing import Any

from gridhunt_families.plugins.plays import Play
from gridhunt_families.plugins.rules import PluginRules
from gridhunt_puzzles.boards import Board, Order
from gridhunt_puzzles.errors import InputError
from gridhunt_puzzles.game_rules import Diagram, GameRules, Position

MAX_EXACT_CELLS = 128  # empty ones, for a solve


@dataclass(frozen=True)
class PluginGame(PluginRules, GameRules):
    def position(self, board: Board, order: Order) -> Position:
        play = self.played(board, order)
        moves = tuple(play.moves())
        return Position(order, tuple(play.values), len(order) % 2 if moves else None, moves, play.ask("scores", _pair))

    def lead(self, play: Play) -> int:
        first, second = play.ask("scores", _pair)
        return first - second

    def set_up(self, board: Board, diagram: Diagram) -> tuple[GameRules, Order]:
        if self.puzzle.uses_order:
            raise InputError(f"a drawing does not show a position of {self.name}, which depends on the moves' order")
        return super().set_up(board, diagram)

    def past_limit(self, position: Position) -> str | None:
        empty = position.values.count(None)
        return f"it has {empty:,} empty cells, and the limit is {MAX_EXACT_CELLS}" if empty > MAX_EXACT_CELLS else None


def _pair(scores: Any) -> tuple[int, int]:
    first, second = map(operator.index, scores)
    return first, second
