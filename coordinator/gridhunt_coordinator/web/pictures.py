"""A game's picture for a page, and what its replay shows at each move."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TypedDict

from markupsafe import Markup

from gridhunt_coordinator.results.words import short
from gridhunt_puzzles.digits import to_text
from gridhunt_puzzles.drawing import game_svg
from gridhunt_puzzles.game_rules import GameRules
from gridhunt_puzzles.moves import cell_of
from gridhunt_puzzles.referee import Game

_MAX_NARRATED_MOVES = 128  # narrating a game for two replays each of its openings


class Frame(TypedDict):
    cell: int
    sources: list[int]  # the filled neighbours that the move depends on
    fills: list[int]  # the cells that take their final value with it
    text: str


@lru_cache(maxsize=32)
def picture(game: Game) -> Markup:
    """The page's own style sheet colours it, because the content policy allows no inline style."""
    return Markup(re.sub(r"<(desc|style)>.*?</\1>", "", game_svg(game), flags=re.DOTALL))


def thumbnail(game: Game) -> str:
    """The heat map alone."""
    bare = re.sub(r'<(title|text)\b.*?</\1>|<path class="gh-step"[^>]*>', "", str(picture(game)))
    return bare.replace('fill="#eeedf1"', 'fill="#8884"').replace('stroke="#23202b"', 'stroke="#888"')


@lru_cache(maxsize=32)
def frames(game: Game) -> list[Frame]:
    rules = game.problem.rules
    if isinstance(rules, GameRules) and len(game.order) <= _MAX_NARRATED_MOVES:
        return list(_turns(game, rules))
    return list(_moves(game))


def _moves(game: Game) -> Iterator[Frame]:
    rules, board, filled = game.problem.rules, game.problem.board, set[int]()
    for cell in (cells := list(map(cell_of, game.order))):
        sources, value = [other for other in board.adjacency[cell] if other in filled], game.values[cell]
        if value is None or cells.count(cell) > 1:  # the grid does not show what this move wrote
            yield Frame(cell=cell, sources=[], fills=[cell], text=f"{board.label(cell)} is played")
        else:
            why = rules.explain_move(value, [game.values[other] or 0 for other in sources])
            text = f"{board.label(cell)} gets {rules.value_text(value)}{why}"
            yield Frame(cell=cell, sources=sources if why else [], fills=[cell], text=text)
        filled.add(cell)


def _turns(game: Game, rules: GameRules) -> Iterator[Frame]:
    board = game.problem.board
    positions = [rules.position(board, game.order[:moves]) for moves in range(len(game.order) + 1)]
    for cell, before, after in zip(game.order, positions, positions[1:], strict=False):
        if before.mover is None or cell in before.contested:
            text = f"the fill at {board.label(cell)} takes the other colour"
        elif before.begun is not None:
            verb = "swaps" if after.links == before.links else "links"
            text = f"{rules.sides[before.mover]} {verb} {board.label(before.begun)} and {board.label(cell)}"
        else:
            text = f"{rules.sides[before.mover]} {'plays' if after.begun is None else 'picks'} {board.label(cell)}"
        if after.loop:
            text += f", and {rules.score_text(after.lead)}'s loop is closed"
        elif rules.most_lead is None:
            first, second = (short(to_text(score)) for score in after.scores)
            text += f" and writes {short(rules.value_text(after.values[cell] or 0))}, making it {first} to {second}"
        fills = [at for at, final in enumerate(game.values) if before.values[at] != after.values[at] == final]
        yield Frame(cell=cell, sources=list(after.loop), fills=fills, text=text)
