"""Turns a drawn placement into rows of numbers. Part of a placement is often legal too, so a doubt is refused."""

import re

from gridhunt_puzzles.errors import InputError, quoted
from gridhunt_puzzles.text_files import BOX_DRAWING

_MARKS = "#*@XxOoQ\u2588\u25a0\u25cf\u2b1b"
_GAPS = "._\xb7\u2591\u25a1\u25cb\u2b1c-"
_MARGIN = r"(?:%[eC] A[0-9]{6}|\w++ ?=)?[> ]*+(?:(?:[Rr]ow|cell) *+[0-9]++:|[0-9]++(?: *+[:|])?(?= ++[^0-9 ]))?"
_RULE = re.compile(r"[-:| ]*+[+=~][-+=~:| ]*+|\|[ :]*+-[-:][-:| ]*+|[ >`]*+")
_NUMBERS = str.maketrans(dict.fromkeys(_MARKS, "1 ") | dict.fromkeys(_GAPS, "0 ") | {d: f"{d} " for d in "0123456789"})


def numbered_marks(text: str, colours: bool) -> str:
    """With `colours` the cells are digits, which need no spaces between them. Otherwise one mark stands for 1."""
    signs, written = f"0-9{_GAPS}" if colours else f"01{_MARKS}{_GAPS}", text.split("\n")
    lines = [re.split("//|<-", line.translate(BOX_DRAWING))[0].rstrip(" ") for line in written]
    rows, others = {}, []
    for number, line in enumerate(lines):
        if _RULE.fullmatch(line):
            continue
        if not (row := re.fullmatch(rf"({_MARGIN})([\s,;|\"'\[\]2-9{signs}]++)", line)):
            others.append(number)
        elif re.fullmatch(rf"[| ]*+[{signs}]{{2,}}+[| ]*+|[^0-9]++", row[2]):
            rows[number], written[number] = row[2], row[1] + row[2].translate(_NUMBERS)
    drawn = "".join(rows.values())
    if len(marks := sorted(set(_MARKS + "1") & set(drawn.upper()))) > 1:
        raise InputError(f"the drawing has both {marks[0]} and {marks[1]}: draw with one mark, and empty cells as dots")
    if len({*rows.values()}) > 1 and not re.search(f"[0-9,;|\t{_GAPS}]", drawn) and not re.search("(?m)^board", text):
        raise InputError("spaces do not show which cells are empty: draw them as dots")
    for number in others:
        line, beside = lines[number].replace(" ", ""), (number - 1 in rows) + (number + 1 in rows)
        like_a_row = re.match(f"(?![0-9]{{3}})[,;|\t{signs}]{{3}}|(?:[,;|\t{signs}]*+.){{1,2}}[,;|\t{signs}]*+$", line)
        if beside + bool(like_a_row) > 1:
            raise InputError(f"line {number + 1}: {quoted(lines[number].strip())} is neither a row nor a comment")
    return "\n".join(written)
