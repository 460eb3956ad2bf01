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

    def load(self, name: str) -> str | None:
        """Adds the puzzle unless it has already, or returns one line that says why it cannot."""


SOURCES: list[Source] = []
_added: dict[str, Rules] = {}


def add(rules: Rules) -> None:
    _added[rules.name] = rules


def is_added(name: str) -> bool:
    return name in _added


@cache
def warn_once(line: str) -> None:
    logging.getLogger(__name__).warning("gridhunt: %s", line)


def puzzle_names() -> list[str]:
    """Without importing any plug-in, so a broken one's name is among them. The order does not depend on use."""
    built_in = [name for name, rules in _added.items() if not rules.plugin]
    return list(dict.fromkeys([*built_in, *(name for source in SOURCES for name in source.names()), *_added]))


def rules_of(puzzle: str) -> Rules:
    for source in () if puzzle in _added else SOURCES:
        if puzzle in source.names() and (why := source.load(puzzle)):
            raise InputError(why)
    if puzzle not in _added:
        raise InputError(
            f"unknown puzzle {quoted(puzzle)}: choose from {', '.join(puzzle_names())}, or install its plug-in"
        )
    return _added[puzzle]


class _AllRules(Mapping[str, Rules]):
    """A listing loads every plug-in. It leaves out a broken one, and says so."""

    def __getitem__(self, name: str) -> Rules:
        try:
            return rules_of(name)
        except InputError:
            raise KeyError(name) from None

    def __iter__(self) -> Iterator[str]:
        for why in filter(None, [source.load(name) for source in SOURCES for name in source.names()]):
            warn_once(why)
        return filter(is_added, puzzle_names())

    def __len__(self) -> int:
        return sum(1 for _ in self)


RULES: Mapping[str, Rules] = _AllRules()
