"""The errors that a user can cause. Each message is one line that names the cause."""

import re
from collections.abc import Iterable
from typing import Self, TypedDict, Unpack

# Control codes, line breaks, the marks that reverse the text after them, and what is no character.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


class Facts(TypedDict, total=False):
    """What an error is about, for a page that shows it in its own way."""

    cause: str  # the message without its advice on options, or without the name of its `field`
    field: str  # of a request, whose value is at fault
    option: str  # the setting that would help: board, neighbours or puzzle
    option_value: str  # the value to give it, if one is known
    board: str  # the spec of the board that the input was read on
    neighbours: str | None
    values: list[str | None]  # as read, in the order of the board's cells
    cell: tuple[int, int]  # the row and column at fault
    due: str | None  # what that cell should hold


class GridhuntError(Exception):
    """Something that the user can mend."""

    exit_status = 2
    facts: Facts = Facts()

    def about(self, **facts: Unpack[Facts]) -> Self:
        self.facts = self.facts | facts
        return self

    def advising(self, advice: str, option: str, value: str | None = None) -> Self:
        """Ends the message with advice in the words of the command line."""
        self.about(cause=str(self), option=option)
        self.args = (f"{self}{advice}",)
        return self.about(option_value=value) if value else self


class InputError(GridhuntError, ValueError):
    """Bad usage, or input that cannot be read."""


class PluginError(InputError):
    """A plug-in's code failed, or broke its contract."""


class IllegalGame(GridhuntError, ValueError):
    """A game that was read, and breaks the rules."""

    exit_status = 1


class NotFound(GridhuntError, LookupError):
    """A search, record or proof that does not exist."""


class Unavailable(GridhuntError):
    """A store or coordinator that cannot be used now."""


def quoted(text: str, limit: int = 60) -> str:
    """A user's text, made short and safe for a one-line message."""
    return repr(text if len(text) <= limit else text[:limit] + "...")


def either(choices: Iterable[str]) -> str:
    *others, last = choices
    return f"{', '.join(others)} or {last}"


def check_length(what: str, text: str, limit: int) -> None:
    if len(text) > limit:
        raise InputError(f"{what} has {len(text):,} characters, and the limit is {limit:,}")


def printable(text: str) -> str:
    """A user's or a worker's text, with nothing in it that a terminal would obey. Any script's spaces stay."""
    return _UNPRINTABLE.sub("?", text)
