"""`Solitaire` and `GameForTwo` as Rules. Their rules read a whole position, and their answers are checked here."""

import math
import operator
import random
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, Self, TypeVar

from gridhunt_families.plugins.api import GameForTwo, GridPuzzle, Position
from gridhunt_families.plugins.mistakes import failure
from gridhunt_families.plugins.plays import Play, defines, integer_or_none
from gridhunt_families.plugins.solitaires import PluginSolitaire
from gridhunt_families.plugins.symmetries import TestedSymmetries
from gridhunt_puzzles import game_rules as positions
from gridhunt_puzzles.boards import Board, Order, Permutation
from gridhunt_puzzles.errors import IllegalGame, InputError, PluginError

MAX_EXACT_CELLS = 128  # empty ones, for a solve

Kind = TypeVar("Kind", bound=GridPuzzle)
Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Stepper(Generic[Kind]):
    """Plays a plug-in's puzzle a move at a time, for the referee and the general engines."""

    name: str
    puzzle: Kind

    def ask(self, method: str, convert: Callable[[Any], Answer], *args: Any) -> Answer:
        try:
            return convert(getattr(self.puzzle, method)(*args))
        except Exception as error:
            raise self.mistake(method, error, args[0]) from error

    def mistake(self, method: str, cause: Exception | str, position: Position | Board) -> PluginError:
        moves = position.board.moves_text(position._order) if isinstance(position, Position) else None
        return failure(self.name, self.puzzle, method, cause, moves)

    @cached_property
    def limits_moves(self) -> bool:
        return defines(type(self.puzzle), "moves")

    def start(self, board: Board) -> Position:
        return Position(board, (None,) * board.size, (), self.puzzle.uses_order)

    def moves(self, position: Position) -> list[int]:
        """Ascending."""
        if not self.limits_moves:
            return position.empty
        cells = self.ask("moves", lambda cells: sorted(set(map(operator.index, cells))), position)
        for cell in cells:
            if not 0 <= cell < len(position.values) or position.values[cell] is not None:
                raise self.mistake("moves", f"{cell} is not an empty cell", position)
        return cells

    def after(self, position: Position, cell: int) -> Position:
        """The move must be legal."""
        values = list(position.values)
        values[cell] = self.ask("value", operator.index, position, cell)
        order = (*position._order, cell)
        return Position(position.board, tuple(values), order, self.puzzle.uses_order)

    def key(self, position: Position) -> object:
        """Equal for two positions on one board only if the rules cannot tell them apart."""
        return position.order if self.puzzle.uses_order else position.values

    def table_size(self, board: Board, memory: int) -> int:
        """How many keys fit into half this memory, if each holds one number of its own."""
        return memory // 2 // (250 + 8 * board.size)

    def play(self, board: Board, order: Sequence[int]) -> Position:
        position = self.start(board)
        for move, cell in enumerate(order, start=1):
            if cell not in self.moves(position):
                raise IllegalGame(f"move {move}: the rules of {self.name} do not allow cell {board.label(cell)} now")
            position = self.after(position, cell)
        return position

    def prepare(self, board: Board) -> Board:
        try:
            self.puzzle.check_board(board)
        except InputError:
            raise
        except Exception as error:
            raise self.mistake("check_board", error, board) from error
        if not self.moves(self.start(board)):
            raise InputError(f"{self.name} has no first move on the board {board.name}")
        return board


@dataclass(frozen=True)
class _Plugin(TestedSymmetries):
    stepper: Stepper[Any] = field(kw_only=True, compare=False)

    def prepare(self, board: Board) -> Board:
        return self.stepper.prepare(board)

    @property
    def turnable(self) -> bool:
        return bool(self.stepper.puzzle.turnable)

    def claims(self, board: Board, symmetry: Permutation) -> bool:
        return self.stepper.ask("keeps", bool, board, symmetry)

    def random_game(self, board: Board, rng: random.Random) -> Order:
        position, order = self.stepper.start(board), []
        while moves := self.stepper.moves(position):
            order.append(rng.choice(moves))
            position = self.stepper.after(position, order[-1])
        return tuple(order)


class _GridPlay(Play):
    """Its `fixed` is a Stepper."""

    def start(self) -> None:
        self.position, self.puzzle = self.fixed.start(self.board), self.fixed.puzzle
        self.grid_decides = not self.puzzle.uses_order
        self.bounder = "bound" if defines(type(self.puzzle), "bound") else None

    def key(self) -> Hashable:
        return self.position.values if self.grid_decides else self.order

    def _copy_of_puzzle(self) -> object:
        return self.puzzle

    def moves(self) -> list[int]:
        moves: list[int] = self.fixed.moves(self.position)
        return moves

    def play(self, move: int, method: str = "play") -> Self:
        self.position = position = self.fixed.after(self.position, move)
        self.order, self.values[move] = position._order, position.values[move]
        return self

    def score(self) -> int | None:
        return None if self.moves() else self.ask("score", operator.index, self.position)

    def bound(self) -> int | None:
        return self.ask("bound", integer_or_none, self.position) if self.bounder else None

    def guess(self) -> float:
        """The size of all the numbers, which gives a direction where most changes leave the score alone."""
        return math.log(1 + sum(value**2 for value in self.values if value))


@dataclass(frozen=True)
class GridSolitaire(_Plugin, PluginSolitaire):
    def first_position(self, board: Board) -> Play:
        return _GridPlay(self.name, board, self.stepper)

    @property
    def searches_itself(self) -> bool:
        return defines(self.definition, "search")

    def own_search(self, board: Board, prefix: Order, start: Order | None, seed: int) -> Iterator[Order]:
        try:
            for order in self.stepper.puzzle.search(board, prefix, start, seed):
                yield tuple(map(operator.index, order))
        except Exception as error:
            raise self.stepper.mistake("search", error, board) from error


@dataclass(frozen=True)
class PluginGame(_Plugin, positions.GameRules):
    stepper: Stepper[GameForTwo] = field(kw_only=True, compare=False)

    def position(self, board: Board, order: Order) -> positions.Position:
        position = self.stepper.play(board, order)
        moves = tuple(self.stepper.moves(position))
        return positions.Position(
            order, position.values, len(order) % 2 if moves else None, moves, self.scores(position)
        )

    def scores(self, position: Position) -> tuple[int, int]:
        return self.stepper.ask("scores", _pair, position)

    def lead(self, position: Position) -> int:
        first, second = self.scores(position)
        return first - second

    def set_up(self, board: Board, diagram: positions.Diagram) -> tuple[positions.GameRules, Order]:
        if self.stepper.puzzle.uses_order:
            raise InputError(f"a drawing does not show a position of {self.name}, which depends on the moves' order")
        return super().set_up(board, diagram)

    def past_limit(self, position: positions.Position) -> str | None:
        empty = position.values.count(None)
        return f"it has {empty:,} empty cells, and the limit is {MAX_EXACT_CELLS}" if empty > MAX_EXACT_CELLS else None


def _pair(scores: Any) -> tuple[int, int]:
    first, second = map(operator.index, scores)
    return first, second
