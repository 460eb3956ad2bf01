"""From a file's name to its bytes, and from bytes to text."""

import csv
import logging
import os
import re
import sys
from contextlib import nullcontext

from gridhunt_puzzles.errors import InputError, quoted

MAX_BYTES = 4 * 2**20
_BYTES_A_LINE = 16  # sets the limit on lines from the limit on bytes

# Box drawing as ASCII: an upright, also one that was drawn in DOS, is a bar, and the rest is ~.
BOX_DRAWING = dict.fromkeys(range(0x2500, 0x2580), "~") | dict.fromkeys(
    map(ord, "\u2502\u2503\u2506\u2507\u250a\u250b\u2551\xa6\uff5c\xb3\xba"), "|"
)
_INVISIBLE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\ufeff\u200b-\u200f\u202a-\u202e\u2060\xad\x1a]")

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # it warns of every empty file


def read_file(name: str, limit: int = MAX_BYTES) -> bytes:
    """The content of a file, or of standard input for "-". Reads at most one byte past the limit."""
    shown = "standard input" if name == "-" else quoted(name, 200)
    if name == "-" and sys.stdin is None:
        raise InputError("cannot read standard input: it is closed")
    try:
        with nullcontext(sys.stdin.buffer) if name == "-" else open(os.path.expanduser(name), "rb") as file:  # noqa: PTH111, PTH123 (Path's raises for an unknown user)
            data = file.read(limit + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {shown}: {getattr(error, 'strerror', None) or error}") from None
    _check_size(len(data), limit, shown)
    return data


def _check_size(size: int, limit: int, shown: str) -> None:
    if size > limit:
        raise InputError(f"{shown} is too large: the limit is {limit / 2**20:g} MiB")


def decode(data: bytes | str, limit: int = MAX_BYTES) -> str:
    """Text with plain line ends and ASCII digits, without colour codes or invisible characters."""
    _check_size(len(data), limit, "the input")
    text = data if isinstance(data, str) else characters(data)
    lines = _INVISIBLE.sub("", text).replace("\r\r\n", "\n").splitlines()
    if len(lines) > limit // _BYTES_A_LINE:
        raise InputError(f"the input is too long: the limit is {limit // _BYTES_A_LINE:,} lines")
    text = "\n".join(lines)
    if re.search(r"[\x00-\x08\x0e-\x1b]", text) or text.startswith(("{\\rtf", "%PDF")):
        cause = "the input is binary, cut short, or UTF-16 or UTF-32 without a byte-order mark"
        raise InputError(f"{cause}: save the sheet as CSV, or else as plain text, in UTF-8")
    digits = {ord(sign): str(int(sign)) for sign in set(text) if sign.isdecimal() and not sign.isascii()}
    return text.translate(digits) if digits else text


def check_no_spreadsheet_error(text: str) -> None:
    """These begin with #, so they would pass for comments."""
    if error := re.search(r"#(?:N/A\b|NV\b|[A-Z/0]{3,7}[!?])", text):
        line = text.count("\n", 0, error.start()) + 1
        raise InputError(f"line {line}: a spreadsheet wrote the error {error[0]} in place of a value")


def board_text(data: bytes | str) -> str:
    """Without mail's quoting, code fences or the line that names a spreadsheet's separator."""
    text = decode(data)
    check_no_spreadsheet_error(text)
    return re.sub(r"(?m)^(?:```|~~~|sep=).*", "//", re.sub(r"(?m)^(?!>>[a-z]++6<<)(?: ?>)++ ?", "", text))


def fields(line: str, delimiter: str) -> list[str]:
    try:
        return [field.strip() for field in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
    except csv.Error as error:
        raise InputError(f"{quoted(line)} is not a row of a table: {error}") from None


def characters(data: bytes) -> str:
    """The text as it was written, where `decode` tidies it."""
    from bs4 import UnicodeDammit  # slow to import, and most commands read no file

    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
