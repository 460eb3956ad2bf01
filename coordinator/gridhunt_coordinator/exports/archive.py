"""The files that go from one store to another: all its records and proofs, or one unfinished proof."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby, islice
from typing import Any, NamedTuple

from gridhunt_coordinator.clients.base import ALL, Client
from gridhunt_coordinator.store.progress import FORMAT
from gridhunt_plans.manifest import Manifest
from gridhunt_plans.request import naming
from gridhunt_puzzles.errors import InputError, NotFound
from gridhunt_puzzles.game_rules import start_of
from gridhunt_puzzles.reading import read_named_game
from gridhunt_puzzles.referee import Problem
from gridhunt_puzzles.text_files import characters, decode

MAX_ARCHIVE_BYTES = 256 * 2**20
MAX_ENTRIES = 100_000

_FORMAT, _VERSION = "gridhunt-export", 1
_RECORD_FIELDS = {
    **dict.fromkeys(("puzzle", "board", "board_spec", "neighbours", "score", "status", "order"), True),
    "credit": {"found_at", "finder", "origin", "seed"},  # a search's id means nothing in another store
}
_START = re.compile(r"^(?:[ \t\ufeff\u200b]|\x1b\[[0-9;]*+m)*+[\[{]", re.MULTILINE)
_FRAMING = re.compile(rf'[\s\ufeff\x1a\[\]{{}},]*+(?:"proofs": \[|"format": "{_FORMAT}".{{0,40}}\[)?\s*+')


class Entry(NamedTuple):
    place: str  # where it stands in the file
    content: Any  # a record or a manifest, unchecked; None if its line is damaged

    def get(self, field: str) -> Any:
        return self.content.get(field) if isinstance(self.content, dict) else None


def write_archive(client: Client, puzzle: str | None = None) -> str:
    """Each entry has a line to itself, so that damage to one leaves the others legible."""
    results = client.records(puzzle)
    records = [json.dumps(result.model_dump(include=_RECORD_FIELDS)) for result in results]  # type: ignore[arg-type]
    bounded = [result.problem for result in results if result.bound and result.problem.rules.has_records]
    manifests = dict.fromkeys(map(client.manifest, bounded))  # one proof may bound several puzzles
    proofs = [Manifest.read(manifest).model_dump_json() for manifest in manifests]
    head = f'{{"format": "{_FORMAT}", "format_version": {_VERSION}, "records": ['
    return "\n".join([head, ",\n".join(records), '], "proofs": [', ",\n".join(proofs), "]}\n"])


def write_progress(client: Client, problem: Problem) -> str:
    """Of a warm and a cold proof of one problem, the one that has had more work."""
    found = [s for s in client.searches(ALL) if s.kind == "prove" and s.resumable and s.problem == problem]
    if not found:
        raise NotFound(f"there is no unfinished proof of {problem}")
    return client.progress(max(found, key=lambda search: search.seconds).id).model_dump_json() + "\n"


def read_archive(data: bytes) -> list[Entry]:
    """The entries of an archive, a manifest, a result, a list of results, or a record exported in any form."""
    text = re.sub(r"\r\r\n|\r\n?", "\n", characters(data))
    version = re.search(rf'"{_FORMAT}",\s*"format_version":\s*([0-9]{{1,9}})', text[:1000])
    if version and int(version[1]) > _VERSION:
        raise InputError(f"the file has format version {version[1]}, which needs a newer gridhunt")
    start = _START.search(text)
    if start is None and "\0" not in text:
        game, notes = read_named_game(text), dict(re.findall(r"^found (by|at): (.*[^ \n])", text, re.MULTILINE))
        credit = {"finder": notes.get("by"), "found_at": notes.get("at"), "origin": "imported"}
        fields = {"position": start_of(game.problem.rules), "order": game.moves, "credit": credit}
        return [Entry("the game", naming(game.problem) | fields)]
    # The JSON may stand after a comment or inside a code fence. Its lines keep their numbers.
    if start and not re.search(r'\0|"puzzle"', text[: start.start()]):
        text = "\n" * text.count("\n", 0, start.start()) + text[start.start() :].rstrip().removesuffix("```")
    document = _parsed(text)
    entries = list(islice(_entries_by_line(text) if document is None else _entries(document), MAX_ENTRIES + 1))
    if len(entries) > MAX_ENTRIES:
        raise InputError(f"the file has more than {MAX_ENTRIES:,} entries")
    if document is None and all(entry.content is None for entry in entries):
        raise InputError("the JSON is damaged, and holds no whole record or proof")
    return entries


def _parsed(text: str) -> Any:
    """As it stands if it can be, since tidying would change a finder's name."""
    with suppress(ValueError, RecursionError):
        return json.loads(text.strip("\ufeff\x1a\n"))
    with suppress(ValueError, RecursionError):
        return json.loads(decode(text, MAX_ARCHIVE_BYTES))
    return None


def _entries(document: Any) -> Iterator[Entry]:
    if isinstance(document, list):
        sections = {"entry": document}
    elif "records" in document or "proofs" in document:
        sections = {"record": document.get("records", []), "proof": document.get("proofs", [])}
    elif "puzzle" in document or document.get("format") == FORMAT:
        sections = {"entry": [document.get("result") or document]}
    else:
        raise InputError("the JSON holds no records or proofs: give a file written by gridhunt export")
    for name, section in sections.items():
        for number, content in enumerate(section if isinstance(section, list) else [section], start=1):
            yield Entry(f"{name} {number}", content)


def _entries_by_line(text: str) -> Iterator[Entry]:
    """Damaged lines that follow each other are one entry. NULs may have covered a line's end, so they end one too."""
    pieces = (
        (number, _parsed(piece.strip().removesuffix(",")) if "{" in piece else None)
        for number, line in enumerate(text.split("\n"), start=1)
        for piece in re.split(r"(\0+)", line)
        if not _FRAMING.fullmatch(piece)
    )
    for is_whole, run in groupby(pieces, lambda piece: isinstance(piece[1], dict)):
        if is_whole:
            yield from (Entry(f"line {number}", content) for number, content in run)
        else:
            first = next(run)[0]
            last = max((number for number, _ in run), default=first)
            yield Entry(f"line {first}" if first == last else f"lines {first} to {last}", None)
    if text.lstrip().startswith(f'{{"format": "{_FORMAT}"') and not text.rstrip().endswith("\n]}"):
        yield Entry("the end of the file", None)
