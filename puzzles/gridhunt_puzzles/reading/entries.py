"""Cuts one row of a grid into entries. Some signs have two meanings, so a text may have several styles."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from itertools import product
from typing import NamedTuple

from gridhunt_puzzles.errors import InputError, quoted

MAX_CELL_DIGITS = 1000  # a value at most doubles with each move, so no cell passes 2^1023
EMPTY_WORDS = r"(?:[xX]{1,3}|null|NULL|None|Null|nil|N/A|n/a|NA|NaN|nan)"
SCIENTIFIC = r"[0-9](?:[.,][0-9]++)?[eE][+]?[0-9]{1,3}(?![0-9])"
_DELIMITERS = "|&;\t,"


class Entry(NamedTuple):
    value: int | None  # None where the cell is empty
    text: str  # "" for a blank field, which may be an empty cell or only padding
    start: int = 0
    end: int = 0


BLANK = Entry(None, "")
Row = list[Entry]


class Style(NamedTuple):
    thousands: str = ""  # the sign that groups digits
    dashes_link: bool = False  # a dash between two numbers is a drawn link, not an empty cell
    dots_pad: bool = False  # dots stand for spaces, as in old OEIS entries


def styles(text: str) -> Iterator[Style]:
    """Each way of taking the signs in this text, the plainest first."""
    groupers = [sign for sign in ",.\xa0 " if re.search(rf"[0-9]{re.escape(sign)}[0-9]{{3}}(?![0-9])", text)]
    links = [False, True] if re.search(r"[0-9](?! ++-[0-9]) *+<?-++>? *+[0-9]", text) else [False]
    for thousands, dashes_link in product(["", *groupers], links):
        yield Style(thousands, dashes_link)
    if re.search(r"\.\.[0-9]|[0-9]\.\.", text):
        yield Style(dots_pad=True)


@cache
def _entry_pattern(thousands: str) -> re.Pattern[str]:
    sign = re.escape(thousands)
    grouped = rf"[1-9][0-9]{{0,2}}(?:{sign}[0-9]{{3}}(?![0-9]))++|" if thousands else ""
    return re.compile(
        rf"(?P<number>(?:(?<![^\s,;|&(\[{{])-)?(?:{SCIENTIFIC}|(?:{grouped}[0-9]++)(?:\.[0-9]++)?))"
        rf"|(?P<empty>(?<![^\s,;|&(\[{{\"'])(?:\.{{1,3}}|-{{1,3}}|_++|\?|{EMPTY_WORDS})(?![^\s,;|&)\]}}\"']))"
    )


def cut(body: str, style: Style, line: int) -> Row:
    """The entries of a row. Whatever is neither a number nor a sign for an empty cell only parts them."""
    if style.dots_pad:
        body = body.replace(".", " ")
    if style.dashes_link:
        body = re.sub(r"(?<=[0-9.]) *+<?-++>? *+(?=[0-9.])", lambda link: " " * len(link[0]), body)
    delimiter = next((sign for sign in _DELIMITERS if sign in body), None)
    if delimiter in (";", "\t"):
        body = re.sub(r"(?<=[0-9]),00?(?![0-9,])", lambda cents: " " * len(cents[0]), body)
    row: Row = []
    position = 0
    for found in _entry_pattern(style.thousands).finditer(body):
        row += _blanks(body[position : found.start()], delimiter, ends=not row)
        value = _whole_number(found[0], style, line) if found["number"] else None
        row.append(Entry(value, found[0], *found.span()))
        position = found.end()
    return row + _blanks(body[position:], delimiter, ends=1 + (not row))


def _blanks(gap: str, delimiter: str | None, ends: int) -> Row:
    """The blank fields in a gap that reaches this many ends of the row. Bars frame a row; other signs only part it."""
    if delimiter is None:
        return []
    return [BLANK] * (gap.count(delimiter) - 1 + (0 if delimiter == "|" else ends))


def _whole_number(text: str, style: Style, line: int) -> int:
    if len(text) > MAX_CELL_DIGITS:
        raise InputError(f"line {line}: {quoted(text, 20)} has more digits than any cell can hold")
    if text.isdigit():
        return int(text)
    digits = text if "e" in text.lower() or not style.thousands else text.replace(style.thousands, "")
    number = Decimal(digits.replace(",", "."))
    if number != int(number):
        raise InputError(f"line {line}: {quoted(text)} is not a whole number")
    return int(number)


def lost_digits(text: str) -> str | None:
    """The first number in scientific notation that shows fewer digits than it has."""
    for found in re.finditer(SCIENTIFIC, text):
        mantissa, _, exponent = found[0].lower().partition("e")
        if int(exponent) > len(mantissa[2:]):
            return found[0]
    return None
