"""The files that a record's page offers."""

from typing import Literal

from gridhunt_coordinator.results import shipped
from gridhunt_puzzles.referee import Problem

FormatName = Literal["text", "json", "csv", "svg"]  # the keys of exports.records.WRITERS
MEDIA_TYPES = {"text": "text/plain", "json": "application/json", "csv": "text/csv", "svg": "image/svg+xml"}
_ENDINGS = {"text": ".txt", "proof": "-proof.json"}


def file_name(problem: Problem, kind: str) -> str:
    stem = f"{problem.rules.name.replace(':', '_')}-{shipped.path('atlas', problem).stem}"
    return stem + _ENDINGS.get(kind, f".{kind}")
