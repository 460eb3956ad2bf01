"""The arguments and options that several commands share."""

import os
import sys
from typing import Annotated, Any

from typer import Argument, Option

from gridhunt_puzzles.boards import FORMS, NEIGHBOURS
from gridhunt_puzzles.puzzles import puzzle_names

_SECRETS = {"--token": "GRIDHUNT_TOKEN", "--redis": "GRIDHUNT_REDIS"}
_HIDDEN = "***"


def hide_secrets() -> None:
    """Any user can list a process's arguments. So one with a secret starts again, with that in its environment."""
    words, moved = list(sys.orig_argv), {}
    for place, word in enumerate(words):
        flag, joined, value = word.partition("=")
        if flag in _SECRETS and not joined and place + 1 < len(words):
            value = words[place := place + 1]
        if flag in _SECRETS and value not in ("", _HIDDEN):
            moved[_SECRETS[flag]], words[place] = value, f"{flag}={_HIDDEN}" if joined else _HIDDEN
    if moved and os.name == "posix":
        os.execve(sys.executable, words, os.environ | moved)


def _secret(flag: str, metavar: str, help: str) -> Any:
    def revealed(value: str | None) -> str | None:
        return os.environ.get(_SECRETS[flag]) if value == _HIDDEN else value

    return Option(flag, metavar=metavar, envvar=_SECRETS[flag], callback=revealed, help=help)


BOARD_HELP = f"{FORMS}."
PUZZLE_HELP = "One of " + ", ".join(puzzle_names()) + "."

Puzzle = Annotated[str, Argument(metavar="PUZZLE", help=PUZZLE_HELP)]
Board = Annotated[str, Argument(metavar="BOARD", help=BOARD_HELP)]
BOARDS_HELP = f"{FORMS}. Or several, and ranges: 11..16, 2..3x4..9, hex:2..6."
Boards = Annotated[list[str], Argument(metavar="BOARD...", help=BOARDS_HELP)]
Neighbours = Annotated[
    str | None, Option(metavar="|".join(NEIGHBOURS), help="Which square cells touch. Default: the puzzle's.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Coordinator = Annotated[
    str | None, Option(metavar="URL", help="Send this to a running serve. Default: GRIDHUNT_COORDINATOR, or run here.")
]
Token = Annotated[str | None, _secret("--token", "SECRET", "Allows changes on a coordinator. Your own needs none.")]
Redis = Annotated[str | None, _secret("--redis", "URL", "As in redis://localhost:6379/0.")]
Workers = Annotated[int | None, Option(metavar="N", help="Worker processes. Default: one for each core allowed.")]
Time = Annotated[str | None, Option(metavar="30s|8h|forever", help="When to stop, compilation left out.")]
Cold = Annotated[bool, Option("--cold", help="Start from no shipped or stored game, score or table.")]
Detach = Annotated[bool, Option("--detach", help="Leave it running on the coordinator, and print its id.")]
Priority = Annotated[int, Option(metavar="N", help="Of several searches, the highest runs first.")]
Dashboard = Annotated[bool, Option("--dashboard", help="Show the search in a browser while it runs.")]
Position = Annotated[
    str | None, Option(metavar="FILE|ROWS", help='Start from a drawn position: a file, or rows as in "N.Z/.../..N".')
]
ToMove = Annotated[str | None, Option(metavar="SIDE", help="Who moves next in that position, such as N or Z.")]
