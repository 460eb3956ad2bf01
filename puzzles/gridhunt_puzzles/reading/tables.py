"""From lines to tables of entries. Some signs have two meanings, so a text may have several styles and tables."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from itertools import product
from typing import NamedTuple

from gridhunt_puzzles.errors import InputError, quoted
from gridhunt_puzzles.reading.lines import EMPTY_WORDS, SCIENTIFIC, Line

MAX_CELL_DIGITS = 1000  # a value at most doubles with each move, so no cell passes 2^1023
_DELIMITERS = "|&;\t,"


class Entry(NamedTuple):
    value: int | None  # None where the cell is empty
    text: str  # "" for a blank field, which may be an empty cell or only padding
    start: int = 0
    end: int = 0


BLANK = Entry(None, "")
Row = list[Entry]
Table = list[Row]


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


def _cut(body: str, style: Style, line: int) -> Row:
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
    return [BLANK] * (gap.count(delimiter) - 1 + (0 if delimiter == "|" else ends)) if delimiter else []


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


def table_of(lines: list[Line], style: Style) -> Table:
    bodies = [(line, body) for line in lines for body in ([line.body] if lines[1:2] else _rows_of_one_line(line.body))]
    return [row for line, body in bodies if (row := _cut(body, style, line.number))]


def _rows_of_one_line(body: str) -> list[str]:
    """Cuts `1 2; 4 3` or `1 2 / 4 3`."""
    for sign in ";/|":
        parts = [part for part in body.split(sign) if re.search(r"[0-9.]", part)]
        if len(parts) > 1 and all(re.search(r"[0-9.](?:\s|,\s|,(?![0-9]{3}\b))\s*+[0-9.]", part) for part in parts):
            return parts
    return [body]


def is_even(table: Table) -> bool:
    return len({len(row) for row in table}) == 1


def trimmed(table: Table) -> Table:
    """Without the rows and columns that hold only blank fields, and the lone dots that stand for blank lines."""
    table = [row for row in table if any(entry.text for entry in row)]
    width = max((len(row) for row in table if any(entry.value is not None for entry in row)), default=0)
    table = [row for row in table if len(row) <= width or any(entry.text != "-" for entry in row)]  # a dashed rule
    if any(len(row) > 1 for row in table):
        table = [row for row in table if len(row) > 1 or row[0].value is not None]
    if not any(BLANK in row for row in table):
        return table
    used = sorted({column for row in table for column, entry in enumerate(row) if entry.text})
    return [[row[column] if column < len(row) else BLANK for column in used] for row in table]


def variants(table: Table) -> Iterator[Table]:
    """The tables that the writer may have meant, the likeliest first."""
    tight = trimmed(table)
    packed = [kept for row in tight if (kept := [entry for entry in row if entry.text])]
    yield tight
    yield table
    if is_even(packed) or all(BLANK not in row[:-1] for row in table):  # a list that runs over lines ends them so
        yield packed
    yield from _without_headings(packed)
    if packed != tight:
        yield from _without_headings(tight)


def _counts_up(entries: Row) -> bool:
    values = [entry.value for entry in entries]
    return values in (list(range(len(values))), list(range(1, len(values) + 1)))


def _without_headings(table: Table) -> Iterator[Table]:
    """Drops numbered rows and columns, bullets, and a line that gives the size or the score."""
    if len(table) < 2:
        return
    top, body = table[0], table[1:]
    if is_even(body) and (width := len(body[0])) > 1:
        heading = [entry for entry in top if entry.value is not None]
        numbered = _counts_up(heading[1 - width :]) and _counts_up([row[0] for row in body])
        if numbered and len(body) > 1 and 1 < width - 1 <= len(heading) <= width:
            yield [row[1:] for row in body]
        if _counts_up(top) and len(top) == width > 2 and len(body) > 1:
            yield body
        sizes = ([len(body), width], [len(body)], [max(_top(body), 2)])
        if len(top) < width and [entry.value for entry in top] in sizes:
            yield body
    if is_even(table[:-1]) and len(table) > len(top) > 2 and [entry.value for entry in table[-1]] == [_top(table[:-1])]:
        yield table[:-1]
    if len(table) > 2 and is_even(table) and len(top) > 1:
        margin = [row[0] for row in table]
        bulleted = len(top) == len(table) + 1 and all(entry.value is None for entry in margin)
        if _counts_up(margin) or _counts_up(margin[::-1]) or bulleted:
            yield [row[1:] for row in table]


def _top(table: Table) -> int:
    return max(entry.value or 0 for row in table for entry in row)


def aligned(table: Table) -> Table | None:
    """Puts entries into columns by where they stand in their lines, for grids that leave empty cells as spaces."""
    column_of: dict[int, int] = {}
    column = edge = -1
    for start, end in sorted({(entry.start, entry.end) for row in table for entry in row}):
        column += start >= edge
        column_of[start], edge = column, max(edge, end)
    placed = [{column_of[entry.start]: entry for entry in row} for row in table]
    if list(map(len, placed)) != list(map(len, table)) or column >= 2 * max(map(len, table)):
        return None
    return [[row.get(place, BLANK) for place in range(column + 1)] for row in placed]
