"""A move is one integer: a cell's index or, if the move chooses what it writes, a code for the cell and that value.

Codes sort by cell and then by value. Users write such a move as `row,column=value`, or `[row, column, value]`.
"""

from collections.abc import Iterable, Sequence

VALUES = 2**20  # a move may choose a value from 0 to one less than this

WrittenMove = tuple[int, int] | tuple[int, int, int]  # row, column and any chosen value


def choosing(cell: int, value: int) -> int:
    return (cell + 1) * VALUES + value


def cell_of(move: int) -> int:
    return move if move < VALUES else move // VALUES - 1


def value_of(move: int) -> int | None:
    return None if move < VALUES else move % VALUES


def mapped(order: Iterable[int], image: Sequence[int] | dict[int, int]) -> tuple[int, ...]:
    """The same moves, with each cell replaced by its image."""
    return tuple(image[move] if move < VALUES else choosing(image[cell_of(move)], move % VALUES) for move in order)
