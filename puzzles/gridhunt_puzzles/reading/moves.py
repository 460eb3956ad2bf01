"""Orders of moves: `0,0 0,2`, `(0,0) -> (0,2)`, a JSON list of pairs, or a move a line.

A move that chooses its value is `0,0=2`. Where a move has a `width` of 3, it may also be three numbers.
"""

import re

from gridhunt_puzzles.reading.markup import ORDER_WORD

Move = tuple[int, ...]

_NUMBER = r"[0-9]{1,7}+"
_BRACKETED = rf"[(\[{{]\s*+{_NUMBER}(?:(?:\s*+[,;]| )\s*+{_NUMBER}){{1,2}}\s*+[)\]}}]"
_COUNTER = r"(?:(?:[Mm]ove )?[0-9]{1,4}[.:)][ \t]++)?"
_GAP = r"(?:[\s,;>\"'\u2192\])}-]|[\[({](?=\s*+[\[({\"']))*+"
_BARE = rf"{_NUMBER} ?, ?{_NUMBER}(?![0-9]|,[0-9])"
_MOVE = re.compile(rf"{_GAP}{_COUNTER}((?:{_BRACKETED}|{_BARE})(?: ?= ?{_NUMBER})?)")
# As no grid is written: `0,0 0,2`.
UNMISTAKABLE = r"(?<![0-9,])[0-9]{1,2},[0-9]{1,2}(?:=[0-9]| ++[0-9]{1,2},[0-9]{1,2}(?![0-9,]))"
_LABEL = re.compile(rf"\b{ORDER_WORD}\b[\"']?[ \t]*+[:=,;]?|^ *+(?={UNMISTAKABLE})", re.IGNORECASE | re.MULTILINE)
_WORDED = re.compile(r"\W*+(?!move \d)[^\W0-9]", re.IGNORECASE)
_SHORT_PAIR = re.compile(r"(?<![0-9,])[0-9]{1,2} ?, ?[0-9]{1,2}(?![0-9,])")
_NUMBER_OR_END = re.compile(r"[\n0-9]|\Z")
_ONE_A_LINE = re.compile(rf"[ \t\"]*+{_COUNTER}((?:{_NUMBER}(?:\.0)?(?:[ \t,;\"]++|$)){{2,3}})")
_COLUMN_FIRST = re.compile(r"^[ (\"]*+col(?:umn)?[ \t,;\"]++row\b", re.IGNORECASE | re.MULTILINE)
_NUMBERED = re.compile(
    rf"(?:^[ \t]*+{ORDER_WORD}\b[ \t]*+[,;]?|\b{ORDER_WORD}(?: of \w++)?[\"']?[ \t]*+(?::=?|=))"
    r"\s*+[\[({]? ?([0-9]{1,6}+(?:[ \t,;>\u2192-]++[0-9]{1,6}+)*+)[ \t\])}.;]*+$",
    re.IGNORECASE | re.MULTILINE,
)


def _move(text: str) -> Move:
    return tuple(map(int, re.findall(r"(?<!\.)\b[0-9]++", text)))


def _scan(text: str, start: int, width: int) -> tuple[list[Move], int]:
    """The moves that follow one another from `start`, and where they end."""
    moves: list[Move] = []
    while (found := _MOVE.match(text, start)) and len(move := _move(found[1])) <= (3 if "=" in found[1] else width):
        moves.append(move)
        start = found.end()
    return moves, start


def only_moves(text: str, width: int) -> list[Move]:
    """The moves of a text whose numbers are all moves. Lines without a pair in them are titles or comments."""
    lines = [line.partition("#")[0] for line in text.split("\n")]
    lines = [line for line in lines if not _WORDED.match(line) or len(_SHORT_PAIR.findall(line)) > 1]
    joined = "\n".join(lines)
    moves, end = _scan(joined, 0, width)
    if re.search(r"\w", joined[end:]):
        found = (_ONE_A_LINE.fullmatch(line) for line in lines if re.search(r"\w", line))
        moves = [_move(line[1]) if line else () for line in found]
        moves = moves if all(len(move) == width for move in moves) else []
    return [(b, a, *value) for a, b, *value in moves] if _COLUMN_FIRST.search(text) else moves


def split_numbers(text: str, graph: bool) -> tuple[list[int], str]:
    """A labelled order of cell numbers on one line, as in `order: 1-2-5-4`, and the text without it."""
    for found in _NUMBERED.finditer(text):
        numbers, signs = re.findall(r"[0-9]+", found[1]), re.findall(r"[^0-9]+", found[1])
        first_row = "\n" in found[0] and re.match(r"\n\W*+[0-9]", text[found.end() : found.end() + 80])
        pairs = "," in "".join(signs[:1]) and (len(set(signs)) > 1 or len(set(numbers)) < len(numbers))
        if not (first_row or pairs or re.fullmatch("0,[0-9]++", found[1])) and (graph or len(numbers) > 2):
            return list(map(int, numbers)), _without(text, *found.span())
    return [], text


def split_order(text: str, width: int) -> tuple[list[Move], str]:
    """The moves that are labelled or unmistakable, and the text without them."""
    resume = 0
    for label in _LABEL.finditer(text):
        if label.start() < resume:
            continue
        moves, end = _scan(text, label.end(), width)
        resume = end = next(_NUMBER_OR_END.finditer(text, end)).start()
        if moves and text[end : end + 1] in ("", "\n"):
            return moves, _without(text, label.start(), end)
    return [], text


def _without(text: str, start: int, end: int) -> str:
    return text[:start] + "order" + "\n" * text.count("\n", start, end) + text[end:]
