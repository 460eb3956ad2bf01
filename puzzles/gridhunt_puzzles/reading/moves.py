"""Orders of moves: `0,0 0,2`, `(0,0) -> (0,2)`, a JSON list of pairs, or a move a line."""

import re

from gridhunt_puzzles.boards import Cell

_NUMBER = r"[0-9]{1,6}+"
_PAIR = rf"[(\[{{]\s*+{_NUMBER}\s*+[,; ]\s*+{_NUMBER}\s*+[)\]}}]|{_NUMBER} ?, ?{_NUMBER}(?![0-9]|,[0-9])"
_COUNTER = r"(?:(?:[Mm]ove )?[0-9]{1,4}[.:)][ \t]++)?"
_GAP = r"(?:[\s,;>\"'\u2192\])}-]|[\[({](?=\s*+[\[({\"']))*+"
_MOVE = re.compile(rf"{_GAP}{_COUNTER}({_PAIR})")
_UNMISTAKABLE = r"(?<![0-9,])[0-9]{1,2},[0-9]{1,2} ++[0-9]{1,2},[0-9]{1,2}(?![0-9,])"
_LABEL = re.compile(rf"\b(?:order|moves)\b[\"']?[ \t]*+[:=,;]?|^ *+(?={_UNMISTAKABLE})", re.IGNORECASE | re.MULTILINE)
_ONE_A_LINE = re.compile(rf"[ \t\"]*+{_COUNTER}({_NUMBER})[ \t,;\"]++({_NUMBER})[ \t,;\"]*+")
_NODES = re.compile(r"[ \t\[(]*+[0-9]{1,6}+(?:[ \t,>-]++[0-9]{1,6}+)*+[ \t\]).]*+$", re.MULTILINE)


def _scan(text: str, start: int) -> tuple[list[Cell], int]:
    """The moves that follow one another from `start`, and where they end."""
    moves: list[Cell] = []
    while move := _MOVE.match(text, start):
        row, column = re.findall(r"[0-9]+", move[1])
        moves.append((int(row), int(column)))
        start = move.end()
    return moves, start


def only_moves(text: str) -> list[Cell] | None:
    """The moves of a text whose numbers are all moves. Lines without a pair in them are titles or comments."""
    moves: list[Cell] = []
    lines = [line.partition("#")[0] for line in text.split("\n")]
    lines = [line for line in lines if not re.match(r"\W*+(?!move \d)[^\W0-9]", line, re.IGNORECASE) or _pairs(line)]
    joined = "\n".join(lines)
    moves, end = _scan(joined, 0)
    if moves and not re.search(r"\w", joined[end:]):
        return moves
    pairs = [_ONE_A_LINE.fullmatch(line) for line in lines if re.search(r"\w", line)]
    if pairs and all(pairs):
        return [(int(pair[1]), int(pair[2])) for pair in pairs if pair]
    return None


def _pairs(line: str) -> bool:
    return len(re.findall(r"(?<![0-9,])[0-9]{1,2} ?, ?[0-9]{1,2}(?![0-9,])", line)) > 1


def unmistakable(text: str) -> bool:
    """Whether moves are written as no grid is: `0,0 0,2`."""
    return bool(re.search(_UNMISTAKABLE, text))


def split_order(text: str, graph: bool) -> tuple[list[Cell] | None, str]:
    """The moves that are labelled or unmistakable, and the text without them. A graph's cells may be bare numbers."""
    resume = 0
    for label in _LABEL.finditer(text):
        if label.start() < resume:
            continue
        moves, end = _scan(text, label.end())
        nodes = _NODES.match(text, label.end()) if graph and not (moves and moves[0][0] == 0) else None
        if nodes:
            moves, end = [(0, int(node)) for node in re.findall(r"[0-9]+", nodes[0])], nodes.end()
        tail = re.compile(r"[^\n0-9]*+").match(text, end)
        resume = end = tail.end() if tail else end
        if moves and text[end : end + 1] in ("", "\n"):
            return moves, text[: label.start()] + "order" + "\n" * text.count("\n", label.start(), end) + text[end:]
    return None, text
