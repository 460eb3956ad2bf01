"""Results on standard output, and progress on standard error."""

import json
import shutil
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from gridhunt import wording
from gridhunt_coordinator.clients.base import Client, follow
from gridhunt_coordinator.schemas.views import Result, Search
from gridhunt_puzzles.boards import Board
from gridhunt_puzzles.errors import NotFound, printable

_QUIET_SECONDS = 1  # the least time between two lines in a file
_REMIND_SECONDS = 10
_NAMES: dict[str, Sequence[str]] = {}  # by spec: what the board's file calls its cells
_WARNED: set[str] = set()


def print_json(value: object) -> None:
    print(json.dumps(value, default=lambda view: view.model_dump()), flush=True)


def print_result(result: Result, as_json: bool) -> None:
    warn(result.warnings)
    if as_json:
        return print_json(result)
    print(wording.result_text(result))
    if result.grid and (names := _NAMES.get(result.board_spec)):
        values = (text or "." for text in result.grid[0])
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
    for warning in (each for each in warnings if each not in _WARNED):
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


def watch(client: Client, search: Search, label: str = "") -> Search:
    """Shows a search until it ends: in a terminal by a line that is rewritten, and in a file by one for any news."""
    if not label and search.state in ("running", "paused"):
        note(f"{search.kind} {search.id}: {search.command}")
    in_terminal, written, told = sys.stderr.isatty(), 0.0, object()

    def rewrite(line: str) -> None:
        if in_terminal:
            print(f"\r{line[: shutil.get_terminal_size().columns - 1]}\x1b[K", end="", file=sys.stderr, flush=True)

    def show(search: Search) -> None:
        nonlocal written, told
        result, line = search.result, label + wording.progress(search)
        if warning := result and result.details.get("warning"):
            rewrite("")
            warn([warning])
        rewrite(line)
        news = (search.state, search.waiting_for, search.compiling, result and (result.score, result.bound))
        if not in_terminal and time.monotonic() - written > (_QUIET_SECONDS if news != told else _REMIND_SECONDS):
            note(line)
            written, told = time.monotonic(), news

    try:
        return follow(client, search, show)
    finally:
        rewrite("")
