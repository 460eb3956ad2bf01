"""The arguments and options that several commands share."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, wraps
from inspect import Parameter, Signature, signature
from typing import Annotated, Any

from typer import Argument, Option

from gridhunt import arguments
from gridhunt_coordinator.clients.base import Client, connect
from gridhunt_plans.options import Flag
from gridhunt_plans.request import KINDS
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
_PUZZLE_HELP = f"One of {', '.join(puzzle_names())}. Or a file of rules, as in forest.py or stones.py:4."


def puzzle(metavar: str, help: str = _PUZZLE_HELP) -> Any:
    return Argument(metavar=metavar, callback=lambda named: named and arguments.puzzle_name(named), help=help)


def _load(paths: list[str] | None) -> None:
    for path in paths or ():
        from gridhunt_families.plugins import files

        files.load_all(path)


Puzzle = Annotated[str, puzzle("PUZZLE")]
Plugins = Annotated[
    list[str] | None,
    Option("--plugin", metavar="FILE", callback=_load, is_eager=True, help="A file of rules to load. May be repeated."),
]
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
Position = Annotated[
    str | None, Option(metavar="FILE|ROWS", help='Start from a drawn position: a file, or rows as in "N.Z/.../..N".')
]
ToMove = Annotated[str | None, Option(metavar="SIDE", help="Who moves next in that position, such as N or Z.")]
Moves = Annotated[str | None, Option("--moves", metavar="MOVES", help='The moves so far, as in "0,0 0,2".')]


@dataclass
class Where:
    coordinator: Coordinator = None
    token: Token = None
    plugins: Plugins = None

    @cached_property
    def client(self) -> Client:
        return connect(self.coordinator, self.token)


@dataclass
class Usual(Where):
    as_json: AsJson = False


@dataclass
class Attended(Usual):
    """Of a command that may run jobs."""

    workers: Workers = None


@dataclass
class How(Attended):
    """How a search is run and shown, and not what it looks for."""

    detach: Annotated[bool, Option("--detach", help="Leave it running on the coordinator, and print its id.")] = False
    dashboard: Annotated[bool, Option("--dashboard", help="Show the search in a browser while it runs.")] = False


def spelt_out(run: Callable[..., None]) -> Callable[..., None]:
    """A command as typer reads it. Its `how` is one of the groups above, and `**fields` its request's flags."""
    own = dict(signature(run).parameters)
    if "how" not in own:
        return run
    group, flags = own.pop("how").annotation, KINDS[run.__name__].flags() if own.pop("fields", None) else {}
    shared = signature(group).parameters

    @wraps(run)
    def grouped(**given: Any) -> None:
        for name, flag in flags.items():
            if flag.metavar is None:
                given[name] = not KINDS[run.__name__].model_fields[name].default if given[name] else None
        run(group(**{name: given.pop(name) for name in shared}), **given)

    parameters = [*own.values(), *map(_parameter, flags, flags.values()), *reversed([*shared.values()])]
    vars(grouped)["__signature__"] = Signature([each.replace(kind=Parameter.KEYWORD_ONLY) for each in parameters])
    grouped.__annotations__ = {each.name: each.annotation for each in parameters}
    return grouped


def _parameter(name: str, flag: Flag) -> Parameter:
    kind, default = (str | None, None) if flag.metavar else (bool, False)
    annotation = Annotated[kind, Option(flag.name, metavar=flag.metavar, help=flag.help)]  # type: ignore[valid-type]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
