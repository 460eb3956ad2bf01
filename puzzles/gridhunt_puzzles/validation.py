"""Validation errors as one line."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from gridhunt_puzzles.errors import InputError

Model = TypeVar("Model", bound=BaseModel)


def first_complaint(errors: Sequence[Mapping[str, Any]]) -> str:
    """Where and what the first of pydantic's errors is, without the input, which may be long or secret."""
    place = ".".join(str(step)[:40] for step in errors[0]["loc"])
    message = errors[0]["msg"].removeprefix("Value error, ")
    return " ".join((f"{place}: {message}" if place else message).split())


def filled(model: type[Model], fields: Mapping[str, Any]) -> Model:
    """Raises InputError, which names the field at fault."""
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        complaint, place = first_complaint(error.errors()), error.errors()[0]["loc"]
    if not place:
        raise InputError(complaint)
    raise InputError(f"bad {complaint}").about(field=str(place[0])[:40], cause=complaint.partition(": ")[2])
