"""A game in progress, drawn so that a player can read off a cell's coordinates."""

from collections.abc import Collection, Sequence

from gridhunt_puzzles.boards import Board
from gridhunt_puzzles.drawing import grid_text
from gridhunt_puzzles.referee import Problem


def picture(problem: Problem, values: Sequence[int | None], marked: Collection[int] = ()) -> str:
    """The marked cells are in square brackets."""
    board = problem.board
    texts = [None if value is None else problem.rules.value_text(value) for value in values]
    if board.kind == "graph":
        return _graph(board, texts)
    if board.kind == "hex":  # its columns slant, so each empty cell shows its own name
        return grid_text(board, [text or board.label(cell) for cell, text in enumerate(texts)])
    shown = {
        board.cells[cell]: f"[{text}]" if cell in marked else f" {text or '.'} " for cell, text in enumerate(texts)
    }
    rows, columns = (sorted({place[axis] for place in board.cells}) for axis in (0, 1))
    table = [["", *(f" {column} " for column in columns)]]
    table += [[f"{row} |", *(shown.get((row, column), "") for column in columns)] for row in rows]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join("".join(map(str.rjust, line, widths)).rstrip() for line in table)


def _graph(board: Board, texts: Sequence[str | None]) -> str:
    width = max(len(text or ".") for text in texts)
    return "\n".join(
        f"{board.label(cell):>8}  {text or '.':>{width}}  touches {' '.join(map(str, board.adjacency[cell]))}"
        for cell, text in enumerate(texts)
    )
