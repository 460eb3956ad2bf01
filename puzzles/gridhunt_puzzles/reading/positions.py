"""Reads a drawn position in a game for two: rows of marks, and statements such as `to move: Z`."""

import re
from functools import lru_cache
from itertools import pairwise

from gridhunt_puzzles.boards import Board, Order
from gridhunt_puzzles.errors import IllegalGame, InputError, quoted
from gridhunt_puzzles.game_rules import Diagram, for_two, pair
from gridhunt_puzzles.reading.markup import ROW_END, plain
from gridhunt_puzzles.referee import Problem
from gridhunt_puzzles.text_files import check_no_spreadsheet_error, decode, fields

MAX_POSITION_BYTES = 2**18

_IS = r"[\"']?[ \t]*+[:=,;|\t][ \t\"'|]*+"
_CELL = r"\(?[0-9]{1,4} ?, ?[0-9]{1,4}\)?"
_MOVER = re.compile(rf"\b(?:(?:to (?:move|play)|turn){_IS}(\w++)|(\w++) to (?:move|play)\b)", re.IGNORECASE)
_LINKS = re.compile(rf"\blinks?{_IS}(none\b|(?:{_CELL} ?- ?{_CELL}[ \t,;\"]*+)++)", re.IGNORECASE)
_LAST = re.compile(rf"\blast(?: move| stone)?{_IS}(none\b|{_CELL})", re.IGNORECASE)
_STATEMENT = re.compile(rf"(?:{_MOVER.pattern}|{_LINKS.pattern}|{_LAST.pattern})[ \t,;|\"]*+", re.IGNORECASE)
_WORD = r"(?!(?:{})++(?![^\W\d_]))[^\W\d_]{{3}}"  # three letters, unless they are the players' own
_LIKE_A_STATEMENT = (
    r"\b(?:links?|last)\b.*[0-9] ?, ?[0-9]|^(?=.*\b(?:{})\b).*\b(?:mov|play|turn|next|start|first|begin)"
)
_RULE = re.compile(r"[\s|+:=~-]*?(?:--|==|~~)[\s|+:=~-]*+")
_MARK = re.compile(r"[0-9]++|[^\s,;:|&\"'()\[\]{}]")
_EMPTY = frozenset(".-_0")


@lru_cache(maxsize=32)
def read_position(problem: Problem, drawing: str) -> tuple[Problem, Order]:
    """The problem and the opening whose games go on from the position. Raises InputError if in any doubt."""
    rules, board = for_two(problem.rules), problem.board
    text = plain(decode(drawing, MAX_POSITION_BYTES))
    check_no_spreadsheet_error(text)
    mover = _stated(_MOVER, text, "who is to move")
    links, last = _stated(_LINKS, text, "the links"), _stated(_LAST, text, "the last stone")
    sides = [side.upper() for side in rules.sides]
    if mover is not None and mover not in sides:
        raise InputError(f"{quoted(mover)} cannot be the one to move: write {' or '.join(rules.sides)}")
    ends = _cells(board, links or "")
    diagram = Diagram(
        marks=_marks(board, _lines(_STATEMENT.sub("", text), sides, links is not None)),
        mover=None if mover is None else sides.index(mover),
        links=tuple(sorted(set(map(pair, ends[::2], ends[1::2])))),
        last=None if last is None else _cells(board, last),
    )
    set_up, opening = rules.set_up(board, diagram)
    return Problem(set_up, board), opening


def starting_at(problem: Problem, start_text: str | None) -> Problem:
    """Undoes `start_of`."""
    if start_text is None:
        return problem
    started, opening = read_position(problem, start_text)
    if opening:
        raise InputError(f"a game of {problem.rules.name} is written from the empty board, not from a position")
    return started


def _stated(pattern: re.Pattern[str], text: str, what: str) -> str | None:
    found = {"".join(match.groups("")).upper() for match in pattern.finditer(text)}
    if len(found) > 1:
        raise InputError(f"the position states {what} more than once")
    return found.pop() if found else None


def _cells(board: Board, text: str) -> Order:
    numbers = list(map(int, re.findall("[0-9]+", text)))
    try:
        return board.order_of(zip(numbers[::2], numbers[1::2], strict=True))
    except IllegalGame as error:
        raise InputError(str(error).partition(": ")[2]) from None


def _lines(text: str, sides: list[str], links_are_listed: bool) -> list[str]:
    """Those that may be rows: not titles, comments or ruled lines. A slash ends a row too."""
    lines, stones = [], "|".join(re.escape(side) for side in sides if len(side) == 1) or "(?!)"
    for line in text.split("\n"):
        if re.search(_LIKE_A_STATEMENT.format(stones), line[:200], re.I):
            raise InputError(f'cannot read {quoted(line.strip())}: write "to move: N", "links: 0,0-1,1" or "last: 1,1"')
        if re.fullmatch(r"\s*+[/\\][/\\\s]*+", line):
            if not links_are_listed:
                raise InputError('links cannot be read from a drawing: list them, as in "links: 0,0-1,1 1,1-2,0"')
        elif not (re.search(_WORD.format(stones), line := line.partition("#")[0], re.I) or _RULE.fullmatch(line)):
            lines += re.split(f"[/{ROW_END}]|(?<=\\]), ?(?=\\[)", line)
    return lines


def _marks(board: Board, lines: list[str]) -> tuple[str | None, ...]:
    """Every cell must have its mark, unless a table's delimiters show exactly which cells are blank."""
    lengths = board.row_lengths
    marked = [row for line in lines if (row := _MARK.findall(line))]
    for rows in (marked, *(_table(lines, delimiter) for delimiter in ",;\t|")):
        if list(map(len, rows := _without_labels(rows, lengths))) == lengths:
            return tuple(None if mark in _EMPTY else mark.upper() for row in rows for mark in row)
    rows = _without_labels(marked, lengths)
    fault = f"the position has {len(rows)} rows with marks, and the board {board.name} has {len(lengths)}"
    if len(rows) == len(lengths):
        odd = next(number for number, row in enumerate(rows) if len(row) != lengths[number])
        fault = f"row {odd} ({quoted(' '.join(rows[odd]))}) has {len(rows[odd])} cells and not {lengths[odd]}"
    raise InputError(f"{fault}: write a dot in each empty cell, and nothing else on a row's line")


def _table(lines: list[str], delimiter: str) -> list[list[str]]:
    rows = (re.sub(r"^ *+\||\| *+$", "", line) for line in lines if delimiter in line and line.strip(" "))
    return [[field.strip("'\"") or "." for field in fields(row, delimiter)] for row in rows]


def _without_labels(rows: list[list[str]], lengths: list[int]) -> list[list[str]]:
    """A line of column labels above or below, and a label before each row."""
    if len(rows) > len(lengths) and _counts(rows[0][-max(lengths) :]):
        rows = rows[1:]
    if len(rows) > len(lengths) and _counts(rows[-1][-max(lengths) :]):
        rows = rows[:-1]
    if [len(row) - 1 for row in rows] == lengths and _counts([row[0] for row in rows]):
        rows = [row[1:] for row in rows]
    return rows


def _counts(labels: list[str]) -> bool:
    """Whether these are consecutive numbers or letters, rising or falling."""
    if not all(re.fullmatch("[0-9]{1,4}|[A-Ma-m]", label) for label in labels):
        return False
    places = [int(label) if label.isdigit() else ord(label) for label in labels]
    return any(all(b - a == step for a, b in pairwise(places)) for step in (1, -1))
