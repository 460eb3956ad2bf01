"""What `export` writes, for the command and for the Python API."""

import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from itertools import product
from pathlib import Path

from gridhunt import arguments
from gridhunt_coordinator.clients.base import Client
from gridhunt_coordinator.exports import archive, bundle, oeis, sequences, tables
from gridhunt_coordinator.exports.output import write_export, write_folder
from gridhunt_coordinator.exports.records import WRITERS
from gridhunt_coordinator.exports.sheets import as_sheet
from gridhunt_puzzles.boards.ranges import expand, is_range
from gridhunt_puzzles.errors import InputError, NotFound, either, quoted
from gridhunt_puzzles.referee import Problem

_RECORD_FORMATS = (*WRITERS, "sheet", "proof", "progress", "bundle")
_TABLE_FORMATS = ("csv", "markdown", "bfile", "oeis", "bundle")
_TABLES = "nxn, mxn, 2xn, hex:n or 2..9"
_RANGE = re.compile(r"([0-9]+)\.\.([0-9]+)")

Export = str | dict[str, bytes]  # a file's text, or a folder's files
Warn = Callable[[str], None]


def export(
    client: Client,
    puzzle: str | None,
    board: str | None,
    neighbours: str | None,
    form: str | None,
    output: str | None,
    *,
    by: str | None = None,
    warn: Warn = warnings.warn,
) -> str | None:
    """The text, which is also written to `output` if that is given. A bundle is a folder, and has no text.

    Without a puzzle, or with the format `archive`, it is every record and proof. A board with letters or ranges for
    its sides, or none, makes a table.
    """
    is_table = board is None or bool(_pattern(board))
    form = form.lower() if form else _format_of(Path(output), is_table) if output and puzzle else None
    if by is not None and form != "oeis" and not (form == "bundle" and is_table):
        raise InputError("an author is named only in an OEIS entry: add --format oeis")
    if form == "bundle" and output is None:
        raise InputError("a bundle is a folder: name it with --output DIR")
    made: Export
    if puzzle is None or form == "archive":
        if board or neighbours or form not in (None, "json", "archive"):
            raise InputError("the archive of all records is JSON, and takes at most a puzzle")
        made = archive.write_archive(client, puzzle)
    elif board is None or is_table:
        made = _table(client, puzzle, board or "nxn", neighbours, form or (board and "markdown"), by, warn)
    else:
        made = _record(client, arguments.problem(puzzle, board, neighbours), form or "text")
    if isinstance(made, dict):
        write_folder(Path(str(output)), made)
        return None
    if output is not None:
        write_export(Path(output), made)
    return made


def _pattern(board: str) -> str | None:
    """That of a range is the table which it is a part of."""
    if not is_range(board):
        return tables.pattern_of(board)
    letters = re.sub("n[xX\xd7]n", "mxn", _RANGE.sub("n", board.strip()))
    if pattern := tables.pattern_of(letters) or tables.pattern_of(f"{letters}xn"):
        return pattern
    raise InputError(f"the range {quoted(board)} is no part of a table such as {_TABLES}")


def _format_of(file: Path, is_table: bool) -> str | None:
    """None if the name leaves it open."""
    suffix = file.suffix.lower()[1:]
    if is_table and suffix not in ("", "txt", "csv", "md"):
        raise InputError(f"cannot write a table as a {quoted(file.suffix)} file: use .csv or .md, or give --format")
    if is_table:
        return "bfile" if re.fullmatch(r"b[0-9]{6}\.txt", file.name) else {"csv": "csv", "md": "markdown"}.get(suffix)
    if suffix in ("png", "pdf", "xlsx", "xls", "jpg", "html"):
        raise InputError(f"cannot write a .{suffix} file: use .txt, .json, .csv or .svg")
    return suffix if suffix in _RECORD_FORMATS and suffix != "bundle" else None


def _record(client: Client, problem: Problem, form: str) -> Export:
    if form not in _RECORD_FORMATS:
        advice = f"or for a table leave the board out, or write {_TABLES}"
        raise InputError(f"unknown format {quoted(form)} for a board: use {either(_RECORD_FORMATS)}; {advice}")
    if form == "bundle":
        return bundle.record_bundle(client, problem)
    if form == "sheet":
        with suppress(NotFound):
            return as_sheet(problem, client.record(problem))
        return as_sheet(problem, None)
    if form == "progress":
        return archive.write_progress(client, problem)
    if form == "proof":
        return client.manifest(problem).decode().rstrip() + "\n"
    return WRITERS[form](client.record(problem))


def _table(
    client: Client, puzzle: str, boards: str, neighbours: str | None, form: str | None, by: str | None, warn: Warn
) -> Export:
    if form not in _TABLE_FORMATS:
        raise InputError(f"give a board for a record, --format {either(_TABLE_FORMATS)} for a table, or --all")
    expand([boards])  # refuses a range that runs backwards or is too long
    table = tables.Table.of(puzzle, str(_pattern(boards)), neighbours, client.records(puzzle))
    ranges = [range(int(first), int(last) + 1) for first, last in _RANGE.findall(boards)]
    wanted = set(product(*ranges)) if ranges else None
    if wanted is not None and not wanted & table.known.keys():
        raise NotFound(f"no record is known for {puzzle} on {boards}")
    if form in ("csv", "markdown"):
        return (tables.as_csv if form == "csv" else tables.as_markdown)(table.only(wanted or table.known))
    whole = sequences.Sequence.of(table)
    sequence = whole.within(wanted) if wanted else whole
    if form == "bfile":
        return sequences.as_bfile(sequence)
    try:
        text = oeis.as_oeis(sequence, by)
    except oeis.NothingNew as error:
        if form == "oeis":
            raise
        text = ""
        warn(f"the bundle has no text for the OEIS, as {error}")
    if len(whole.terms) < oeis.MIN_TERMS:
        warn(f"the OEIS asks for at least {oeis.MIN_TERMS} terms: {whole.how_to_extend()}")
    return text if form == "oeis" else bundle.sequence_bundle(client, sequence, text)
