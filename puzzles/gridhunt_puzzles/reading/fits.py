"""Lays a table on a board, and works out the board when none is named."""

from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, groupby
from typing import NamedTuple

from gridhunt_puzzles.boards import KINDS, MAX_CELLS, Board
from gridhunt_puzzles.errors import InputError
from gridhunt_puzzles.reading.tables import Table, aligned, is_even

Cells = tuple[int | None, ...]

_LEGAL_BY_CHANCE = 16  # so few small numbers may make a game in a shape that was not meant


class Fit(NamedTuple):
    board: str  # its spec
    values: Cells
    guessed: bool = False  # the lines do not show this shape, so only a (nearly) legal game speaks for it


def _flat(table: Table) -> Cells:
    return tuple(entry.value for row in table for entry in row)


def on_board(table: Table, board: Board) -> Iterator[Fit]:
    lengths = [len(list(row)) for _, row in groupby(board.cells, key=lambda cell: cell[0])]
    flat = _flat(table)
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
    count = len(_flat(table))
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
