"""From lines to tables of entries: as typed, and without the padding and headings that may frame them."""

import re
from collections.abc import Iterator
from itertools import groupby

from gridhunt_puzzles.reading.entries import BLANK, Row, Style, cut
from gridhunt_puzzles.reading.lines import Line

Table = list[Row]


def paragraphs(lines: list[Line]) -> list[list[Line]]:
    return [list(group) for _, group in groupby(lines, key=lambda line: line.paragraph)]


def blocks(lines: list[Line]) -> list[list[Line]]:
    """Paragraphs, joined where they may be parts of one grid because they are equally wide."""
    joined = groupby(paragraphs(lines), key=lambda paragraph: max(line.count for line in paragraph))
    return [[line for paragraph in group for line in paragraph] for _, group in joined]


def table_of(lines: list[Line], style: Style) -> Table:
    rows = [(line.number, line.body) for line in lines]
    if len(rows) == 1:
        rows = [(rows[0][0], body) for body in _rows_of_one_line(rows[0][1])]
    return [row for number, body in rows if (row := cut(body, style, number))]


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
    if is_even(packed) or _ends_with_separators(table):
        yield packed
    yield from _without_headings(packed)
    if packed != tight:
        yield from _without_headings(tight)


def _ends_with_separators(table: Table) -> bool:
    """As a list that runs over several lines does."""
    return all(BLANK not in row[:-1] for row in table)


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
        if len(top) < width and [entry.value for entry in top] in (
            [len(body), width],
            [len(body)],
            [max(_top(body), 2)],
        ):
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
