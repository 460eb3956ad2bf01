"""A game in progress under a plug-in's own rules, uncompiled. Every answer of theirs is checked here."""

import copy
import operator
import pickle
from collections.abc import Callable, Hashable
from typing import Any, Self, TypeVar

from gridhunt_families.plugins.api import Placement, Puzzle
from gridhunt_families.plugins.mistakes import failure
from gridhunt_puzzles.boards import Board, Order
from gridhunt_puzzles.errors import InputError, PluginError
from gridhunt_puzzles.moves import VALUES, cell_of, choosing, value_of

Answer = TypeVar("Answer")

MAX_MOVES = 16_384  # in one position
_PUBLIC = {"_put": "add", "_lift": "remove", "_fits": "fits", "_count_bound": "fits"}


def defines(definition: type, method: str) -> bool:
    """Whether the plug-in has its own."""
    return getattr(getattr(definition, method, None), "__module__", Puzzle.__module__) != Puzzle.__module__


def set_up(name: str, definition: type[Puzzle], board: Board, chooses: bool, *parameter: int) -> Puzzle:
    """The puzzle before `start`, with its lists made tuples so that nothing can change them."""
    puzzle = object.__new__(definition)
    vars(puzzle).update(board=board, _chooses=chooses)
    try:
        definition.__init__(puzzle, board, *parameter)
    except InputError:
        raise
    except Exception as error:
        raise failure(name, puzzle, "__init__", error) from error
    vars(puzzle).update({field: _frozen(value) for field, value in vars(puzzle).items()})
    if getattr(puzzle, "colours", 1) != 1 and isinstance(puzzle, Placement) and not chooses:
        raise failure(name, puzzle, "fits", "with several colours, it must take a cell and a colour")
    return puzzle


def _frozen(value: object) -> object:
    return tuple(map(_frozen, value)) if type(value) in (list, tuple) else value  # type: ignore[call-overload]


def _is_inexact(value: object) -> bool:
    if isinstance(value, list | tuple):
        return any(map(_is_inexact, value[:1]))
    return type(value).__module__ == "numpy"


class Play:
    grid_decides = False  # whether games that leave the same grid are sure to score the same

    def __init__(self, name: str, board: Board, fixed: Any) -> None:
        self.name, self.board, self.fixed = name, board, fixed
        self.order: Order = ()
        self.values: list[int | None] = [None] * board.size
        self.puzzle: Any = copy.copy(fixed)
        self.start()

    def start(self) -> None:
        definition = type(self.puzzle)
        counts = isinstance(self.puzzle, Placement) and not defines(definition, "score")
        self.bounder = "bound" if defines(definition, "bound") else "_count_bound" if counts else None
        self.guide = "guess" if defines(definition, "guess") else self.bounder or "score"
        if isinstance(self.puzzle, Placement):
            vars(self.puzzle).update(grid=[0] * self.board.size, placed=0, undecided=0)
        self.ask("start", bool)
        for field in (field for field, value in vars(self.puzzle).items() if _is_inexact(value)):
            raise self.mistake("start", f"self.{field} holds numpy's numbers, which overflow silently: use a list")

    def mistake(self, method: str, cause: Exception | str) -> PluginError:
        return failure(self.name, self.puzzle, _PUBLIC.get(method, method), cause, self.board.moves_text(self.order))

    def ask(self, method: str, convert: Callable[[Any], Answer], *args: object) -> Answer:
        try:
            return convert(getattr(self.puzzle, method)(*args))
        except Exception as error:
            raise self.mistake(method, error) from error

    @property
    def state(self) -> dict[str, Any]:
        fixed = vars(self.fixed)
        return {field: value for field, value in vars(self.puzzle).items() if fixed.get(field, self) is not value}

    def key(self) -> Hashable:
        """Equal for two games only if the rules cannot tell them apart."""
        return self._pickled()

    def _pickled(self) -> bytes:
        try:
            return pickle.dumps(self.state)
        except Exception as error:
            raise self.mistake("start", f"the state cannot be copied: {error}") from error

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), values=list(self.values), puzzle=self._copy_of_puzzle())
        return twin

    def _copy_of_puzzle(self) -> object:
        puzzle = object.__new__(type(self.fixed))
        vars(puzzle).update(vars(self.fixed), **pickle.loads(self._pickled()))
        return puzzle

    def moves(self) -> list[int]:
        """Ascending."""
        code = _coded if self.fixed._chooses else _cell
        moves = self.ask("moves", lambda moves: sorted(set(map(code, moves))))
        for cell in map(cell_of, moves):
            if not 0 <= cell < self.board.size or self.values[cell] is not None:
                raise self.mistake("moves", f"{cell} is not an empty cell")
        if len(moves) > MAX_MOVES:
            raise self.mistake("moves", f"there are {len(moves):,} moves, and the limit is {MAX_MOVES:,}")
        return moves

    def allows(self, move: int) -> bool:
        if isinstance(self.puzzle, Placement):
            return self.ask("_fits", bool, *_arguments(move))
        return move in self.moves()

    def play(self, move: int, method: str = "play") -> Self:
        """The move must be legal."""
        cell, *chosen = _arguments(move)
        shown = self.ask(method, integer_or_none, cell, *chosen)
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
        return self.ask("score", _integer) if len(self.order) > 0 and self.ask("finished", bool) else None

    def unfinished(self) -> str:
        """Why there is no score."""
        if moves := self.moves():
            return f"the game is unfinished: cell {self.board.label(cell_of(moves[0]))} can still be filled"
        return f"the game is unfinished, and no move is left: it counts for nothing in {self.name}"

    def bound(self) -> int | None:
        return self.ask(self.bounder, integer_or_none) if self.bounder else None

    def guess(self) -> float:
        return self.ask(
            self.guide, lambda guess: guess if type(guess) is float else float(min(max(guess or 0, -1e300), 1e300))
        )


def _arguments(move: int) -> tuple[int, ...]:
    return (move,) if (value := value_of(move)) is None else (cell_of(move), value)


def _integer(number: Any) -> int:
    return int(operator.index(number))


def integer_or_none(number: Any) -> int | None:
    return None if number is None else _integer(number)


def _cell(cell: Any) -> int:
    if not 0 <= _integer(cell) < VALUES:
        raise ValueError(f"{cell} is not an empty cell")
    return int(cell)


def _coded(move: Any) -> int:
    cell, value = move
    if not 0 <= _integer(value) < VALUES:
        raise ValueError(f"a move chooses {value}, and values run from 0 to {VALUES - 1:,}")
    return choosing(_cell(cell), int(value))
