"""Validation errors as one line."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from pydantic import ValidationError

from gridhunt_puzzles.errors import InputError


def first_complaint(errors: Sequence[Mapping[str, Any]]) -> str:
    """Where and what the first of pydantic's errors is, without the input, which may be long or secret."""
    place = ".".join(str(step)[:40] for step in errors[0]["loc"])
    message = errors[0]["msg"].removeprefix("Value error, ")
    return " ".join((f"{place}: {message}" if place else message).split())


@contextmanager
def naming_the_field() -> Iterator[None]:
    """Turns pydantic's error into an InputError."""
    try:
        yield
    except ValidationError as error:
        complaint = first_complaint(errors := error.errors())
        if not (place := errors[0]["loc"]):
            raise InputError(complaint) from None
        raise InputError(f"bad {complaint}").about(
            field=str(place[0])[:40], cause=complaint.partition(": ")[2]
        ) from None
