"""Several boards in one word: `11..16` for squares, `2..3x4..9` for rectangles, `hex:2..6`."""

import math
import re
from collections.abc import Iterable
from itertools import product

from gridhunt_puzzles.errors import InputError, quoted

MAX_BOARDS = 400

_SIDE = r"[0-9]{1,9}(?:\.\.[0-9]{1,9})?"
_SIDES = re.compile(rf"((?!shape:|graph:)[a-z]+:|)({_SIDE}(?:[x\u00d7]{_SIDE})?)", re.IGNORECASE)


def is_range(word: str) -> bool:
    return ".." in word and _SIDES.fullmatch(word.strip()) is not None


def expand(words: Iterable[str]) -> list[str]:
    """Both ends of a range count. Any other word, such as a file's name, stands for itself."""
    boards: list[str] = []
    for word in words:
        match = _SIDES.fullmatch(word.strip())
        ends = re.findall(r"([0-9]+)(?:\.\.([0-9]+))?", match[2]) if match else []
        if not all(sides := [range(int(first), int(last or first) + 1) for first, last in ends]):
            raise InputError(f"the range {quoted(word)} runs backwards: write the smaller side first, as in 11..16")
        if len(boards) + math.prod(map(len, sides)) > MAX_BOARDS:
            raise InputError(f"one command takes at most {MAX_BOARDS} boards")
        boards += [match[1] + "x".join(map(str, each)) for each in product(*sides)] if match else [word]
    return boards
