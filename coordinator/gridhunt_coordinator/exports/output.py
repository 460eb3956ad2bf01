"""Writes an export where the user asked. A repeated command may replace its earlier file, and nothing else."""

import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

from gridhunt_coordinator.store.files import explained, replacing

_OPENING_BYTES = 2**22
# How each kind of export begins. The kinds that hold work, or that a person might have typed, replace only their own.
_KINDS = {
    "an archive": rb'\{\s*"format": ?"gridhunt-export"',
    "a proof": rb'\{\s*"format": ?"gridhunt-proof"',
    "an unfinished proof": rb'\{\s*"format": ?"gridhunt-progress"',
    "a record or a table": (
        rb'puzzle: .+\nboard: |\{"puzzle": |n,board,score,|m/n,|`\S+` on \S+ boards|%I A[0-9]{6}'
        rb"|(.+\n)++\npuzzle,.+\nboard,"
        rb'|<svg [^>]*(class="gh-game"|>\n<title>\S+ .*</title><rect width="100%")'
    ),
    "a b-file": rb"(#.*\n)*[0-9]+ -?[0-9]+\n",
}


def write_export(file: Path, text: str) -> None:
    """Always UTF-8 with plain line ends, whatever the locale."""
    data = text.encode()

    def objection(earlier: Path) -> str | None:
        with earlier.open("rb") as opened:
            opening = opened.read(_OPENING_BYTES)
        if (kind := _kind(opening)) is None:
            return None if opening == data[:_OPENING_BYTES] else "it exists, and is no export of gridhunt's"
        return None if kind == _kind(data[:_OPENING_BYTES]) else f"it holds {kind}, and this export is of another kind"

    with explained(file):
        if file.is_char_device() or file.is_fifo():  # such as /dev/stdout
            file.write_bytes(data)
            return
    with replacing(file, objection) as draft:
        draft.write_bytes(data)


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """The folder must be new or empty, and stays empty if a file cannot be written."""
    with explained(folder):
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise OSError("it is not empty")
        with tempfile.TemporaryDirectory(dir=folder) as draft:
            for name, content in files.items():
                Path(draft, name).parent.mkdir(parents=True, exist_ok=True)
                Path(draft, name).write_bytes(content)
            for entry in list(Path(draft).iterdir()):
                entry.rename(folder / entry.name)


def _kind(opening: bytes) -> str | None:
    return next((kind for kind, pattern in _KINDS.items() if re.match(pattern, opening)), None)
