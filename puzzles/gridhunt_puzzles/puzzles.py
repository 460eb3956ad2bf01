"""Every puzzle by its name: those that come with gridhunt, and those that installed packages add."""

import logging
import re
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.metadata import EntryPoint, entry_points

from gridhunt_families.differences.rules import DIFFERENCES
from gridhunt_families.games.rules import GAMES
from gridhunt_families.sums.rules import SUMS
from gridhunt_puzzles.errors import InputError, quoted
from gridhunt_puzzles.rules import Rules

ENTRY_POINTS = "gridhunt.puzzles"

_BUILT_IN = {rules.name: rules for rules in (*SUMS, *DIFFERENCES, *GAMES)}
_NAME = re.compile(r"(?!site$|static$)[a-z][a-z0-9-]{0,39}")  # the static site's export uses these two


@cache
def _entries() -> dict[str, list[EntryPoint]]:
    found: dict[str, list[EntryPoint]] = {}
    for entry in sorted(entry_points(group=ENTRY_POINTS), key=lambda entry: entry.name):
        found.setdefault(entry.name, []).append(entry)
    return found


@cache
def _load(name: str) -> Rules | str:
    """A plug-in's rules, or one line that says why there are none."""
    from gridhunt_puzzles.plugins.adapters import as_rules, described  # a query with no plug-in starts sooner

    entry, *rivals = _entries()[name]
    if rivals or name in _BUILT_IN:
        why = f"{rivals[0].value if rivals else 'gridhunt'} has a puzzle of the same name"
    elif not _NAME.fullmatch(name):
        why = (
            "a name is up to 40 lower-case letters, digits and hyphens, starts with a letter, and is not site or static"
        )
    else:
        try:
            return as_rules(name, entry.load())
        except (Exception, SystemExit) as error:  # a broken plug-in must not stop the other puzzles
            why = described(error)
    return f"the plug-in {quoted(name)} ({entry.value}) cannot be loaded: {why}"


@cache
def warn_once(line: str) -> None:
    logging.getLogger(__name__).warning("gridhunt: %s", line)


def puzzle_names() -> list[str]:
    """Without importing any plug-in, so a broken one's name is among them."""
    return list(dict.fromkeys([*_BUILT_IN, *filter(_NAME.fullmatch, _entries())]))


def working_plugins() -> list[str]:
    return [name for name in _entries() if isinstance(_load(name), Rules)]


def rules_of(puzzle: str) -> Rules:
    if puzzle in _BUILT_IN:
        return _BUILT_IN[puzzle]
    if puzzle not in _entries():
        raise InputError(
            f"unknown puzzle {quoted(puzzle)}: choose from {', '.join(puzzle_names())}, or install its plug-in"
        )
    if isinstance(rules := _load(puzzle), str):
        raise InputError(rules)
    return rules


class _AllRules(Mapping[str, Rules]):
    """A plug-in is imported only when it is looked up or listed. A listing leaves out a broken one, and says so."""

    def __getitem__(self, name: str) -> Rules:
        try:
            return rules_of(name)
        except InputError:
            raise KeyError(name) from None

    def __iter__(self) -> Iterator[str]:
        for name in _entries():
            if isinstance(line := _load(name), str):
                warn_once(line)
        return iter([*_BUILT_IN, *working_plugins()])

    def __len__(self) -> int:
        return len(_BUILT_IN) + len(working_plugins())


RULES: Mapping[str, Rules] = _AllRules()
