"""A game as a self-contained SVG heat map, with its order drawn on it."""

import cmath
import math
from collections.abc import Iterator
from functools import lru_cache
from html import escape
from itertools import pairwise
from typing import NamedTuple

from gridhunt_puzzles.boards.board import Board, Point
from gridhunt_puzzles.drawing.text import game_record, links_of
from gridhunt_puzzles.game_rules import GameRules, pair
from gridhunt_puzzles.moves import cell_of
from gridhunt_puzzles.referee import Game

_UNIT = 72  # a cell's width
_MARGIN = 12
_CAPTION_HEIGHT = 34
_MAX_PIXELS = 1400
_MAX_SHOWN_DIGITS = 18  # three lines of six; a longer number is shown as a power of ten
_MAX_DRAWN_EDGES = 4000
_HEAT = ((253, 246, 214), (250, 214, 128), (243, 156, 88), (214, 88, 84), (146, 48, 108), (62, 30, 104))
_ARROWHEAD = 'd="M-5.5-6 6.5 0-5.5 6-3 0Z" fill="#23202b" stroke="#fff" stroke-width="1.3" stroke-linejoin="round"'
PLAYER_COLOURS = ((38, 98, 178), (247, 190, 96))

# Every class has a prefix, since a page or a notebook that embeds the picture shares its styles.
_STYLE = """
.gh-game{font-family:system-ui,Helvetica,Arial,sans-serif;font-variant-numeric:tabular-nums}
.gh-step{pointer-events:none}
@media (prefers-color-scheme:dark){.gh-paper{fill:#16151c}.gh-caption{fill:#ecebf2}.gh-empty{fill:#2b2935}
.gh-edge{stroke:#504d60}.gh-route,.gh-best{stroke:#ecebf2}}"""


class Layout(NamedTuple):
    outlines: tuple[str, ...]  # by cell
    centres: tuple[Point, ...]
    width: float
    height: float


@lru_cache(maxsize=64)
def layout(board: Board) -> Layout:
    """Where each cell is drawn."""
    outlines = tuple(board.kind.outlines[column % len(board.kind.outlines)] for _, column in board.cells)
    xs, ys = zip(*(centres := board.kind.centres(board)), strict=True)
    left, top = min(xs) - board.kind.reach, min(ys) - board.kind.reach
    moved = tuple((round(x - left, 4), round(y - top, 4)) for x, y in centres)
    return Layout(outlines, moved, max(xs) + board.kind.reach - left, max(ys) + board.kind.reach - top)


def game_svg(game: Game, caption: bool = False) -> str:
    """Each cell is a group with `data-cell` (its index), `data-move` (from 1, if played) and its value as a title.

    With a caption the picture names its game and has its own background; without one it is transparent.
    """
    plan = layout(game.problem.board)
    score = game.problem.rules.score_text(game.score)
    title = f"{game.problem}: " + (score if len(score) <= 40 else f"{score[0]}.{score[1:7]}e{len(score) - 1}")
    width = max(plan.width * _UNIT, 8.6 * len(title) if caption else 0) + 2 * _MARGIN
    height = plan.height * _UNIT + 2 * _MARGIN + _CAPTION_HEIGHT * caption
    scale = min(1, _MAX_PIXELS / max(width, height))
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" class="gh-game" viewBox="0 0 {width:.0f} {height:.0f}" '
        f'width="{width * scale:.0f}" height="{height * scale:.0f}" role="img" aria-label="{escape(title)}">',
        f"<desc>{escape(game_record(game))}</desc><style>{_STYLE}</style>",
    ]
    if caption:
        parts.append('<rect class="gh-paper" width="100%" height="100%" fill="#fff"/>')
        parts.append(
            f'<text class="gh-caption" x="{width / 2:.0f}" y="{height - 17:.0f}" text-anchor="middle" '
            f'font-size="15" font-weight="600" fill="#23202b">{escape(title)}</text>'
        )
    parts.append(f'<g transform="translate({(width - plan.width * _UNIT) / 2:.1f} {_MARGIN})" text-anchor="middle">')
    parts += [*_edges(game, plan), *_cells(game, plan), *_steps(game, plan), *_links(game, plan), "</g></svg>"]
    return "\n".join(parts)


def _at(centre: Point, offset: complex = 0) -> str:
    return f"{(centre[0] + offset.real) * _UNIT:.1f} {(centre[1] + offset.imag) * _UNIT:.1f}"


def _way(board: Board, a: int, b: int) -> complex:
    """From a cell to its neighbour. A step over a glued edge leaves by the near side."""
    way = complex(*layout(board).centres[b]) - complex(*layout(board).centres[a])
    across = math.remainder(way.real, board.columns) if board.kind.wraps[1] else way.real
    return complex(across, math.remainder(way.imag, board.rows) if board.kind.wraps[0] else way.imag)


def _route(game: Game) -> list[int]:
    """The cells in the order of play, if that means anything."""
    return [] if game.problem.rules.is_placement else list(map(cell_of, game.order))


def _edges(game: Game, plan: Layout) -> Iterator[str]:
    """A graph's edges, with those that the order follows drawn strongly."""
    board = game.problem.board
    if board.lattice:
        return
    route = [(a, b) for a, b in pairwise(_route(game)) if b in board.adjacency[a]]
    edges = board.edges if len(board.edges) <= _MAX_DRAWN_EDGES else ()
    for kind, pairs, colour, width in (("edge", edges, "#c9c6d2", 2), ("route", route, "#23202b", 3)):
        path = "".join(f"M{_at(plan.centres[a])}L{_at(plan.centres[b])}" for a, b in pairs)
        yield f'<path class="gh-{kind}" d="{path}" fill="none" stroke="{colour}" stroke-width="{width}"/>'


def _cells(game: Game, plan: Layout) -> Iterator[str]:
    board, rules = game.problem.board, game.problem.rules
    moves = {cell_of(move): n for n, move in reversed(list(enumerate(game.order, start=1)))}  # when first named
    route = _route(game)
    numbered = any(game.values[cell] != moves[cell] for cell in route)  # else the values are the order
    colours = _colours(game)
    for cell, value in enumerate(game.values):
        move = f' data-move="{moves[cell]}"' if cell in moves else ""
        yield f'<g class="gh-cell" data-cell="{cell}"{move} transform="translate({_at(plan.centres[cell])})">'
        if value is None:
            yield f"<title>{board.label(cell)} is empty</title>"
            yield f'<{plan.outlines[cell]} class="gh-empty" fill="#eeedf1"/></g>'
            continue
        text, (red, green, blue) = rules.value_text(value), colours[cell]
        ink = "#1d1a24" if 0.299 * red + 0.587 * green + 0.114 * blue > 135 else "#fff"
        last = ' class="gh-best" stroke="#23202b" stroke-width="2.5"' if [cell] == route[-1:] else ""
        yield f"<title>{board.label(cell)} = {text}{f', move {moves[cell]}' if cell in moves else ''}</title>"
        yield f'<{plan.outlines[cell]} fill="#{red:02x}{green:02x}{blue:02x}"{last}/>'
        if numbered and cell in moves:
            yield f'<text y="-19" font-size="9.5" fill="{ink}" opacity=".7">{moves[cell]}</text>'
        yield _value(text, ink, 3 if numbered else 0) * (rules.chooses_values or not rules.is_placement) + "</g>"


def _has_stones(game: Game) -> bool:
    """Whether cells hold the players' letters, not numbers."""
    return not game.problem.rules.value_text(1).isdigit()


def _colours(game: Game) -> list[tuple[int, ...]]:
    """By player in a game for two. Otherwise by value, on a logarithmic scale where values outgrow the moves."""
    values, rules = [value or 0 for value in game.values], game.problem.rules
    if isinstance(rules, GameRules):
        turns = {cell: move % 2 for move, cell in enumerate(game.order)}
        stones = _has_stones(game)
        return [PLAYER_COLOURS[(value - 1) % 2 if stones else turns.get(cell, 0)] for cell, value in enumerate(values)]
    levels = [math.log(max(value, 0.5)) for value in values] if max(values) > len(values) else list(map(float, values))
    low, high = min(levels), max(levels)
    return [_heat((level - low) / (high - low or 1) * (len(_HEAT) - 1)) for level in levels]


def _heat(place: float) -> tuple[int, ...]:
    stops = zip(_HEAT[math.floor(place)], _HEAT[math.ceil(place)], strict=True)
    return tuple(round(a + (b - a) * (place % 1)) for a, b in stops)


def _value(text: str, ink: str, drop: int) -> str:
    if len(text) > _MAX_SHOWN_DIGITS:
        power = f'\xd710<tspan dy="-5" font-size="10">{len(text) - 1}</tspan>'
        lines, size = [f"{text[0]}.{text[1:4]}", power], 14.0
    elif len(text) > 4:
        groups = f"{int(text):,}".split(",")
        lines = ["\u202f".join(groups[max(0, end - 2) : end]) for end in range(len(groups), 0, -2)][::-1]
        size = (12.5, 12.0, 11.0)[len(lines) - 1]
    else:
        lines, size = [text], (24.0, 24.0, 21.0, 17.0)[len(text) - 1]
    first = drop + size * (0.36 - 0.54 * (len(lines) - 1))
    return "".join(
        f'<text y="{first + 1.08 * size * row:.1f}" font-size="{size:g}" font-weight="600" fill="{ink}">{line}</text>'
        for row, line in enumerate(lines)
    )


def _links(game: Game, plan: Layout) -> Iterator[str]:
    """Each stone draws its half, so that a link over a glued edge shows on both sides. `data-step` is its move."""
    board = game.problem.board
    made = {pair(*cells): move for move, cells in enumerate(pairwise(game.order), start=2)}
    for ends in links_of(game):
        halves = [(plan.centres[a], _way(board, a, b)) for a, b in (ends, ends[::-1])]
        path = "".join(f"M{_at(centre, 0.3 * way)}L{_at(centre, 0.5 * way)}" for centre, way in halves)
        step = f'class="gh-step" data-step="{made.get(ends, 0)}" d="{path}"'
        yield f'<path {step} stroke="#fff" stroke-width="12"/>'
        yield f'<path {step} stroke="#23202b" stroke-width="6" stroke-linecap="round"/>'


def _steps(game: Game, plan: Layout) -> Iterator[str]:
    """An arrowhead wherever a move is next to the one before. `data-step` is the move that it points to."""
    board = game.problem.board
    for move, (a, b) in enumerate(pairwise(_route(game)), start=2):
        if b in board.adjacency[a] and not _has_stones(game):
            length, angle = cmath.polar(way := _way(board, a, b))
            share = 0.5 if board.lattice and length < 1.5 else 1 - 0.58 / length  # a long step is marked where it lands
            place = f"translate({_at(plan.centres[a], share * way)}) rotate({math.degrees(angle):.0f})"
            yield f'<path class="gh-step" data-step="{move}" {_ARROWHEAD} transform="{place}"/>'
