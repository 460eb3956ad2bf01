"""A game in progress, drawn so that a player can read off a cell's coordinates."""

import re
from collections.abc import Collection, Sequence

from gridhunt_puzzles.game_rules import Position, pairs_text
from gridhunt_puzzles.referee import Problem


def picture(problem: Problem, values: Sequence[int | None], marked: Collection[int] = ()) -> str:
    """The marked cells are in square brackets."""
    board = problem.board
    texts = [None if value is None else problem.rules.value_text(value) for value in values]
    return board.kind.labelled_text(board, texts, list(marked))


def linked_picture(problem: Problem, position: Position) -> str:
    """Each link is a stroke between two rows. One over a glued edge is below the last row, or past the last column."""
    board, lines = problem.board, picture(problem, position.values, position.loop).split("\n")
    if not position.links:
        return "\n".join(lines)
    after_columns = [label.end() for label in re.finditer("[0-9]+", lines[0])]
    strokes = [[" "] * (after_columns[-1] + 1) for _ in range(board.rows)]
    for ends in position.links:
        (row, column), (low_row, low_column) = (board.cells[cell] for cell in ends)
        if low_row != row + 1:
            row, column, low_column = low_row, low_column, column
        falls = low_column == (column + 1) % board.columns
        strokes[row][after_columns[column if falls else low_column]] = "\\" if falls else "/"
    rows = (f"{line}\n{''.join(below).rstrip()}" for line, below in zip(lines[1:], strokes, strict=True))
    return "\n".join([lines[0], *rows, f"links: {pairs_text(board, position.links)}"])
