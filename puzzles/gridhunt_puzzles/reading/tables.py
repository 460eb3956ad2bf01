"""From lines to tables of entries, and from those to a board's cells. A text may allow several of each."""

import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from itertools import accumulate, product
from typing import NamedTuple

from gridhunt_puzzles.boards import KINDS, MAX_CELLS, Board
from gridhunt_puzzles.errors import InputError, quoted
from gridhunt_puzzles.reading.lines import EMPTY_WORDS, SCIENTIFIC, Line

MAX_CELL_DIGITS = 1000  # a value at most doubles with each move, so no cell passes 2^1023
_EMPTY = rf"(?<![^\s,;|&(\[{{\"'])(?:\.{{1,3}}|-{{1,3}}|_++|\?|{EMPTY_WORDS})(?![^\s,;|&)\]}}\"'])"
Cells = tuple[int | None, ...]

_LEGAL_BY_CHANCE = 16  # so few small numbers may make a game in a shape that was not meant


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


def _cut(body: str, style: Style, line: int) -> Row:
    """The entries of a row. Whatever is neither a number nor a sign for an empty cell only parts them."""
    if style.dots_pad:
        body = body.replace(".", " ")
    if style.dashes_link:
        body = re.sub(r"(?<=[0-9.]) *+<?-++>? *+(?=[0-9.])", lambda link: " " * len(link[0]), body)
    delimiter = next((sign for sign in "|&;\t," if sign in body), None)
    if delimiter in (";", "\t"):
        body = re.sub(r"(?<=[0-9]),00?(?![0-9,])", lambda cents: " " * len(cents[0]), body)
    grouped = rf"[1-9][0-9]{{0,2}}(?:{re.escape(style.thousands)}[0-9]{{3}}(?![0-9]))++|" if style.thousands else ""
    number = rf"(?:(?<![^\s,;|&(\[{{])-)?(?:{SCIENTIFIC}|(?:{grouped}[0-9]++)(?:\.[0-9]++)?)"
    row: Row = []
    position = 0
    for found in re.finditer(f"(?P<number>{number})|{_EMPTY}", body):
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
    cell = f"(?:[0-9.]|{EMPTY_WORDS})"
    for sign in ";/|":
        parts = [part for part in body.split(sign) if re.search(cell, part)]
        if len(parts) > 1 and all(re.search(rf"{cell}(?:\s|,\s|,(?![0-9]{{3}}\b))\s*+{cell}", part) for part in parts):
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
        sizes = ([len(body), width], [len(body)], [max([2, *filter(None, _flat(body))])])
        if len(top) < width and list(_flat([top])) in sizes:
            yield body
    score = max(filter(None, _flat(table[:-1])), default=0)
    if is_even(table[:-1]) and len(table) > len(top) > 2 and _flat(table[-1:]) == (score,):
        yield table[:-1]
    if len(table) > 2 and is_even(table) and len(top) > 1:
        margin = [row[0] for row in table]
        bulleted = len(top) == len(table) + 1 and all(entry.value is None for entry in margin)
        if _counts_up(margin) or _counts_up(margin[::-1]) or bulleted:
            yield [row[1:] for row in table]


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


class Fit(NamedTuple):
    board: str  # its spec
    values: Cells
    guessed: bool = False  # the lines do not show this shape, so only a (nearly) legal game speaks for it


def _flat(table: Table) -> Cells:
    return tuple(entry.value for row in table for entry in row)


def on_board(table: Table, board: Board) -> Iterator[Fit]:
    flat, lengths = _flat(table), board.row_lengths
    if len(flat) == board.size:
        shown = list(map(len, table)) == lengths or 1 in (len(table), len(lengths), max(map(len, table)))
        yield Fit(board.spec, flat, guessed=not (shown or _wrapped_width(table) == board.columns))
    if (values := _by_position(table, board)) is not None:
        yield Fit(board.spec, values)
    if not is_even(table) and (columns := aligned(table)) and (values := _by_position(columns, board)) is not None:
        yield Fit(board.spec, values, guessed=True)
    if board.kind.ragged:
        packed = [kept for row in table if (kept := [entry for entry in row if entry.value])]
        if list(map(len, packed)) == lengths:
            yield Fit(board.spec, _flat(packed))


def _by_position(table: Table, board: Board) -> Cells | None:
    """For a table that also has places where the board has no cell. Its top and left margins may be cut off."""
    entries = {(r, c): entry for r, row in enumerate(table) for c, entry in enumerate(row)}
    for top, left in ((0, 0), (board.cells[0][0], min(column for _, column in board.cells))):
        places = [(row - top, column - left) for row, column in board.cells]
        spare = [entries[place] for place in entries.keys() - set(places)]
        filled = any(entry.value if board.kind.ragged else entry.text for entry in spare)
        if all(place in entries for place in places) and not filled:
            return tuple(entries[place].value for place in places)
    return None


def on_any_board(table: Table) -> Iterator[Fit]:
    flat = _flat(table)
    if not 0 < len(flat) <= MAX_CELLS:
        return
    rows, lengths = len(table), list(map(len, table))
    listed = rows == 1 or rows == len(flat)
    if is_even(table):
        yield Fit(f"{rows}x{len(table[0])}", flat, guessed=listed and len(flat) > 3)
    elif specs := [spec for kind in KINDS.values() if (spec := kind.spec_with_rows(lengths))]:
        yield Fit(specs[0], flat)
    elif (columns := aligned(table)) and rows * len(columns[0]) <= MAX_CELLS:
        yield Fit(f"{rows}x{len(columns[0])}", _flat(columns), guessed=True)
    for width in range(2, len(flat) // 2 + 1):
        square = width * width == len(flat)
        # Even rows show their shape, unless each row of a square has been wrapped into equal parts.
        wrapped = square and width > len(table[0]) if is_even(table) else _could_wrap(table, width)
        if len(flat) % width == 0 and (listed or wrapped):
            shown = (listed and square) or _wrapped_width(table) == width
            yield Fit(f"{len(flat) // width}x{width}", flat, guessed=not shown)


def _could_wrap(table: Table, width: int) -> bool:
    """Whether uneven lines may be rows of this width, rather than rows of which one has lost or gained cells."""
    ends = list(accumulate(map(len, table)))
    if set(range(width, ends[-1], width)) <= set(ends):
        return True
    usual, count = Counter(map(len, table)).most_common(1)[0]
    one_odd_row = count == len(table) - 1 > 2 and len(table[-1]) >= usual
    return not one_odd_row and (ends[-1] == width * width or ends[-1] > _LEGAL_BY_CHANCE)


def _wrapped_width(table: Table) -> int | None:
    """The width of rows that all wrap in the same way, as in 3, 1, 3, 1, 3, 1, 3, 1."""
    lengths = list(map(len, table))
    row = lengths[: lengths.index(min(lengths)) + 1]
    return sum(row) if 1 < len(row) < len(lengths) and lengths == row * (len(lengths) // len(row)) else None


def misfit(table: Table, board: Board | None) -> InputError:
    """Why a table could be laid on no board."""
    count = len(cells := _flat(table))
    if cells.count(None) == count:
        return InputError("found no grid and no moves in the input")
    if count > MAX_CELLS and board is None:
        return InputError(f"the grid has {count:,} cells, and the limit is {MAX_CELLS:,}")
    usual = Counter(map(len, table)).most_common(1)[0][0]
    if board and (is_even(table) or board.kind.ragged or not board.lattice):
        shape = f"is {len(table)}x{usual}" if is_even(table) else f"has {count} cells in {len(table)} rows"
        return InputError(f"the grid {shape}, which does not fit the board {board.name} ({board.size} cells)")
    if is_even(table):
        error = InputError(f"the {count} numbers make no legal game on any rectangle: put each row on a line")
        return error.advising(", or give --board", "board")
    odd = next(row for row in range(len(table)) if len(table[row]) != usual)
    row = f"row {odd}, which starts with {next((entry.text for entry in table[odd] if entry.text), '')},"
    grouped = any(len(entry.text) == 3 for entry in max(table, key=len)[1:])  # as in 1,1,1,239,2,473
    advice = ". If one sign parts both cells and thousands, leave it out of the numbers" * grouped
    return InputError(f"the rows differ in length: {row} has {len(table[odd])} cells and others have {usual}{advice}")
