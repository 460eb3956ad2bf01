"""Every puzzle by its name. Families add theirs when they are registered."""

import logging
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from typing import Protocol

from gridhunt_puzzles.errors import InputError, quoted
from gridhunt_puzzles.rules import Rules


class Source(Protocol):
    """Offers puzzles that are added only once they are needed."""

    def names(self) -> Collection[str]: ...

    def describe(self, name: str) -> Rules:
        """Without adding it, and without any parameter. Raises InputError."""

    def load(self, puzzle: str) -> None:
        """Adds it. Its name may end in a parameter. Raises InputError."""


SOURCES: list[Source] = []
_added: dict[str, Rules] = {}


def add(rules: Rules) -> None:
    _added[rules.name] = rules


def is_built_in(name: str) -> bool:
    return name in _added and not _added[name].plugin


def forget(name: str) -> None:
    """Drops a plug-in's puzzle, with every parameter, so that it is loaded afresh."""
    for puzzle in [puzzle for puzzle in _added if puzzle.partition(":")[0] == name]:
        del _added[puzzle]


def plugins() -> list[Rules]:
    """Loads every plug-in, without parameters. It leaves out a broken one, and says so."""
    found = []
    for source in SOURCES:
        for name in source.names():
            try:
                found.append(source.describe(name))
            except InputError as error:
                warn_once(str(error))
    return found


@cache
def warn_once(line: str) -> None:
    logging.getLogger(__name__).warning("gridhunt: %s", line)


def puzzle_names() -> list[str]:
    """Without importing any plug-in, so a broken one's name is among them. The order does not depend on use."""
    built_in = [name for name, rules in _added.items() if not rules.plugin]
    return list(dict.fromkeys([*built_in, *(name for source in SOURCES for name in source.names()), *_added]))


def rules_of(puzzle: str) -> Rules:
    for source in () if puzzle in _added else SOURCES:
        if puzzle.partition(":")[0] in source.names():
            source.load(puzzle)
    if puzzle not in _added:
        advice = f"choose from {', '.join(puzzle_names())}, or install its plug-in, or give its file, or --plugin FILE"
        raise InputError(f"unknown puzzle {quoted(puzzle)}: {advice}")
    return _added[puzzle]


class _AllRules(Mapping[str, Rules]):
    """A listing loads every plug-in. Of one that takes a parameter, it has those that have been named."""

    def __getitem__(self, name: str) -> Rules:
        try:
            return rules_of(name)
        except InputError:
            raise KeyError(name) from None

    def __iter__(self) -> Iterator[str]:
        for rules in plugins():
            if not rules.takes_parameter:
                rules_of(rules.name)
        return (name for name in puzzle_names() if name in _added)

    def __len__(self) -> int:
        return sum(1 for _ in self)


RULES: Mapping[str, Rules] = _AllRules()
