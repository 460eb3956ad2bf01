"""Strips what mail, the OEIS, Markdown, LaTeX, HTML and spreadsheets wrap round a grid, and turns marks into numbers.

Lines keep their numbers.
"""

import html
import re

from gridhunt_puzzles.errors import InputError, quoted
from gridhunt_puzzles.text_files import BOX_DRAWING, fields

_GROUPED = r"[0-9]{1,3}(?:[,. \xa0\u202f][0-9]{3})++"
_LOOKALIKES = BOX_DRAWING | str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2212", "-")
    | dict.fromkeys("\xb7\u22c5\u2219\u25a1\u25a0\u2205", ".")
    | dict.fromkeys("\u2009\u202f\u2007\u200a", "\xa0")
    | dict.fromkeys("\u2018\u2019", "'")
    | dict.fromkeys("\u201c\u201d", '"')
    | {"\xd7": "x", "\uff0c": ",", "\u3001": ",", "\uff1b": ";", "\uff1a": ":", "\u3000": " "}
)
ORDER_WORD = "(?:order|moves|path|route)"
ROW_END = "\x1e"  # stands for a row's end within a line

_REWRITES = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        # Quoted mail and interpreters' prompts; then OEIS lines, of which only comments and examples hold grids.
        (r"^(?:[ \t]*+>)++ ?", ""),
        (r"^%[eC] A[0-9]{6} ?|^%e |^(?:EXAMPLE|COMMENTS)\b", ""),
        (r"^%[A-Za-z] A[0-9]{6}.*", "OEIS"),
        (r"\b[a-z]\([0-9]{1,3}\)", "term"),
        # A signature after the last row, whose dash is no empty cell.
        (r"[ \t](?:--? ++|\[(?:From )?)(?:~~~~|_[^\W0-9_]|[A-Z][^0-9\n]{1,60}+[0-9]{1,2},? [0-9]{4}\b).*", ""),
        # LaTeX.
        (r"(?<=[0-9])(?:\{[,.]\}|\\[,;: ]|,\\!)(?=[0-9]{3}(?![0-9]))", ""),
        (r"\\begin\{(?:array|tabular)\}(?:\[\w\])?\{(?:[^{}\n]|\{[^{}\n]{0,40}\}){0,200}+\}", ""),
        (r"\\(?:begin|end|cline|color|textcolor|cellcolor|phantom|hspace|label)\{[^{}\n]{0,80}\}", ""),
        (r"(?<=[^ \n/\\|]) ?\\\\(?:\[[0-9.]{1,6}[a-z]{2}\])?|\\\\ *+$|\\cr\b", ROW_END),
        (r"\\c?dot\b", "."),
        (r"\\[A-Za-z]{2,}+|\$", ""),
        # Spreadsheets: text formulas, quoted thousands, and the line that names the separator.
        (r'^.*?=""?[0-9].*', lambda row: _without_formulas(row[0])),
        (rf'"{_GROUPED}"', lambda number: re.sub(r"[^0-9]", "", number[0])),
        (r"(?<=[0-9])['_](?=[0-9]{3}(?![0-9]))", ""),
        (r"^sep=.$", ""),
        # The empty heading that a Markdown table must have.
        (r"\A\|[ |]*+$(?=\n\|[ :]*+-)|(?<=\n\n)\|[ |]*+$(?=\n\|[ :]*+-)", ""),
        # Source code, and the row and column labels of R.
        (r"\b(?:(?:np|numpy)\.)?(?:array|[Mm]atrix|u?int64|Grid|MatrixForm)(?=[(\[])|, ?dtype=\w++", ""),
        (rf"^ *+(?!(?i:{ORDER_WORD}))[A-Za-z_]\w{{0,40}}+ ?:?= ?(?=[\[({{])", ""),
        (r"\[ ?,[0-9]++\]|^ *+\[[0-9]++,\]", ""),
        (r"(?<=[0-9])[Ln]\b", ""),
        (r"\[/?(?:code|pre|b|i|u|tt)\]|\*\*|`", ""),
    )
]
_TAG = re.compile(r"</?[A-Za-z][A-Za-z0-9]*+(?:\s[^<>]{0,500}+)?/?>")
_MARKS = "#*@XxOoQ\u2588\u25a0\u25cf\u2b1b"
_GAPS = "._\xb7\u2591\u25a1\u25cb\u2b1c-"
_MARGIN = r"(?:%[eC] A[0-9]{6}|\w++ ?=)?[> ]*+(?:(?:[Rr]ow|cell) *+[0-9]++:|[0-9]++(?: *+[:|])?(?= ++[^0-9 ]))?"
_RULE = re.compile(r"[-:| ]*+[+=~][-+=~:| ]*+|\|[ :]*+-[-:][-:| ]*+|[ >`]*+")
_NUMBERS = str.maketrans(dict.fromkeys(_MARKS, "1 ") | dict.fromkeys(_GAPS, "0 ") | {d: f"{d} " for d in "0123456789"})


def plain(text: str) -> str:
    text = _with_blocks_joined(_without_html(text).translate(_LOOKALIKES))
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text


def _without_formulas(row: str) -> str:
    """In a row of CSV, a field such as ="12"&"34" is a number that a spreadsheet must not round."""
    delimiter = next((sign for sign in "\t;," if sign in row), ",")
    return delimiter.join(re.sub(r'"&"|=?"', "", field) for field in fields(row, delimiter))


def _with_blocks_joined(text: str) -> str:
    """R prints a wide matrix in blocks of columns. Each later block's rows go to the ends of the first block's."""
    lines = text.split("\n")
    first: dict[str, int] = {}
    for number, line in enumerate(lines if "[,1]" in text else ()):
        if "[,1]" in line:
            first = {}
        elif (row := re.match(r" *+\[([0-9]++),\]", line)) and first.setdefault(row[1], number) != number:
            lines[first[row[1]]] += line[row.end() :]
            lines[number] = ""
    return "\n".join(lines)


def _without_html(text: str) -> str:
    if not re.search(r"</[A-Za-z]++>|<br ?/?>|&nbsp;", text, re.IGNORECASE):
        return text
    text = re.sub(r"(?<=>)\s++(?=</?t[dh]\b|</tr)", "", text, flags=re.IGNORECASE)
    text = re.sub(r"<tr\b[^<>]{0,500}+>|</t[dh]>", "|", text, flags=re.IGNORECASE)
    text = re.sub(r"</tr>|<br ?/?>|</p>|</div>|</caption>|</h[1-6]>", "\n", text, flags=re.IGNORECASE)
    return re.sub(r"&#?\w{1,8};", lambda entity: html.unescape(entity[0]), _TAG.sub("", text))


def numbered_marks(text: str, colours: bool) -> str:
    """With `colours` the cells are digits, which need no spaces between them. Otherwise one mark stands for 1.

    Part of a placement is often legal too, so a doubt is refused.
    """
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
