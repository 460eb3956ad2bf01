"""A plug-in's class as Rules. All calls of a plug-in's code pass through here, where its answers are checked."""

import inspect
import operator
import random
import traceback
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

from gridhunt_families.plugins.api import GameForTwo, Position, Puzzle, Solitaire
from gridhunt_families.plugins.orders import find_order
from gridhunt_families.plugins.sources import digest_of, source_files
from gridhunt_families.plugins.symmetries import TestedSymmetries
from gridhunt_puzzles import game_rules as positions
from gridhunt_puzzles.boards import Board, Order, Permutation, check_neighbours
from gridhunt_puzzles.digits import to_text
from gridhunt_puzzles.errors import IllegalGame, InputError, PluginError
from gridhunt_puzzles.rules import Rules, Source, Values

MAX_EXACT_CELLS = 128  # empty ones, for a proof or a solve

Kind = TypeVar("Kind", bound=Puzzle)
Answer = TypeVar("Answer")


def described(error: BaseException) -> str:
    """One line, which ends with the last place in the plug-in's code that the error passed."""
    ours = (Path(__file__).parents[1], Path(inspect.__file__).parent / "importlib")
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename).is_file()]
    outside = [frame for frame in frames if not any(map(Path(frame.filename).is_relative_to, ours))]
    place = f" ({Path(outside[-1].filename).name}, line {outside[-1].lineno})" if outside else ""
    return " ".join(f"{type(error).__name__}: {error}".split())[:300] + place


@dataclass(frozen=True)
class Stepper(Generic[Kind]):
    """Plays a plug-in's puzzle a move at a time, for the referee and the general engines."""

    name: str
    puzzle: Kind

    def failure(self, method: str, error: Exception) -> PluginError:
        return PluginError(f"the plug-in {self.name} failed in {method}(): {described(error)}")

    def ask(self, method: str, convert: Callable[[Any], Answer], *args: object) -> Answer:
        try:
            return convert(getattr(self.puzzle, method)(*args))
        except Exception as error:
            raise self.failure(method, error) from error

    def overrides(self, method: str) -> bool:
        return getattr(type(self.puzzle), method) is not getattr(Solitaire, method)

    @cached_property
    def limits_moves(self) -> bool:
        return self.overrides("moves")

    def start(self, board: Board) -> Position:
        return Position(board, (None,) * board.size, 0, () if self.puzzle.uses_order else None)

    def moves(self, position: Position) -> list[int]:
        """Ascending."""
        if not self.limits_moves:
            return position.empty
        cells = self.ask("moves", lambda cells: sorted(set(map(operator.index, cells))), position)
        for cell in cells:
            if not 0 <= cell < len(position.values) or position.values[cell] is not None:
                raise PluginError(f"the plug-in {self.name} failed in moves(): {cell} is not an empty cell")
        return cells

    def after(self, position: Position, cell: int) -> Position:
        """The move must be legal."""
        values = list(position.values)
        values[cell] = self.ask("value", operator.index, position, cell)
        order = (*position.order, cell) if self.puzzle.uses_order else None
        return Position(position.board, tuple(values), position.played + 1, order)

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
            raise self.failure("check_board", error) from error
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


@dataclass(frozen=True)
class PluginSolitaire(_Plugin):
    stepper: Stepper[Solitaire] = field(kw_only=True, compare=False)

    def play(self, board: Board, order: Order) -> Values:
        return list(self.stepper.play(board, order).values)

    def score(self, board: Board, order: Order, values: Values) -> int:
        position = Position(board, tuple(values), len(order), order if self.stepper.puzzle.uses_order else None)
        if moves := self.stepper.moves(position):
            raise IllegalGame(f"the game is unfinished: cell {board.label(moves[0])} can still be filled")
        return self.final_score(position)

    def final_score(self, position: Position) -> int:
        return self.stepper.ask("score", operator.index, position)

    def bound(self, position: Position) -> int | None:
        return self.stepper.ask("bound", lambda bound: None if bound is None else operator.index(bound), position)

    def check_bound(self, board: Board, order: Order, score: int) -> None:
        """Raises PluginError if this game beats the bound of a position on its way."""
        if not self.stepper.overrides("bound") or board.size > MAX_EXACT_CELLS:
            return
        position = self.stepper.start(board)
        for cell in order:
            if (bound := self.bound(position)) is not None and (score > bound if self.maximise else score < bound):
                raise PluginError(
                    f"the plug-in {self.name} has a wrong bound(): it gives {to_text(bound)} after {position.played} "
                    f'moves of "{board.moves_text(order)}", which scores {to_text(score)}'
                )
            position = self.stepper.after(position, cell)

    def own_search(self, board: Board, prefix: Order, start: Order | None, seed: int) -> Iterator[Order]:
        try:
            for order in self.stepper.puzzle.search(board, prefix, start, seed):
                yield tuple(map(operator.index, order))
        except Exception as error:
            raise self.stepper.failure("search", error) from error

    def find_order(self, board: Board, values: Sequence[int | None]) -> Order:
        return find_order(self, board, values)


@dataclass(frozen=True)
class PluginGame(_Plugin, positions.GameRules):
    players: int = 2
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


def as_rules(name: str, definition: object) -> Rules:
    """Raises TypeError or InputError if it is not a whole puzzle."""
    if not (isinstance(definition, type) and issubclass(definition, Solitaire | GameForTwo)):
        raise TypeError("its entry point must name a subclass of gridhunt.Solitaire or gridhunt.GameForTwo")
    puzzle: Any = definition()
    check_neighbours(str(puzzle.neighbours))
    summary, _, rest = inspect.cleandoc(definition.__doc__ or name).partition("\n")
    stepper = Stepper(name, puzzle)
    facts: dict[str, Any] = {
        "name": name,
        "summary": summary.rstrip("."),
        "how_to_play": " ".join(rest.split()),
        "default_neighbours": puzzle.neighbours,
        "plugin": True,
        "version": operator.index(puzzle.version),
        "digest": digest_of(definition),
        "source": Source(definition, source_files(definition)),
        "stepper": stepper,
    }
    if isinstance(puzzle, GameForTwo):
        return PluginGame(**facts)
    return PluginSolitaire(maximise=bool(puzzle.maximise), **facts)
