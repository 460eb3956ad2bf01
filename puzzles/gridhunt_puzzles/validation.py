"""Validation errors as one line."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from pydantic import ValidationError

from gridhunt_puzzles.errors import Facts, InputError


def first_complaint(errors: Sequence[Mapping[str, Any]]) -> str:
    """Where and what the first of pydantic's errors is, without the input, which may be long or secret."""
    place = ".".join(str(step)[:40] for step in errors[0]["loc"])
    message = errors[0]["msg"].removeprefix("Value error, ")
    return " ".join((f"{place}: {message}" if place else message).split())


def at_fault(errors: Sequence[Mapping[str, Any]]) -> Facts:
    if not (place := errors[0]["loc"]):
        return Facts()
    return Facts(field=str(place[0])[:40], cause=first_complaint(errors).partition(": ")[2])


@contextmanager
def naming_the_field() -> Iterator[None]:
    """Turns pydantic's error into an InputError."""
    try:
        yield
    except ValidationError as error:
        facts = at_fault(error.errors())
        raise InputError("bad " * bool(facts) + first_complaint(error.errors())).about(**facts) from None
