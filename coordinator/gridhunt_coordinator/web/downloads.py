"""The files that a record's page offers."""

from typing import Literal, NamedTuple

from gridhunt_coordinator.results import shipped
from gridhunt_puzzles.referee import Problem

FormatName = Literal["text", "json", "csv", "svg"]  # the keys of exports.records.WRITERS


class Format(NamedTuple):
    title: str
    suffix: str
    media_type: str


FORMATS = {
    "text": Format("Text", ".txt", "text/plain"),
    "json": Format("JSON", ".json", "application/json"),
    "csv": Format("CSV", ".csv", "text/csv"),
    "svg": Format("SVG", ".svg", "image/svg+xml"),
    "proof": Format("Proof", "-proof.json", "application/json"),
}


def file_stem(problem: Problem) -> str:
    return f"{problem.rules.name.replace(':', '_')}-{shipped.path('atlas', problem).stem}"


def file_name(problem: Problem, kind: str) -> str:
    return file_stem(problem) + FORMATS[kind].suffix
