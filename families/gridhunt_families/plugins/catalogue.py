"""The plug-ins that this process may use: installed packages, and the files in GRIDHUNT_PLUGINS.

One is imported only when its puzzle is named or all puzzles are listed. A name can never add one.
"""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, NamedTuple

from gridhunt_families.plugins.modules import described, module_of
from gridhunt_plans.registry import register
from gridhunt_puzzles.errors import InputError, quoted
from gridhunt_puzzles.puzzles import is_built_in

GROUP = "gridhunt.puzzles"
FILES = "GRIDHUNT_PLUGINS"  # a list, like PATH, of NAME=CLASS@FILE, which worker processes inherit

_NAME = re.compile(r"(?!site$|static$)[a-z][a-z0-9-]{0,39}")  # the static site's export uses these two


class _Entry(NamedTuple):
    place: str
    load: Callable[[], Any]


@cache
def _installed() -> dict[str, list[_Entry]]:
    found: dict[str, list[_Entry]] = {}
    for entry in sorted(entry_points(group=GROUP), key=lambda entry: entry.name):
        found.setdefault(entry.name, []).append(_Entry(entry.value, entry.load))
    return found


def _class_in(file: str, name: str) -> Any:
    script, _, name = name.rpartition(".")
    return getattr(module_of(Path(file), only=script and name), name)


def names() -> dict[str, list[_Entry]]:
    """A file takes the place of an installed plug-in of its name."""
    listed = (re.fullmatch(r"(.+?)=([\w.]+)@(.+)", entry) for entry in os.environ.get(FILES, "").split(os.pathsep))
    return _installed() | {each[1]: [_Entry(each[3], partial(_class_in, each[3], each[2]))] for each in listed if each}


def load(puzzle: str) -> None:
    """Registers it. Raises InputError."""
    from gridhunt_families.plugins import family  # a query with no plug-in starts sooner

    name, colon, parameter = puzzle.partition(":")
    rules = describe(name)
    if colon and not rules.takes_parameter:
        raise InputError(f"the puzzle {name} takes no parameter")
    if rules.takes_parameter:
        if not re.fullmatch("0|[1-9][0-9]{0,8}", parameter):
            raise InputError(f"the puzzle {name} needs a whole number after a colon, as in {name}:4")
        rules = replace(rules, name=puzzle, parameter=int(parameter))
    register(family.family_for(rules))


def check_name(name: str) -> str | None:
    if is_built_in(name):
        return "gridhunt has a puzzle of the same name"
    rule = "a name is up to 40 lower-case letters, digits and hyphens, starts with a letter, and is not site or static"
    return None if _NAME.fullmatch(name) else rule


@cache
def describe(name: str) -> Any:
    """Its rules, still without any parameter. Raises InputError."""
    from gridhunt_families.plugins.rules import as_rules

    entry, *rivals = names()[name]
    try:
        if not (why := f"{rivals[0].place} has a puzzle of the same name" if rivals else check_name(name)):
            return as_rules(name, entry.load())
    except (Exception, SystemExit) as error:  # a broken plug-in must not stop the other puzzles
        why = described(error)
    raise InputError(f"the plug-in {quoted(name)} ({entry.place}) cannot be loaded: {why}")
