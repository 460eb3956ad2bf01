"""The templates and static files that the dashboard and the static atlas share."""

import json
from functools import cache
from pathlib import Path
from typing import Any, Protocol

from jinja2 import Environment, PackageLoader, StrictUndefined

from gridhunt_coordinator.results import words
from gridhunt_coordinator.schemas.views import About, Improvement, Result, about
from gridhunt_coordinator.web import pictures
from gridhunt_coordinator.web.downloads import FORMATS
from gridhunt_puzzles.boards import NEIGHBOURS
from gridhunt_puzzles.digits import from_text
from gridhunt_puzzles.drawing import game_text, layout
from gridhunt_puzzles.referee import RULES, Problem

CONTENT_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'self'"
)


class Links(Protocol):
    """Where things are, as seen from one page."""

    @property
    def served(self) -> bool:
        """Whether a coordinator serves the page, which can then update itself and act."""

    @property
    def records(self) -> str: ...

    def static(self, name: str) -> str: ...

    def record(self, about: About) -> str: ...

    def thumbnail(self, record: Result) -> str: ...

    def download(self, about: About, kind: str) -> str:
        """`kind` is an export's format, or `proof`."""


@cache
def static_files() -> dict[str, bytes]:
    """Read once, so that no request ever names a file to open."""
    folder = Path(__file__).parent / "static"
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in sorted(folder.rglob("*.*"))}


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(
        words=words,
        pictures=pictures,
        layout=layout,
        game_text=game_text,
        RULES=RULES,
        NEIGHBOURS=NEIGHBOURS,
        CONTENT_POLICY=CONTENT_POLICY,
    )
    environment.filters["json"] = lambda value: json.dumps(value, separators=(",", ":"))
    return environment


def render(template: str, links: Links, **values: Any) -> str:
    return _environment().get_template(f"{template}.html").render(links=links, **values)


def record_page(record: Result, history: list[Improvement], kin: list[Problem], links: Links) -> str:
    """`kin` is every problem of the same puzzle that has a record."""
    return render(
        "record",
        links,
        record=record,
        game=record.game,
        history=_record_breakers(record.problem, history)[::-1],
        kin=[About(**about(problem)) for problem in kin if problem != record.problem],
        formats={kind: each for kind, each in FORMATS.items() if kind != "proof" or record.bound is not None},
    )


def _record_breakers(problem: Problem, history: list[Improvement]) -> list[Improvement]:
    """A store's history also holds the games of cold searches that never reached the shipped one."""
    first, *later = history
    if problem.rules.players == 2:
        return [first]
    return [first, *(step for step in later if problem.better(from_text(step.score), from_text(first.score)))]
