"""Tells the lines of a grid from the titles, labels, comments and rules around them."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import groupby

from gridhunt_puzzles.errors import InputError, quoted
from gridhunt_puzzles.reading.markup import ORDER_WORD, ROW_END
from gridhunt_puzzles.text_files import check_no_spreadsheet_error

MAX_SIGNS = 200_000  # numbers and separators in the rows: far more than a board needs, and few enough to be quick
EMPTY_WORDS = r"(?:[xX]{1,3}|null|NULL|None|Null|nil|N/A|n/a|NA|NaN|nan)"
SCIENTIFIC = r"[0-9](?:[.,][0-9]++)?[eE][+]?[0-9]{1,3}(?![0-9])"

_PIECE = re.compile(rf"{SCIENTIFIC}|\b{EMPTY_WORDS}\b|(?P<word>\b[0-9]*+[^\W0-9_]\w*+)|[0-9]++")
_COUNTED = re.compile(
    rf"{SCIENTIFIC}|(?<![0-9,])[0-9]{{1,3}}(?:[,.\xa0][0-9]{{3}})++(?![0-9]|,[0-9])|[0-9]++(?:\.[0-9]++)?"
    rf"|(?<![^\s,;|&(\[{{])(?:\.{{1,2}}|_++|\?|{EMPTY_WORDS})(?![^\s,;|&)\]}}])"
)
_COMMENT = re.compile(
    r"#|%|//(?! *[0-9]++ *+[ ,][0-9])|/\*|(?:<-|<=|\u2190)(?=[-= ]*+(?:[0-9]++ )?[^\W0-9])|[=(] ?[0-9]++ ?\+"
)
_COMMENT_MARGIN = re.compile(r"^(?:[ \t]*+[#%/]++)++", re.MULTILINE)
_ROW_LABEL = re.compile(
    r"[\s|\"]*+(?:(?:row|line|ligne|zeile|cell|node|r) ?[0-9]{1,4}\b\"? ?[:=.),;]?|[0-9]{1,4} ?[:)](?=\s))", re.I
)
_LETTERED_EMPTY_ROW = re.compile(r" *+[A-Z](?:[ \t,;|]++\.)++[ \t|]*+")
_NOT_A_GRID = re.compile(
    r"\W*+(?:score|best|total|sum|product|bound|status|nodes|seconds|time|date|sent|subject|from|to|found|seed|size"
    r"|board|puzzle|published|record|tel|phone|version|page)\b(?!.*(?:grid|[:=].*[:=]))",
    re.I,
)
_DATE = re.compile(
    r"(?<![0-9/.-])(?:[0-9]{4}-[01][0-9]-[0-3][0-9]|[0-9]{1,2}[/.][0-9]{1,2}[/.](?:19|20)[0-9]{2}"
    r"|(?:[0-9]{1,2} )?(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6} (?:[0-9]{1,2},? )?[0-9]{4})\b"
)
_TIME = re.compile(r"(?<![0-9:])[0-9]{1,2}:[0-9]{2}(?::[0-9]{2})?(?![0-9:])")
_PHONE = re.compile(r"\+[1-9][0-9 ().-]{6,20}")
_SIZE = re.compile(r"\W*+(?:([0-9]++) [xX] \1|[0-9]++ [xX] [0-9]++:)\W*+")
_SIZE_IN_A_SENTENCE = re.compile(r"(?<=[a-z]{2}) [0-9]{1,2} [xX] [0-9]{1,2}(?=[,:]? [a-z]{2})")
_SENTENCE = re.compile(r"\W*+(?:[^\W0-9]++ ){3}[^:=]*+$")
_TYPO_IN_A_LIST = re.compile(r"[0-9][ ,;/|]++(?![0-9]++[eE]|[xX]\b)([0-9]*+[^\W0-9][0-9]*+)[ ,;/|]++[0-9]")
_ORDER_HEADING = re.compile(rf"\b{ORDER_WORD}(?: of \w++)?[ \t\"*]*+:[\s,;\"*]*+$", re.I)
_RULE = re.compile(r"[-+=~_:| ]*+")
_BETWEEN_BRACKETS = re.compile(r"(?<=[\])}])[ ,;]*+(?=[\[({])")


@dataclass(frozen=True)
class Line:
    number: int
    body: str  # the part that holds cells
    count: int  # about how many; the exact number depends on the style
    worded: int = 0  # how many words stood before or after the body
    paragraph: int = 0  # blank lines and prose start a new one
    ordered: bool = False  # the last words above it were such as "in this order:"


def paragraphs(lines: list[Line]) -> list[list[Line]]:
    return [list(group) for _, group in groupby(lines, key=lambda line: line.paragraph)]


def grid_lines(text: str) -> list[Line]:
    """The lines of plain text that may be rows."""
    check_no_spreadsheet_error(text)
    lines: list[Line] = []
    prose: list[tuple[int, str, int]] = []  # with its line's number and its count of cells
    paragraph, signs, ordered = 0, 0, False
    for number, whole in enumerate(text.split("\n"), start=1):
        for part in _rows_within(whole) if whole else [""]:
            line = _line(number, part, paragraph) if part else None
            if part and (line is None or line.worded):
                prose.append((number, _COMMENT.split(part, maxsplit=1)[0], line.count if line else 0))
                ordered = bool(_ORDER_HEADING.search(part))
            if line is None:
                paragraph += 1
            elif line.body:
                lines.append(replace(line, ordered=True) if ordered else line)
                signs += 0 if line.worded else line.count + sum(map(line.body.count, ",;|&\t-")) + 1
        if signs > MAX_SIGNS:
            raise InputError(f"line {number}: the input holds far more numbers than the largest board has cells")
    rows = _without_prose(lines)
    _check_no_row_is_lost(rows, prose)
    if not rows and _COMMENT_MARGIN.search(text):  # the whole grid may be inside a comment
        return grid_lines(_COMMENT_MARGIN.sub("", text))
    return rows


def _rows_within(line: str) -> list[str]:
    """Cuts a line such as `(1, 2), (4, 3)` into its rows. Brackets round single numbers make no rows."""
    if re.search(r"[0-9.a-z][\"']?[ ,;]++[\"']?[\w.]++[\"']? ?[\])}][ ,;]*+[\[({]", line):
        line = _BETWEEN_BRACKETS.sub(ROW_END, line)
    return [part for part in line.split(ROW_END) if part.strip(" ")] or [""]


def _line(number: int, text: str, paragraph: int) -> Line | None:
    """None for prose, and a Line without a body for a rule or a comment, which do not end a paragraph."""
    if re.search(r"[0-9][\s,;|]++#{3,}+(?![^\s,;|])|^#{3,}+[\t,;][\s#,;]*+[0-9]", text):
        raise InputError(f"line {number}: a spreadsheet wrote ### for a number: widen the column and copy it again")
    text = _COMMENT.split(text, maxsplit=1)[0]
    if _SIZE.fullmatch(text) or any(kind.fullmatch(text.strip(" \t,;")) for kind in (_DATE, _TIME, _PHONE)):
        return None
    if label := _ROW_LABEL.match(text):
        text = " " * label.end() + text[label.end() :]
    if not any(piece["word"] for piece in _PIECE.finditer(text)):
        ruled = not label and _RULE.fullmatch(text) and re.search(r"[+=~:]|---|___|\|.?-|^ *+(?:--|__) *+$", text)
        return Line(number, "" if ruled else text, _count(text), 0, paragraph)
    if _NOT_A_GRID.match(text) or not (label or re.search(r"[0-9]", text) or _LETTERED_EMPTY_ROW.fullmatch(text)):
        return None
    bare = _TIME.sub("time", _DATE.sub("date", _SIZE_IN_A_SENTENCE.sub(" size", text)))
    runs = re.split(r"[:=]", _PIECE.sub(lambda piece: ":" if piece["word"] else piece[0], bare))  # between the words
    body = " ".join(run for run in runs if _count(run) > 2) or max(runs, key=_count)
    if _SENTENCE.match(text) and _count(body) < 9:
        return None
    return Line(number, body, _count(body), len(re.findall(r"\b[^\W0-9]", text)) or 1, paragraph)


def _count(text: str) -> int:
    return len(_COUNTED.findall(text))


def _usual_count(lines: list[Line]) -> int:
    cells: Counter[int] = Counter()
    for line in lines:
        cells[line.count] += line.count
    return max(cells, key=cells.__getitem__, default=0)


def _without_prose(lines: list[Line]) -> list[Line]:
    """Keeps a line with words if its numbers are as many as a row's, or too many for a sentence."""
    bare = [line for line in lines if not line.worded and line.count]
    width = _usual_count(bare) or max(3, _usual_count(lines))
    beside = {line.number + step for line in bare for step in (-1, 0, 1)}
    rows, breaks = [], 0
    for line in lines:
        fits = not line.worded or (line.count == width > 1 and (not bare or line.number in beside or width > 3))
        breaks += not fits
        if fits or line.count > 3:
            rows.append(replace(line, paragraph=line.paragraph + breaks))
        breaks += not fits
    filled = {line.paragraph for line in rows if line.count}
    return [line for line in rows if line.paragraph in filled]


def _check_no_row_is_lost(rows: list[Line], prose: list[tuple[int, str, int]]) -> None:
    """A row with a typo looks like prose, and without it the rest could pass for a smaller grid."""
    width = _usual_count(rows)
    whole = {line.number for line in rows if line.count == width or not line.worded}
    if width < 2:
        return
    steps = range(-1, 2) if any(number + 1 in whole for number in whole) else range(-2, 3)
    near = {number + step for number in whole for step in steps}
    for number, text, count in prose:
        if len(rows) == 1 and number in whole and (typo := _TYPO_IN_A_LIST.search(text)):
            raise InputError(f"line {number}: {quoted(typo[1])} is not a number")
        if count == width or number not in near:
            continue
        words = re.findall(r"[^\s,;|&()\[\]{}\"]++", text)
        numbers = [word for word in words if re.fullmatch(r"[0-9.]++|-", word)]
        typos = [word for word in words if re.search(r"[^\W0-9]", word)]
        like_a_row = abs(len(words) - width) <= (width > 3) or len(numbers) >= max(3, width - 1)
        labelled = re.search(r"[:=]\s", text) or any(k.match(text) for k in (_NOT_A_GRID, _SENTENCE, _SIZE, _DATE))
        few_words = sum(len(word) > 1 and word.isalpha() for word in typos) < 2 and 2 * len(numbers) >= len(words)
        if typos and few_words and like_a_row and not labelled:
            raise InputError(f"line {number}: {quoted(typos[0])} is not a number (a title may start with #)")
