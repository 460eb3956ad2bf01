"""A score in a pydantic model: an exact integer in Python, and decimal text in JSON, which rounds numbers."""

from typing import Annotated

from pydantic import PlainSerializer, PlainValidator, WithJsonSchema

from gridhunt_puzzles.digits import from_text, to_text


def _read(value: object) -> int:
    return value if type(value) is int else from_text(str(value))


Score = Annotated[
    int,
    PlainValidator(_read),
    PlainSerializer(to_text, return_type=str),
    WithJsonSchema({"type": "string", "pattern": "^-?[0-9]+$"}),
]
