"""The templates and static files that the dashboard and the static atlas share."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from jinja2 import Environment, PackageLoader, StrictUndefined

from gridhunt_coordinator.exports.records import file_name
from gridhunt_coordinator.results import shipped, words
from gridhunt_coordinator.web import pictures
from gridhunt_puzzles.boards import NEIGHBOURS
from gridhunt_puzzles.drawing import game_text, layout
from gridhunt_puzzles.drawing.svg import PLAYER_COLOURS
from gridhunt_puzzles.puzzles import plugins
from gridhunt_puzzles.referee import RULES, Problem

STATIC = Path(__file__).parent / "static"
CONTENT_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'self'"
)


@dataclass(frozen=True)
class Links:
    """Where things are in the static atlas, as seen from one page. Relative, so that it may be put anywhere."""

    root: str
    served = False  # by a coordinator, so that the page can update itself and act
    sections: ClassVar[dict[str, str]] = {"Records": "index.html"}

    @property
    def records(self) -> str:
        return self.root + self.sections["Records"]

    def to(self, problem: Problem, kind: str = "html", score: str = "") -> str:
        """A record's page, or else its `proof`, an export's format, or the `thumbnail.svg` of a game of this score."""
        return f"{self.root}{problem.rules.name.replace(':', '_')}/{file_name(problem, kind)}"


_fragments: dict[object, tuple[object, str]] = {}


def _remembered(name: object, content: object, caller: Callable[[], str]) -> str:
    """A template's block, which is rendered again only when `content`, which is all that it shows, has changed."""
    if (kept := _fragments.get(name)) is None or kept[0] != content:
        kept = _fragments[name] = content, caller()
    return kept[1]


_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    lstrip_blocks=True,  # and not trim_blocks, which would join a sentence in a block to the next
    auto_reload=False,
)
_TEMPLATES.globals.update(words=words, pictures=pictures, layout=layout, game_text=game_text, plugins=plugins)
_TEMPLATES.globals.update(RULES=RULES, NEIGHBOURS=NEIGHBOURS, PLAYER_COLOURS=PLAYER_COLOURS)
_TEMPLATES.globals.update(CONTENT_POLICY=CONTENT_POLICY, remembered=_remembered, hash=hash)
_TEMPLATES.filters["published"] = shipped.published


def render(template: str, links: Links, /, **values: Any) -> str:
    return _TEMPLATES.get_template(f"{template}.html").render(links=links, **values)
