"""Validation errors as one line."""

from collections.abc import Mapping, Sequence
from typing import Any


def first_complaint(errors: Sequence[Mapping[str, Any]]) -> str:
    """Where and what the first of pydantic's errors is, without the input, which may be long or secret."""
    place = ".".join(str(step)[:40] for step in errors[0]["loc"])
    return " ".join((f"{place}: {errors[0]['msg']}" if place else errors[0]["msg"]).split())
