"""A blank board to print and play on, with the rules and the score to beat, as an SVG of one page."""

import textwrap
from collections.abc import Iterator
from html import escape

from gridhunt_coordinator.exports.tables import stated_neighbours
from gridhunt_coordinator.results import words
from gridhunt_coordinator.schemas.views import Result
from gridhunt_puzzles.boards import NEIGHBOURS, Board
from gridhunt_puzzles.drawing import layout
from gridhunt_puzzles.errors import printable
from gridhunt_puzzles.referee import Problem

# Lengths are in millimetres. The sheet fits inside a printer's margins on both A4 and US Letter.
_WIDTH, _HEIGHT = 180, 245
_MAX_CELL = 36
_OUTLINE_UNIT = 72  # a cell's width in the outlines' own units
_PLAIN_LETTER, _BOLD_LETTER = 0.56, 0.7  # widths as shares of the type's size, in the widest usual font
_TITLE, _STRONG, _PLAIN = 6.5, 4.4, 3.7  # sizes of type
_MAX_RULES_LINES = 14  # a plug-in's rules may be of any length
_MAX_LISTED_EDGES = 80


def as_sheet(problem: Problem, record: Result | None) -> str:
    rules, board = problem.rules, problem.board
    paragraphs = [
        (str(problem), _TITLE),
        (f"{rules.summary}.", _STRONG),
        (rules.how_to_play, _PLAIN),
        (_neighbours(board) if stated_neighbours(problem) == board.neighbours else "", _PLAIN),
        (_target(problem, record), _STRONG),
    ]
    parts, top = [], 0.0
    for text, size in paragraphs:
        letter = size * (_PLAIN_LETTER if size == _PLAIN else _BOLD_LETTER)
        for line in textwrap.wrap(text, int((_WIDTH - 2) / letter), max_lines=_MAX_RULES_LINES):
            parts.append(_text(line, top := top + 1.35 * size, size))
        top += 2
    blanks = ("Name", "Score") if rules.has_records else ("Players", "Result")
    for left, label in zip((0, _WIDTH / 2), blanks, strict=True):
        parts.append(_text(label, _HEIGHT - 3, _PLAIN, left))
        parts.append(f'<path d="M{left + 17} {_HEIGHT - 2.5}h{_WIDTH / 2 - 20}" stroke="#000" stroke-width=".2"/>')
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}mm" height="{_HEIGHT}mm" '
        f'viewBox="0 0 {_WIDTH} {_HEIGHT}" font-family="Helvetica,Arial,sans-serif">\n'
        f'<title>{escape(str(problem))}</title><rect width="100%" height="100%" fill="#fff"/>\n'
    ) + "\n".join([*parts, *_board(board, top + 4, _HEIGHT - 14), "</svg>\n"])


def _text(line: str, baseline: float, size: float, left: float = 0) -> str:
    weight = "normal" if size == _PLAIN else "bold"
    place = f'x="{left + 1:g}" y="{baseline:.1f}"'
    return f'<text {place} font-size="{size}" font-weight="{weight}">{escape(printable(line))}</text>'


def _neighbours(board: Board) -> str:
    if board.lattice is None:
        listed = ", ".join(f"{a}-{b}" for a, b in board.edges) if len(board.edges) <= _MAX_LISTED_EDGES else ""
        return f"Neighbours are cells that a line joins{': ' * bool(listed)}{listed}."
    meaning = NEIGHBOURS[board.neighbours].meaning if board.neighbours else "cells that share a side"
    return f"Neighbours are {meaning}{', with ' * bool(board.kind.remark)}{board.kind.remark}."


def _target(problem: Problem, record: Result | None) -> str:
    if not problem.rules.has_records:
        return f"With best play: {words.outcome(record)}." if record else "The result of best play is not known."
    if record is None or record.score is None:
        return "No score is known yet: set the first record."
    score = words.short(record.score, limit=200)
    if record.is_proved:
        return f"Score to match: {score} (proved optimal)"
    return f"Score to beat: {score} (the best known{'' if problem.rules.maximise else '; lower is better'})"


def _board(board: Board, top: float, bottom: float) -> Iterator[str]:
    """As large as fits between the two heights."""
    plan = layout(board)
    unit = min(_MAX_CELL, (_WIDTH - 2) / plan.width, (bottom - top) / plan.height)
    left, top = (_WIDTH - unit * plan.width) / 2, (top + bottom - unit * plan.height) / 2
    scale = unit / _OUTLINE_UNIT
    places = [f"{x * _OUTLINE_UNIT:.1f} {y * _OUTLINE_UNIT:.1f}" for x, y in plan.centres]
    yield (
        f'<g transform="translate({left:.2f} {top:.2f}) scale({scale:.5f})" fill="#fff" stroke="#000" '
        f'stroke-width="{min(0.35 / scale, 4):.2f}" stroke-linejoin="round">'
    )
    if board.lattice is None:
        yield from (f'<path d="M{places[a]}L{places[b]}"/>' for a, b in board.edges)
    for cell, place in enumerate(places):
        number = f'<text y="-22" font-size="10" text-anchor="middle" fill="#666" stroke="none">{cell}</text>'
        label = number if board.lattice is None else ""
        yield f'<g class="cell" transform="translate({place})"><{plan.outlines[cell]}/>{label}</g>'
    yield "</g>"
