"""Grids in aligned text, which `gridhunt_puzzles.reading` reads back."""

from collections.abc import Sequence

from gridhunt_puzzles.boards import Board
from gridhunt_puzzles.game_rules import GameRules, Pair, pairs_text, start_of
from gridhunt_puzzles.referee import Game


def grid_text(board: Board, texts: Sequence[str | None]) -> str:
    """One text for each cell, or None for an empty cell, which is shown as a dot."""
    return board.kind.grid_text(board, ["." if text is None else text for text in texts])


def links_of(game: Game) -> tuple[Pair, ...]:
    rules = game.problem.rules
    return rules.position(game.problem.board, game.order).links if isinstance(rules, GameRules) else ()


def _game_grid(game: Game) -> str:
    rules = game.problem.rules
    text = (lambda _: "#") if rules.is_placement and not rules.chooses_values else rules.value_text
    grid = grid_text(game.problem.board, [None if value is None else text(value) for value in game.values])
    return f"{grid}\nlinks: {pairs_text(game.problem.board, links)}" if (links := links_of(game)) else grid


def game_text(game: Game) -> str:
    """The grid, followed by whatever it does not show and a reader would need."""
    board, rules = game.problem.board, game.problem.rules
    lines = [_game_grid(game)]
    if not board.is_rectangle or 1 in (board.rows, board.columns) or isinstance(rules, GameRules):
        lines.append(f"board: {board.spec}")
    if start := start_of(rules):
        lines.append(f"position: {start}")
    if board.neighbours not in (None, rules.default_neighbours):
        lines.append(f"neighbours: {board.neighbours}")
    if not rules.grid_shows(game.order, game.values):
        lines.append(f"order: {board.moves_text(game.order)}")
    return "\n".join(lines)


def game_record(game: Game, notes: Sequence[tuple[str, str]] = ()) -> str:
    """Everything about a game, as `label: text` lines round its grid."""
    board, rules = game.problem.board, game.problem.rules
    facts = [("puzzle", rules.name), ("board", board.spec), ("neighbours", board.neighbours)]
    facts += [("position", start_of(rules)), ("score", rules.score_text(game.score)), *notes]
    head = "".join(f"{label}: {' '.join(text.splitlines())}\n" for label, text in facts if text)
    return f"{head}\n{_game_grid(game)}\n\norder: {board.moves_text(game.order)}\n"
