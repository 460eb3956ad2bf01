"""Reading takes time about linear in a file's size: `python -m benchmarks.reading`."""

import math
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import gridhunt_families  # noqa: F401 (registers the puzzles)
from benchmarks.harness import verdict
from gridhunt_puzzles.boards import parse_board
from gridhunt_puzzles.boards.graph_files import graph_spec
from gridhunt_puzzles.boards.shape_files import shape_spec
from gridhunt_puzzles.drawing import game_text
from gridhunt_puzzles.errors import GridhuntError
from gridhunt_puzzles.reading import read_game
from gridhunt_puzzles.referee import Problem
from gridhunt_puzzles.text_files import MAX_BYTES

GROWTH = 16  # of the larger file over the smaller
MAX_EXPONENT = 1.25  # time = size ** exponent; 2 would be quadratic
GRID = "1 1 1239 2473\n2 4 419 815\n6 18 100 296\n6 30 48 148\n"
FILLERS = {  # what is repeated before the grid
    "prose": "> Ann wrote that her 3 tries took 20 minutes.\n",
    "blank lines": " " * 16 + "\n",
    "one line of spaces": " ",
    "one word": "a",
    "one number": "7",
    "rows of numbers": "1,239 2,473 419\n",
    "commas": ",",
    "opening brackets": "([{",
    "moves": "0,1 ",
    "labels": "order: board: shape:[",
    "signatures": "1 - Ann Lee ",
    "boxes": "| | |\n",
    "short graphs": "0 1\n1 2\n\n" + " " * 40,
    "LaTeX and HTML": "\\begin{array}{<td </b>",
}


def seconds(read: Callable[[], object]) -> float:
    parse_board.cache_clear()
    start = time.process_time()
    with suppress(GridhuntError):
        read()
    return max(time.process_time() - start, 0.002)


def exponent(name: str, read: Callable[[str], object], small: str, large: str) -> float:
    times = [min(seconds(partial(read, small)) for _ in range(3)), seconds(partial(read, large))]
    growth = math.log(times[1] / times[0]) / math.log(len(large) / len(small))
    print(
        f"{name:34} {len(small):>9,} B {times[0]:6.3f} s {len(large):>11,} B {times[1]:6.3f} s   exponent {growth:.2f}"
    )
    return growth


def snake(puzzle: str, side: int) -> str:
    order = [side * row + (side - 1 - step if row % 2 else step) for row in range(side) for step in range(side)]
    return game_text(Problem.parse(puzzle, f"{side}x{side}").replay(order))


def main() -> int:
    size = MAX_BYTES // 8
    readers: dict[str, Callable[[str], object]] = {
        "game": partial(read_game, "sums"),
        "shape": shape_spec,
        "graph": graph_spec,
    }
    exponents = [
        exponent(f"{puzzle}, 8x8 to 32x32", partial(read_game, puzzle), snake(puzzle, 8), snake(puzzle, 32))
        for puzzle in ("sums", "differences")
    ]
    for kind, read in readers.items():
        for name, filler in FILLERS.items():
            small, large = (filler * (length // len(filler)) + "\n" + GRID for length in (size // GROWTH, size))
            exponents.append(exponent(f"{kind}: {name}", read, small, large))
    return 0 if verdict("worst exponent of time in size", max(exponents), at_most=MAX_EXPONENT) else 1


if __name__ == "__main__":
    sys.exit(main())
