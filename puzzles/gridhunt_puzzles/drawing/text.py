"""Grids in aligned text, which `gridhunt_puzzles.reading` reads back."""

from collections.abc import Sequence

from gridhunt_puzzles.boards import Board
from gridhunt_puzzles.referee import Game

_NODES_A_LINE = 10


def grid_text(board: Board, texts: Sequence[str | None]) -> str:
    """One text for each cell, or None for an empty cell, which is shown as a dot."""
    shown = ["." if text is None else text for text in texts]
    if board.kind == "graph":
        return _graph_text(shown)
    if board.kind == "hex":
        return _hexagon_text(board, shown)
    widths = [0] * board.columns
    for (_, column), text in zip(board.cells, shown, strict=True):
        widths[column] = max(widths[column], len(text))
    if max(widths) <= 4:  # short numbers look best in square cells, and long ones need the room
        widths = [max(widths)] * board.columns
    rows = [[" " * width for width in widths] for _ in range(board.rows)]
    for (row, column), text in zip(board.cells, shown, strict=True):
        rows[row][column] = text.rjust(widths[column])
    return "\n".join("  ".join(row).rstrip() for row in rows[board.cells[0][0] :])


def _hexagon_text(board: Board, shown: list[str]) -> str:
    half = max(map(len, shown)) // 2 + 2
    rows = [" " * (half * abs(row - board.rows // 2)) for row in range(board.rows)]
    for (row, _), text in zip(board.cells, shown, strict=True):
        rows[row] += text.center(2 * half)
    margin = min(len(row) - len(row.lstrip()) for row in rows)
    return "\n".join(row[margin:].rstrip() for row in rows)


def _graph_text(shown: list[str]) -> str:
    """Each line starts with the number of its first cell."""
    width, margin = max(map(len, shown)), len(str(len(shown) - 1))
    return "\n".join(
        f"cell {first:>{margin}}:  " + "  ".join(text.rjust(width) for text in shown[first : first + _NODES_A_LINE])
        for first in range(0, len(shown), _NODES_A_LINE)
    )


def _game_grid(game: Game) -> str:
    text = game.problem.rules.value_text
    return grid_text(game.problem.board, [None if value is None else text(value) for value in game.values])


def game_text(game: Game) -> str:
    """The grid, followed by whatever it does not show and a reader would need."""
    board, rules = game.problem.board, game.problem.rules
    lines = [_game_grid(game)]
    if board.kind != "rectangle" or 1 in (board.rows, board.columns) or rules.players > 1:
        lines.append(f"board: {board.spec}")
    if board.neighbours not in (None, rules.default_neighbours):
        lines.append(f"neighbours: {board.neighbours}")
    ends_low = game.score == game.values[game.order[-1]] != max(value or 0 for value in game.values)
    if rules.players > 1 or ends_low:
        lines.append(f"order: {board.moves_text(game.order)}")
    return "\n".join(lines)


def game_record(game: Game, notes: Sequence[tuple[str, str]] = ()) -> str:
    """Everything about a game, as `label: text` lines round its grid."""
    board, rules = game.problem.board, game.problem.rules
    facts = [("puzzle", rules.name), ("board", board.spec), ("neighbours", board.neighbours)]
    facts += [("score", rules.score_text(game.score)), *notes]
    head = "".join(f"{label}: {' '.join(text.split())}\n" for label, text in facts if text)
    return f"{head}\n{_game_grid(game)}\n\norder: {board.moves_text(game.order)}\n"
