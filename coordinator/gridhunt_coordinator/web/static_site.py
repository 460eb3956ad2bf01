"""The static atlas: the dashboard's record pages as plain files, which work on any web host or from a folder."""

from collections.abc import Iterator
from pathlib import Path

from gridhunt_coordinator.clients.base import Client
from gridhunt_coordinator.exports.records import WRITERS
from gridhunt_coordinator.results.catalogue import Standing
from gridhunt_coordinator.schemas.views import Credit, Result
from gridhunt_coordinator.store.files import explained
from gridhunt_coordinator.store.problems import Name
from gridhunt_coordinator.web import pictures
from gridhunt_coordinator.web.record_lists import RecordList
from gridhunt_coordinator.web.rendering import STATIC, Links, render
from gridhunt_puzzles.referee import RULES, rules_of

_INDEX, _MARK = Links("").records, "· gridhunt</title>".encode()
_STATIC = ("base.css", "records.css", "replay.js", "icon.svg")


def write_site(client: Client, folder: Path) -> int:
    """Returns the number of records written. Files in the folder that are not the site's are left alone."""
    records = client.records()
    files, index = dict(_files(client, records)), folder / _INDEX
    with explained(folder):
        is_ours = index.is_file() and _MARK in index.read_bytes()
        if not is_ours and (taken := next((name for name in files if (folder / name).exists()), None)):
            raise OSError(f"its {taken} is no part of an atlas. Choose another folder")
        for name in (_INDEX, *files):  # the index first, so that an interrupted export can be repeated
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content.encode() if isinstance(content := files[name], str) else content)
    return len(records)


def _files(client: Client, records: list[Result]) -> Iterator[tuple[str, str | bytes]]:
    top, inner, lists = Links(""), Links("../"), []
    for name in _STATIC:
        yield f"static/{name}", (STATIC / name).read_bytes()
    for puzzle in dict.fromkeys([*RULES, *(record.puzzle for record in records)]):
        known = {record.problem: record for record in records if record.puzzle == puzzle}
        rows = {key: Standing(key, str(r.score), r.bound, r.status, r.credit or Credit()) for key, r in known.items()}
        names = [Name(record.board, record.board_spec, record.neighbours) for record in known.values()]
        lists.append(listed := RecordList(rules_of(puzzle), names, rows.get))
        if (showcase := listed.showcase) and (game := known[showcase.problem].game):
            yield top.to(showcase.problem, "thumbnail.svg"), pictures.thumbnail(game)
        for problem, record in known.items():
            yield top.to(problem), render("record", inner, record=record, history=client.history(problem))
            for kind, write in WRITERS.items():
                yield top.to(problem, kind), write(record)
            if record.bound is not None:
                yield top.to(problem, "proof"), client.manifest(problem)
    yield top.records, render("records", top, lists=lists, number=None, limit=None)
