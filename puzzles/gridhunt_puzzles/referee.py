"""The referee replays games in exact integers. It shares no code with the kernels."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeVar

from gridhunt_puzzles.boards import Board, Order, parse_board
from gridhunt_puzzles.errors import IllegalGame, InputError
from gridhunt_puzzles.moves import cell_of, value_of
from gridhunt_puzzles.puzzles import RULES, rules_of
from gridhunt_puzzles.rules import Rules, Values

__all__ = ["RULES", "Game", "Problem", "rules_of"]

Kind = TypeVar("Kind", bound=Rules)


@dataclass(frozen=True)
class Problem:
    """A puzzle on a board."""

    rules: Rules
    board: Board

    @classmethod
    def parse(cls, puzzle: str, board: str, neighbours: str | None = None) -> "Problem":
        rules = rules_of(puzzle)
        return cls(rules, rules.prepare(parse_board(board, neighbours, rules.default_neighbours)))

    def __str__(self) -> str:
        usual = self.board.neighbours in (None, self.rules.default_neighbours)
        return f"{self.rules.name} {self.board.name}" + ("" if usual else f" ({self.board.neighbours} neighbours)")

    def rules_as(self, kind: type[Kind]) -> Kind:
        """For a family's own engines, which must never take another puzzle for theirs."""
        if not isinstance(self.rules, kind):
            raise InputError(f"this engine does not know the puzzle {self.rules.name}")
        return self.rules

    def better(self, score: int, than: int | None) -> bool:
        return than is None or (score > than if self.rules.maximise else score < than)

    def loosest(self, bounds: Iterable[int]) -> int:
        """The bound on a whole space, from the bounds on its parts."""
        return max(bounds) if self.rules.maximise else min(bounds)

    def tightest(self, *bounds: int | None) -> int | None:
        """The most telling of several bounds on the same space."""
        pick = min if self.rules.maximise else max
        return pick((bound for bound in bounds if bound is not None), default=None)

    def play(self, order: Iterable[int]) -> Values:
        """The values after an opening. Raises IllegalGame at the first bad move."""
        moves = tuple(order)
        seen = set()
        for move, cell in enumerate(map(cell_of, moves), start=1):
            if (value_of(moves[move - 1]) is not None) != self.rules.chooses_values:
                form = "row,column=value" if self.rules.chooses_values else "row,column, with no value"
                raise IllegalGame(f"move {move}: a move of {self.rules.name} is written as {form}")
            if not 0 <= cell < self.board.size:
                raise IllegalGame(f"move {move}: cell number {cell} is not on the board {self.board.name}")
            if cell in seen and not self.rules.repeats_cells:
                raise IllegalGame(f"move {move}: cell {self.board.label(cell)} is already filled")
            seen.add(cell)
        return self.rules.play(self.board, moves)

    def replay(self, order: Iterable[int]) -> "Game":
        """A finished game and its score. Raises IllegalGame otherwise."""
        moves = tuple(map(int, order))
        values = self.play(moves)
        return Game(self, moves, tuple(values), self.rules.score(self.board, moves, values))


@dataclass(frozen=True)
class Game:
    """A finished, legal game. Only `Problem.replay` makes one."""

    problem: Problem
    order: Order
    values: tuple[int | None, ...]
    score: int

    @property
    def moves(self) -> list[list[int]]:
        return [list(move) for move in self.problem.board.moves_of(self.order)]

    @property
    def grid(self) -> list[list[int | None]]:
        """Rows by columns, with None for an empty cell and where the board has no cell."""
        board = self.problem.board
        rows: list[list[int | None]] = [[None] * board.columns for _ in range(board.rows)]
        for (row, column), value in zip(board.cells, self.values, strict=True):
            rows[row][column] = value
        return rows

    @property
    def grid_text(self) -> list[list[str | None]]:
        text = self.problem.rules.value_text
        return [[None if value is None else text(value) for value in row] for row in self.grid]
