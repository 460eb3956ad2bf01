"""The static atlas: the dashboard's record pages as plain files, which work on any web host or from a folder."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from gridhunt_coordinator.clients.base import Client
from gridhunt_coordinator.exports.records import WRITERS
from gridhunt_coordinator.results.catalogue import Catalogue
from gridhunt_coordinator.schemas.views import About, Result
from gridhunt_coordinator.web import pictures
from gridhunt_coordinator.web.downloads import file_name, file_stem
from gridhunt_coordinator.web.record_cache import by_puzzle
from gridhunt_coordinator.web.rendering import record_page, render, static_files
from gridhunt_puzzles.errors import InputError

_STATIC = ("base.css", "records.css", "replay.js", "icon.svg")


@dataclass(frozen=True)
class _SiteLinks:
    """All relative, so that the site may be put anywhere."""

    root: str
    served = False

    @property
    def records(self) -> str:
        return f"{self.root}index.html"

    def static(self, name: str) -> str:
        return f"{self.root}static/{name}"

    def record(self, about: About) -> str:
        return f"{self.root}{about.puzzle}/{file_stem(about.problem)}.html"

    def thumbnail(self, record: Result) -> str:
        return f"{self.root}{record.puzzle}/thumbnail.svg"

    def download(self, about: About, kind: str) -> str:
        return f"{self.root}{about.puzzle}/{file_name(about.problem, kind)}"


def write_site(client: Client | Catalogue, folder: Path) -> int:
    """Returns the number of records written. Files in the folder that are not the site's are left alone."""
    records = client.records()
    for name, content in _files(client, records):
        try:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        except OSError as error:
            raise InputError(f"cannot write the site in {folder}: {error.strerror or error}") from None
    return len(records)


def _files(client: Client | Catalogue, records: list[Result]) -> Iterator[tuple[str, str | bytes]]:
    top, inner = _SiteLinks(""), _SiteLinks("../")
    for name in _STATIC:
        yield top.static(name), static_files()[name]
    for group in (contents := by_puzzle(records)):
        if (showcase := group.showcase) and (game := showcase.game):
            yield top.thumbnail(showcase), pictures.thumbnail(game)
        problems = [record.problem for record in group.records]
        for record in group.records:
            yield top.record(record), record_page(record, client.history(record.problem), problems, inner)
            for kind, write in WRITERS.items():
                yield top.download(record, kind), write(record)
            if record.bound is not None:
                yield top.download(record, "proof"), client.manifest(record.problem)
    yield top.records, render("records", top, by_puzzle=contents)
