"""What people type on a command line or pass to a Python call, checked and read as problems, games and requests."""

import inspect
import os
import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial, wraps
from numbers import Integral, Real
from pathlib import Path
from typing import Any, ParamSpec, SupportsFloat, SupportsIndex, TypeVar, get_args, get_origin

from gridhunt_plans.request import KINDS, SearchRequest, naming, request_of
from gridhunt_puzzles.boards import Board, inline_spec, ranges
from gridhunt_puzzles.boards.board import NamedSpec
from gridhunt_puzzles.errors import InputError
from gridhunt_puzzles.referee import Game, Problem, rules_of
from gridhunt_puzzles.text_files import decode, read_file

MAX_WORKERS = 1024
SEARCH_SECONDS = 30  # of a record search for which someone waits, unless they say otherwise

AnyPuzzle = str | os.PathLike[str] | type | tuple[type, int]  # a name, or a plug-in and any parameter
Side = str | SupportsIndex  # a board's name, or the side of a square
Typed = str | os.PathLike[str] | Iterable[Any]  # text, a file, rows of numbers or marks, or a list of cells

# Told of each board that is read from a file, with the file's names for its cells. The command line sets it.
on_board_file: Callable[[Board, Sequence[str]], None] = lambda board, names: None  # noqa: E731


def puzzle_name(named: AnyPuzzle) -> str:
    """Loads a plug-in's file or class. Call it only on what the user typed or passed, since it runs their code."""
    if isinstance(named, str) and ".py" not in named:
        return named
    from gridhunt_families.plugins.files import is_file, load

    return named if isinstance(named, str) and not is_file(named) else load(named)


def problem(puzzle: AnyPuzzle, board: Side, neighbours: str | None) -> Problem:
    """Reads a shape's or a graph's file, if the board names one."""
    name, spec = rules_of(puzzle_name(puzzle)).name, inline_spec(str(board))
    about = Problem.parse(name, spec, neighbours)
    _report(board, spec, about.board)
    return about


def _report(typed: Side | None, spec: str | None, board: Board) -> None:
    if spec not in (None, str(typed)):
        on_board_file(board, spec.names if isinstance(spec, NamedSpec) else ())


def problems(puzzle: str, boards: Sequence[str], neighbours: str | None) -> list[Problem]:
    """With ranges written out, and each board once."""
    return list(dict.fromkeys(problem(puzzle, board, neighbours) for board in ranges.expand(boards)))


def are_several(boards: Sequence[str]) -> bool:
    """Whether a command's answer is a list, as it is even for a range of one board."""
    return len(boards) > 1 or any(map(ranges.is_range, boards))


def game(puzzle: AnyPuzzle, typed: Typed, board: Side | None, neighbours: str | None, *, start: bool = False) -> Game:
    """From text, a file's path, rows of numbers, or a list of cells. A `start` may be another puzzle's game."""
    from gridhunt_puzzles.reading import read_game

    if isinstance(typed, os.PathLike):
        typed = read_file(os.fspath(typed))
    spec = None if board is None else inline_spec(str(board))
    found = read_game(puzzle_name(puzzle), typed, spec, neighbours, any_puzzle=start)
    _report(board, spec, found.problem.board)
    return found


def workers(count: SupportsIndex | None) -> int | None:
    if count is not None and not 1 <= int(count) <= MAX_WORKERS:
        raise InputError(f"bad number of workers: give 1 to {MAX_WORKERS}")
    return None if count is None else int(count)


def position(drawn: Typed | None, to_move: str | None) -> str | None:
    """From text, a file's path, or rows of marks."""
    if drawn is None:
        if to_move is not None:
            raise InputError("the player to move can be given only with a position")
        return None
    from gridhunt_puzzles.reading.positions import MAX_POSITION_BYTES

    if isinstance(drawn, os.PathLike):
        drawn = read_file(os.fspath(drawn), MAX_POSITION_BYTES)
    elif not isinstance(drawn, str | bytes):
        try:
            drawn = "\n".join(" ".join("." if mark is None else str(mark) for mark in row) for row in drawn)
        except TypeError:
            raise InputError("a position is text, a path, or rows of marks") from None
    return decode(drawn, MAX_POSITION_BYTES) + ("" if to_move is None else f"\nto move: {to_move}")


def drawing_or_file(typed: str | None) -> Typed | None:
    """A drawing on the command line has nothing but marks before its first semicolon."""
    is_drawing = typed and re.fullmatch(r"(?is)[NZ.0-9][NZ.0-9/,\s]*+(?:;.*)?", typed) and not os.path.lexists(typed)
    return typed if typed is None or is_drawing else Path(typed)


def request(kind: str, about: Problem, **options: Any) -> SearchRequest:
    """An option that is None keeps its default."""
    if (start := options.get("start")) is not None:
        board = about.board
        options["start"] = game(about.rules.name, start, board.spec, board.neighbours, start=True).moves
    return request_of(kind=kind, **naming(about), **given(options))


def given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


P = ParamSpec("P")
R = TypeVar("R")

_SHARED = {"neighbours": str | None, "workers": SupportsIndex | None, "coordinator": str | None}
_CLASSES = {SupportsIndex: Integral, SupportsFloat: Real}  # an array has the protocols' methods too
_WORDS = {"str": "text", "Integral": "a whole number", "Real": "a number", "PathLike": "a path", "Iterable": "rows"}
_WORDS |= {"bool": "True or False", "NoneType": "None", "type": "a plug-in's class", "tuple": "(class, parameter)"}


def checked(call: Callable[P, R]) -> Callable[P, R]:
    """Its `**options`, if it is named after a kind of request, are spelt out for `help`, and any other is refused."""
    signature, keyword = inspect.signature(call), partial(inspect.Parameter, kind=inspect.Parameter.KEYWORD_ONLY)
    if "options" in signature.parameters and (kind := KINDS.get(call.__name__)):
        *own, _ = signature.parameters.values()
        own += [keyword(name, default=None, annotation=annotation) for name, annotation in _SHARED.items()]
        offered = {name: kind.model_fields[name] for name in kind.flags() if name not in signature.parameters}
        own += [keyword(name, default=None if each.default_factory else each.default) for name, each in offered.items()]
        vars(call)["__signature__"] = signature.replace(parameters=own)

    @wraps(call)
    def checking(*arguments: P.args, **named: P.kwargs) -> R:
        check_arguments(call, *arguments, **named)
        return call(*arguments, **named)

    return checking


def check_arguments(call: Callable[..., object], /, *arguments: Any, **named: Any) -> None:
    """Raises InputError for one that is missing, unknown, or not of its annotated type. Requests check their own."""
    signature = inspect.signature(call)
    try:
        bound = signature.bind(*arguments, **named)
    except TypeError as error:
        raise InputError(f"{call.__name__}: {error}") from None
    for name, value in bound.arguments.items():
        annotation = signature.parameters[name].annotation
        kinds = tuple(get_origin(kind) or _CLASSES.get(kind, kind) for kind in get_args(annotation) or [annotation])
        if annotation not in (Any, inspect.Parameter.empty) and not isinstance(value, kinds):
            wanted = " or ".join(_WORDS[kind.__name__] for kind in kinds)
            raise InputError(f"bad {name}: give {wanted}, not {type(value).__name__}")
        if Integral in kinds and isinstance(value, int) and value.bit_length() > 64:
            raise InputError(f"bad {name}: it is too large")
