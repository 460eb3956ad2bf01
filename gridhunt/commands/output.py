"""Results on standard output, and progress on standard error."""

import json
import shutil
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from pydantic import BaseModel

from gridhunt import wording
from gridhunt_coordinator.schemas.views import Result, Search
from gridhunt_puzzles.boards import Board
from gridhunt_puzzles.errors import NotFound, printable

_QUIET_SECONDS = 1  # the least time between two lines in a file
_REMIND_SECONDS = 10
_NAMES: dict[str, Sequence[str]] = {}  # by spec: what the board's file calls its cells
_WARNED: set[str] = set()


def print_json(value: BaseModel | Sequence[BaseModel]) -> None:
    print(json.dumps(value.model_dump() if isinstance(value, BaseModel) else [item.model_dump() for item in value]))


def print_result(result: Result, as_json: bool) -> None:
    warn(result.warnings)
    if as_json:
        print_json(result)
    else:
        print(wording.result_text(result))
        if result.game and (names := _NAMES.get(result.game.problem.board.spec)):
            values = (text or "." for text in result.game.grid_text[0])
            print(printable(f"# by name: {', '.join(map('{} = {}'.format, names, values))}"))


def describe_board(board: Board, names: Sequence[str]) -> None:
    """So that a file that was not read as it was meant shows at once."""
    note(f"read {board.name}: {board.size:,} cells and {len(board.edges):,} edges")
    if names:
        _NAMES[board.spec] = names
        note(f"its cells, from 0, are the nodes {', '.join(names)}")


def note(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def warn(warnings: Iterable[str]) -> None:
    """Each is said once."""
    for warning in warnings:
        if warning not in _WARNED:
            _WARNED.add(warning)
            note(f"gridhunt: warning: {warning}")


@contextmanager
def absence_falls_short() -> Iterator[None]:
    """A record or proof that does not exist yet is no bad input, so the command exits with 1."""
    try:
        yield
    except NotFound as error:
        error.exit_status = 1
        raise


def table(rows: Sequence[Sequence[str]]) -> str:
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


class ProgressLine:
    """In a terminal, one line that is rewritten. In a file, a line when there is news."""

    def __init__(self, *, announced: bool = False) -> None:
        """Unless the search has been `announced`, its id and command come first."""
        self._announced = announced
        self._terminal = sys.stderr.isatty()
        self._written = 0.0
        self._news: object = None

    def __call__(self, search: Search, label: str = "") -> None:
        if not self._announced:
            self._announced = True
            note(f"{search.kind} {search.id}: {search.command}")
        result, now = search.result, time.monotonic()
        if warning := result and (result.model_extra or {}).get("warning"):
            self._clear()
            warn([warning])
        news = (label, search.state, search.waiting_for, search.compiling, result and (result.score, result.bound))
        if self._terminal:
            width = shutil.get_terminal_size().columns - 1
            print(f"\r{(label + wording.progress(search))[:width]}\x1b[K", end="", file=sys.stderr, flush=True)
        elif now - self._written > (_QUIET_SECONDS if news != self._news else _REMIND_SECONDS):
            note(label + wording.progress(search))
            self._written = now
        else:
            return
        self._news = news

    def __enter__(self) -> "ProgressLine":
        return self

    def __exit__(self, *_: object) -> None:
        self._clear()

    def _clear(self) -> None:
        if self._terminal:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
