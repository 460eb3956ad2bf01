"""What a text, JSON or an array says about its game: the puzzle, board, neighbours and score, and the rest as text."""

import json
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from gridhunt_puzzles.boards import DIGEST, KINDS, NEIGHBOURS
from gridhunt_puzzles.digits import to_text
from gridhunt_puzzles.errors import InputError
from gridhunt_puzzles.puzzles import puzzle_names

_BOARD = "|".join([*(kind.pattern for kind in KINDS.values()), rf"{DIGEST}\b"])
_NEIGHBOURS = "|".join(NEIGHBOURS)
_LABEL = r"^(?:%C A[0-9]++)?[ \t>#%\"*]*+{}\"?[ \t]*+[:=,;\t][ \t\"=*]*+"
_FLAGS = re.MULTILINE | re.IGNORECASE
BOARD_LINE = re.compile(_LABEL.format("board") + f"({_BOARD})", _FLAGS)
_NEIGHBOURS_LINE = re.compile(_LABEL.format("neighbou?rs") + rf"({_NEIGHBOURS})\b", _FLAGS)
_SCORE_LINE = re.compile(
    _LABEL.format("score") + r'([1-9][0-9]{0,2}(?:,[0-9]{3})++|-?[0-9]++(?:"++&"++[0-9]++)*+)[",;\t ]*+(?:\(.*)?$',
    _FLAGS,
)
_OEIS_TERM = re.compile(r"\b[aT]\([0-9,]++\) [<>]?= (-?[0-9]++)(?::|, by .{0,80}:)[ \t]*+$", re.MULTILINE)
_POSITION_LINE = re.compile(_LABEL.format("position") + r"([A-Z./]++; to move: [^\"\n]*+)", _FLAGS)
_CREDIT_LINE = re.compile(_LABEL.format("found (?:by|at)") + ".*", _FLAGS)
_JSON_OBJECT = re.compile(r'^[ \t]*+((?:\[\s*+)?\{\s*+"[A-Za-z])', re.MULTILINE)
_NO_GRID = "a game is text, a path, rows of whole numbers, or a list of (row, column)"


class Statements(NamedTuple):
    puzzles: tuple[str, ...] = ()  # a text may be about several games
    board: str | None = None  # a spec, or only the digest of a shape or a graph
    neighbours: str | None = None
    scores: tuple[str, ...] = ()
    position: str | None = None  # from which the moves go on


def _agreed(found: list[str]) -> str | None:
    """A text about several games says nothing certain about any one."""
    distinct = {"".join(text.split()).lower() for text in found if text}
    return distinct.pop() if len(distinct) == 1 else None


def known_names() -> list[str]:
    """Without a parameter, the longest first."""
    return sorted({name.partition(":")[0] for name in puzzle_names()}, key=len, reverse=True)


def from_text(text: str) -> tuple[Statements, str]:
    """The statements, and the text without any board's spec, whose numbers could pass for rows."""
    text = _CREDIT_LINE.sub("credit", text)  # a name may look like anything
    puzzle = f"(?:{'|'.join(known_names())})(?::\\d++)?"
    heading = rf"^[ \t>#]*+({puzzle}) (?:on )?({_BOARD})(?: \(({_NEIGHBOURS}) neighbours\))?"
    headings = re.findall(heading, text, re.MULTILINE)
    # A known name, with spaces for its hyphens or not, or else one word, which is no title.
    name = rf"((?:{puzzle.replace('-', '[-_ ]')})(?![\w-])|[a-z][\w:-]*+(?=[\"*,;\t .]*+$))"
    named = [re.sub("[_ ]", "-", found.lower()) for found in re.findall(_LABEL.format("puzzle") + name, text, _FLAGS)]
    statements = Statements(
        tuple(dict.fromkeys(named or [heading[0] for heading in headings])),
        _agreed(BOARD_LINE.findall(text)) or _agreed([heading[1] for heading in headings]),
        _agreed(_NEIGHBOURS_LINE.findall(text) + [heading[2] for heading in headings]),
        tuple(re.sub(r"[^-0-9]", "", score) for score in _SCORE_LINE.findall(text) + _OEIS_TERM.findall(text)),
        next(iter(_POSITION_LINE.findall(text)), None),
    )
    return statements, BOARD_LINE.sub(lambda line: "board" + "\n" * line[0].count("\n"), text)


def parse_json(text: str) -> Any:
    """The JSON in a text, with its numbers left as text; None if the text is something else."""
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)
    start = _JSON_OBJECT.search(text)  # it may stand in a mail or a code fence
    try:
        if start:
            return decoder.raw_decode(text, start.start(1))[0]
        return decoder.decode(text) if text.lstrip().startswith("[") else None
    except RecursionError:
        raise InputError("the JSON is nested too deeply") from None
    except json.JSONDecodeError as error:
        if start:
            raise InputError(f"line {error.lineno}: the JSON is damaged: {error.msg}") from None
        return None


def from_json(document: Any, puzzle: str, board: str | None) -> tuple[Statements, str]:
    """The statements in a result, a search or a list of results, and its order and grid as text."""
    if isinstance(document, list) and not any(isinstance(item, dict) for item in document):
        return Statements(), as_lines(document)
    result = _the_result(document, puzzle, board)
    fields = [result.get(name) for name in ("puzzle", "board_spec", "board", "neighbours", "score", "position")]
    if not all(field is None or isinstance(field, str) for field in fields):
        raise InputError("the JSON's puzzle, board, neighbours, score and position must be text")
    order = result.get("order") or result.get("moves")
    if not order and not result.get("grid"):
        raise InputError('the JSON holds no game: it has neither "order" nor "grid"')
    text = as_lines(result.get("grid") or [])
    if order:
        text += "\n\n" + _order_line(order)
    puzzles, scores = ((field.strip(),) if field else () for field in (fields[0], fields[4]))
    return Statements(puzzles, fields[1] or fields[2], fields[3], scores, fields[5]), text


def _the_result(document: Any, puzzle: str, board: str | None) -> dict[str, Any]:
    if isinstance(document, dict):
        inner = [document[key] for key in ("result", "game", "best") if isinstance(document.get(key), dict)]
        if not isinstance(document.get("records"), list):
            return document | inner[0] if inner else document
        document = document["records"]
    results = [item for item in document if isinstance(item, dict)]
    if len(results) > 1:
        results = [each for each in results if each.get("puzzle") == puzzle]
        results = [each for each in results if board in (None, each.get("board_spec"), each.get("board"))]
    if len(results) != 1:
        error = InputError(f"the JSON lists {len(results)} games of {puzzle}: keep one")
        raise error.advising(", or choose with --board", "board")
    return results[0]


def _order_line(order: Any) -> str:
    if isinstance(order, str):
        return f"order: {order}"
    moves = [re.sub(r'[\[\]" ]|\.0\b', "", json.dumps(cell)) for cell in (order if _is_row(order) else [order])]
    for number, move in enumerate(moves, start=1):
        if not re.fullmatch(r"[0-9]{1,6},[0-9]{1,6}(?:[,=][0-9]{1,7})?", move):
            raise InputError(f"move {number} of the JSON's order is not a row and a column, counted from 0")
    return "order: " + " ".join(re.sub(",(.*),", r",\1=", move) for move in moves)


def as_lines(grid: Any) -> str:
    """Rows of numbers, a list of cells, an array or a DataFrame, with every digit kept."""
    if isinstance(grid, str):
        return grid
    if not _is_row(grid):
        raise InputError(_NO_GRID)
    rows = list(_of_frame(grid))
    if not any(_is_row(row) or (isinstance(row, str) and re.search(r"[ #]|^[XO*.]{2}", row)) for row in rows):
        rows = [rows]  # a list of cells, not of lines
    return "\n".join("\t".join(map(_cell, row if _is_row(row) else [row])) for row in rows)


def _is_row(item: Any) -> bool:
    return isinstance(item, Iterable) and not isinstance(item, str | dict) and getattr(item, "ndim", 1) > 0


def _cell(value: Any) -> str:
    """An array holds floats if it has a NaN for an empty cell. Past 2^53 they may have been rounded."""
    value = value.item() if getattr(value, "ndim", None) == 0 else value  # from NumPy
    if value is None or isinstance(value, str) or (isinstance(value, float) and value != value):
        return value if value and isinstance(value, str) else "."
    if isinstance(value, int) or (isinstance(value, float) and abs(value) < 2**53 and value.is_integer()):
        return to_text(int(value))
    raise InputError(_NO_GRID)


def _of_frame(frame: Any) -> Any:
    if not hasattr(frame, "itertuples"):
        return frame.iter_rows() if hasattr(frame, "iter_rows") else frame  # Polars would give the columns
    # read_csv takes a grid's first row for its heading, and the other rows may well be a legal game.
    for labels, advice in ((frame.columns, "header=None"), (frame.index, "index_col=False")):
        numbers = [str(label) for label in labels if str(label)[:1].isdigit()]
        if numbers != list(map(str, range(len(numbers)))) and list(labels) != list(range(1, len(labels) + 1)):
            raise InputError(f"the DataFrame's labels may be cells: read it with {advice}, or pass its .to_numpy()")
    return frame.astype(object).where(frame.notna(), None).itertuples(index=False)
