"""Shapes as people draw them in files. A # may be a cell or start a comment, and a doubt is refused."""

import re
import textwrap
from collections import Counter
from collections.abc import Sequence

from gridhunt_puzzles.errors import InputError, quoted
from gridhunt_puzzles.text_files import BOX_DRAWING, board_text, fields

_USUAL_MARKS = set("#Xx*1\u2588\u25a0\u2b1b")
_GAPS = set(". _-0\xa0\u3000\xb7\u2591\u25a1\u2b1c")
_NO_MARKS = _GAPS | set("\t;,")
_WORD = r"\b([^\W0-9_])(?!(?i:\1))[^\W0-9_]"
_COMMENT = re.compile(rf"//|<-|(?<!\S)#(?= ?{_WORD})|^\s*+#(?=\s++[^#</]*?(?:\w\w|[^\w\s#.,;*-]{{2}})|=)")
_RULE = re.compile(r"([^\s.0,;_-])\1*+|# ?[-_*]{3,}+ ?#?")


def shape_spec(data: bytes | str) -> str:
    text = re.sub(r"(?m)(?<=[01])\.0(?=[,;\t\]])|([,;\t] ?[01])\.0$", r"\1", _unframed(board_text(data)))
    rows = _rows(_unnested(text).replace('"', "").split("\n"))
    separator = next((sign for sign in "\t;," if any(sign in line.rstrip() for line in rows.values())), None)
    lines = [line.rstrip() for line in rows.values()]
    squares = [fields(line, separator) for line in lines] if separator else list(map(list, _unspaced(lines)))
    used = Counter(square for row in squares for square in row if square not in _GAPS and len(square) == 1)
    if not used:
        raise InputError("the shape has no cells: draw each cell as #")
    mark = max(used, key=used.__getitem__)
    for (number, line), row in zip(rows.items(), squares, strict=True):
        allowed = _USUAL_MARKS if mark in _USUAL_MARKS and not line.startswith("# ") else {mark}
        for odd in sorted(set(row) - allowed - _GAPS - {""}):
            raise InputError(f"line {number}: {quoted(odd)} is not a square: draw cells with one mark, gaps as dots")
    return "shape:[" + ",".join("".join("#" if square in used else "." for square in row) for row in squares) + "]"


def _unframed(text: str) -> str:
    """Without the rules and bars of a box, or Markdown's empty heading. Bars between squares make a table."""
    text = text.translate(BOX_DRAWING)
    if not re.search(r"(?m)^ *+\|.*\| *+$", text):
        return text
    text = re.sub(r"(?m)^(?:\|[ |]*+\n(?=\|))?[ |:]*+(?:[+~=]|---)[-+~=|: ]*+$\n?", "", text)
    return textwrap.dedent(re.sub(r"(?m)^ *+\|(.*)\| *+$", lambda row: row[1].replace("|", ","), text))


def _unnested(text: str) -> str:
    """Turns a list of lists, or of strings, into a row a line."""
    start = re.search(r"^(?:\w++ ?= ?)?(?:[\w.]++\()?[\[{](?=\s*+[\[{\"'])", text, re.MULTILINE)
    if not start:
        return text
    head, tail = text[: start.start()], text[start.end() :]
    if re.match(r"\s*+.0, ?0\W++[01], ?[01][\]}]", tail):
        raise InputError("this may be a list of coordinates: draw the shape, or give its rows as 0 and 1")
    row = r"\[([^\[\]]*+)\]|\{([^{}]*+)\}|\"([^\"]*+)\"|'([^']*+)'"
    tail = re.sub(r"(?i)false", "0", re.sub(r"(?i)true", "1", tail))
    tail = re.sub(rf"[\s,]*+(?:{row}),?", lambda found: "\n" + re.sub("['\n]", "", "".join(found.groups(""))), tail)
    return head + re.sub(r"(?m)[\]}]\)?;?[ \t]*+$", "", tail.removeprefix("\n"))


def _rows(lines: list[str]) -> dict[int, str]:
    """The drawing's lines by number. After a title, the paper starts at the first line that is not blank."""
    parts = {number: _COMMENT.split(line, maxsplit=1)[0] for number, line in enumerate(lines, start=1)}
    prose = {number for number, part in parts.items() if re.search(_WORD, part)}
    drawn = {number: part for number, part in parts.items() if part.strip(" \t,;") and number not in prose}
    notes = {number for number in parts.keys() - drawn.keys() if lines[number - 1].strip(" \t,;")}
    notes |= _decoration(lines, drawn, notes)
    numbers = [number for number in drawn if number not in notes]
    marks = {sign for number in numbers for sign in drawn[number]} - _NO_MARKS
    for number in sorted(prose) if numbers else ():
        first = parts[number].split()[0]
        heading = number < numbers[0] and re.match(r"#++ \w", parts[number])
        like_a_row = _mostly(first, marks) or _mostly(re.split(r" *+[,;\t] *+", parts[number]), marks | {"0"})
        if not heading and (like_a_row or _mostly([*parts[number].split(), ""], marks | {"0"})):
            raise InputError(f"line {number}: {quoted(lines[number - 1].strip())} is neither a row nor a comment")
        if numbers[0] < number < numbers[-1]:
            raise InputError(f"line {number}: there is text inside the drawing")
    for number in numbers:
        if lines[number - 1].startswith(f"{drawn[number]}#") and re.search(r"\S \S $", drawn[number]):
            raise InputError(f"line {number}: the last # may be a cell or start a comment: start the comment with //")
    if not numbers:
        return {}
    top = numbers[0] if min(notes, default=numbers[0]) < numbers[0] else 1
    return {number: parts[number] for number in range(top, numbers[-1] + 1) if number not in notes}


def _mostly(squares: Sequence[str], marks: set[str]) -> bool:
    """Whether at least half are marks or dots, as in a row with a typo."""
    return not marks.isdisjoint(squares) and len(squares) <= 2 * sum(sign in marks or sign == "." for sign in squares)


def _decoration(lines: list[str], drawn: dict[int, str], notes: set[int]) -> set[int]:
    """The lines of one repeated sign that belong to the comment or title next to them."""
    beside = {number + step for number in notes for step in (-1, 1)} & drawn.keys()
    rules = {number: line for number in beside if _RULE.fullmatch(line := lines[number - 1].strip())}
    rest = [line.rstrip() for number, line in drawn.items() if number not in rules]
    if not rest:
        return set()
    signs, width, even = set("".join(rest)), max(map(len, rest)), len(set(map(len, rest))) == 1
    outer = {line for number, line in rules.items() if not {number - 1, number + 1} & drawn.keys()}
    padded = even and width > 1 and any(line[-1] in _GAPS for line in rest)
    found = set()
    for number, line in sorted(rules.items()):
        apart, above = not {number - 1, number + 1} & drawn.keys(), lines[number - 2] if number - 1 in notes else ""
        if line == "#":
            sure = (apart and width > 1) or (padded and above.startswith("#"))
            doubt = apart or padded or (even and width > 1 and above.startswith("#"))
        else:
            sure = (line in outer and len(line) != width) or (padded and len(line) > 2 * width)
            doubt = apart or (len(line) > max(5, width) and (len(line) > 2 * width or len(line) == len(above)))
        if sure or not set(line) <= signs:
            found.add(number)
        elif doubt:
            raise InputError(
                f"line {number}: {quoted(line)} may be a row or part of a comment: "
                "leave one blank line between the comments and the drawing"
            )
    return found


def _unspaced(lines: list[str]) -> list[str]:
    """Closes up marks typed with spaces between them. Taken as gaps, these would leave the shape in pieces."""
    if any(len(line.split()) > 1 for line in lines):
        for first in (0, 1):
            if not any(line[1 - first :: 2].strip() for line in lines):
                return [line[first::2] for line in lines]
    return lines
