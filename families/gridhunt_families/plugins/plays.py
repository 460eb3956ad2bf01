"""A game in progress under a plug-in's own rules, uncompiled. Every answer of theirs is checked here."""

import math
import operator
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self, TypeVar

from gridhunt_families.plugins.api import Position, Puzzle
from gridhunt_families.plugins.modules import described
from gridhunt_puzzles.boards import Board, Order, Permutation
from gridhunt_puzzles.errors import InputError, PluginError
from gridhunt_puzzles.moves import VALUES, cell_of, choosing, value_of
from gridhunt_puzzles.rules import Rules

Answer = TypeVar("Answer")

MAX_MOVES = 16_384  # in one position
_PUBLIC = {"_put": "add", "_lift": "remove", "_fits": "fits", "_count_bound": "fits"}


def defines(puzzle: object, method: str) -> bool:
    """Whether the plug-in has its own."""
    return getattr(getattr(puzzle, method, None), "__module__", Puzzle.__module__) != Puzzle.__module__


def _frozen(value: object) -> object:
    return tuple(map(_frozen, value)) if type(value) in (list, tuple) else value  # type: ignore[call-overload]


def _is_inexact(value: object) -> bool:
    if isinstance(value, list | tuple):
        return any(map(_is_inexact, value[:1]))
    return type(value).__module__ == "numpy"


class Play:
    grid_decides = False  # whether games that leave the same grid are sure to score the same
    _given: tuple[object, ...] = ()  # first, to each method of rules that have no state of their own

    def __init__(self, rules: Rules, board: Board, puzzle: Any) -> None:
        self.rules, self.board, self.puzzle = rules, board, puzzle
        self.order: Order = ()
        self.values: list[int | None] = [None] * board.size
        self.bounder = "bound" if defines(puzzle, "bound") else None
        self._start()

    def _start(self) -> None:
        self.puzzle = puzzle = object.__new__(self.puzzle)
        vars(puzzle).update(board=self.board, _chooses=self.rules.chooses_values)
        self.ask("__init__", bool, self.board, *() if self.rules.parameter is None else [self.rules.parameter])
        self._fixed = {field: _frozen(value) for field, value in vars(puzzle).items()}
        vars(puzzle).update(self._fixed)  # so that nothing can change them
        if self.rules.is_placement:
            if puzzle.colours != 1 and not self.rules.chooses_values:
                raise self.mistake("fits", "with several colours, it must take a cell and a colour")
            vars(puzzle).update(grid=[0] * self.board.size, placed=0, undecided=0)
            self.bounder = self.bounder or (None if defines(puzzle, "score") else "_count_bound")
        self.guide = "guess" if defines(puzzle, "guess") else self.bounder or "score"
        self.ask("start", bool)
        for field in (field for field, value in vars(puzzle).items() if _is_inexact(value)):
            raise self.mistake("start", f"self.{field} holds numpy's numbers, which overflow silently: use a list")

    def mistake(self, method: str, cause: Exception | str) -> PluginError:
        """A fault that has no line of its own gets the method's first."""
        method, text = _PUBLIC.get(method, method), cause if isinstance(cause, str) else described(cause)
        code = getattr(getattr(self.puzzle, method), "__code__", None)
        if code and ", line " not in text and defines(self.puzzle, method):
            text += f" ({Path(code.co_filename).name}, line {code.co_firstlineno})"
        position = f'after the moves "{self.board.moves_text(self.order)}"' if self.order else "before the first move"
        return PluginError(f"the plug-in {self.rules.name} failed in {method}(): {text}, {position}")

    def ask(self, method: str, convert: Callable[[Any], Answer], *args: object) -> Answer:
        try:
            return convert(getattr(self.puzzle, method)(*self._given, *args))
        except Exception as error:
            if isinstance(error, InputError) and method in ("__init__", "check_board"):  # it refuses the board
                raise
            raise self.mistake(method, error) from error

    @property
    def state(self) -> dict[str, Any]:
        return {field: value for field, value in vars(self.puzzle).items() if self._fixed.get(field, self) is not value}

    def key(self) -> Any:
        """Equal for two games only if the rules cannot tell them apart."""
        try:
            return pickle.dumps(self.state)
        except Exception as error:
            raise self.mistake("start", f"the state cannot be copied: {error}") from error

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), values=list(self.values))
        if not self._given:
            twin.puzzle = object.__new__(type(self.puzzle))
            vars(twin.puzzle).update(self._fixed, **pickle.loads(self.key()))
        return twin

    def keeps(self, symmetry: Permutation) -> bool:
        return self.ask("keeps", bool, symmetry)

    def moves(self) -> list[int]:
        """Ascending."""
        chooses = self.rules.chooses_values
        moves = self.ask("moves", lambda moves: sorted(set(map(_coded if chooses else operator.index, moves))))
        for cell in map(cell_of, moves) if chooses else moves:
            if not 0 <= cell < self.board.size or self.values[cell] is not None:
                raise self.mistake("moves", f"{cell} is not an empty cell")
        if len(moves) > MAX_MOVES:
            raise self.mistake("moves", f"there are {len(moves):,} moves, and the limit is {MAX_MOVES:,}")
        return moves

    def allows(self, move: int) -> bool:
        if self.rules.is_placement:
            return self.ask("_fits", bool, *_arguments(move))
        return move in self.moves()

    def play(self, move: int, method: str = "play") -> Self:
        """The move must be legal."""
        cell, *chosen = _arguments(move)
        shown = self.ask(method, _integer_or_none, cell, *chosen)
        self.order += (move,)
        usual = chosen[0] if chosen else len(self.order) if method == "play" else 1
        self.values[cell] = usual if shown is None else shown
        return self

    def put(self, move: int) -> Self:
        """Adds a placement's piece, and leaves every other cell undecided."""
        return self.play(move, "_put")

    def lift(self, move: int) -> Self:
        self.ask("_lift", bool, *_arguments(move))
        self.order, self.values[cell_of(move)] = tuple(other for other in self.order if other != move), None
        return self

    def score(self) -> int | None:
        """None unless the moves so far are a game."""
        return self.ask("score", operator.index) if len(self.order) > 0 and self.ask("finished", bool) else None

    def unfinished(self) -> str:
        """Why there is no score."""
        if moves := self.moves():
            return f"the game is unfinished: cell {self.board.label(cell_of(moves[0]))} can still be filled"
        return f"the game is unfinished, and no move is left: it counts for nothing in {self.rules.name}"

    def bound(self) -> int | None:
        return self.ask(self.bounder, _integer_or_none) if self.bounder else None

    def guess(self) -> float:
        return self.ask(self.guide, lambda it: it if type(it) is float else float(min(max(it or 0, -1e300), 1e300)))


class GridPlay(Play):
    """Of a `Solitaire` or a `GameForTwo`, whose methods take the position."""

    def _start(self) -> None:
        self.grid_decides, self._limits_moves = not self.puzzle.uses_order, defines(self.puzzle, "moves")
        self.ask("check_board", bool, self.board)
        self._note_position()

    def _note_position(self) -> None:
        self._position = Position(self.board, tuple(self.values), self.order, not self.grid_decides)
        self._given = (self._position,)

    def key(self) -> Any:
        return self._position.values if self.grid_decides else self.order

    def keeps(self, symmetry: Permutation) -> bool:
        (twin := self.copy())._given = (self.board,)
        return twin.ask("keeps", bool, symmetry)

    def moves(self) -> list[int]:
        return super().moves() if self._limits_moves else self._position.empty

    def play(self, move: int, method: str = "value") -> Self:
        self.values[move] = self.ask(method, operator.index, move)
        self.order += (move,)
        self._note_position()
        return self

    def score(self) -> int | None:
        return None if self.moves() else self.ask("score", operator.index)

    def guess(self) -> float:
        """The size of all the numbers, which gives a direction where most changes leave the score alone."""
        return math.log(1 + sum(value**2 for value in self.values if value))


def _arguments(move: int) -> tuple[int, ...]:
    return (move,) if (value := value_of(move)) is None else (cell_of(move), value)


def _integer_or_none(number: Any) -> int | None:
    return None if number is None else operator.index(number)


def _coded(move: Any) -> int:
    cell, value = move
    if operator.index(cell) < 0:
        raise ValueError(f"{cell} is not an empty cell")
    if not 0 <= operator.index(value) < VALUES:
        raise ValueError(f"a move chooses {value}, and values run from 0 to {VALUES - 1:,}")
    return choosing(int(cell), int(value))
