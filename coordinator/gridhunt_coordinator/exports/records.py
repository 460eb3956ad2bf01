"""One record as text, JSON, CSV or SVG. Each reads back as the same game."""

import csv
import io
import json
from collections.abc import Callable, Iterable

from gridhunt_coordinator.results import shipped
from gridhunt_coordinator.schemas.views import Credit, Result
from gridhunt_puzzles.drawing import game_record, game_svg
from gridhunt_puzzles.errors import NotFound, printable
from gridhunt_puzzles.referee import Game, Problem

_SAFE_DIGITS = 11  # a spreadsheet shows, and saves, a longer number as 1.23457E+11
_STRING_LENGTH = 250  # Excel allows 255 characters in a formula's string
_FORMULA_DIGITS = 8000  # and 8,192 in the formula


def game_of(result: Result) -> Game:
    if (game := result.game) is None:
        raise NotFound(f"no game is known for {result.problem}")
    return game


def as_text(result: Result) -> str:
    credit = result.credit or Credit()
    notes = {"status": result.status, "bound": result.bound, "found by": credit.finder, "found at": credit.found_at}
    return game_record(game_of(result), [(label, printable(text)) for label, text in notes.items() if text])


def as_csv(result: Result) -> str:
    """The grid, then its facts. No user's text is included, so none can be run as a formula."""
    game = game_of(result)
    board, rules = game.problem.board, game.problem.rules
    rows = [
        [spreadsheet_cell(text) if text else "." if (r, c) in board.index else "" for c, text in enumerate(row)]
        for r, row in enumerate(game.grid_text)
    ]
    score = rules.score_text(game.score)
    facts = {
        "puzzle": rules.name,
        "board": board.spec,
        "neighbours": board.neighbours,
        "score": len(score) <= _FORMULA_DIGITS and spreadsheet_cell(score),
        "status": result.status,
        "order": board.moves_text(game.order),
    }
    return csv_text([*rows, [], *(fact for fact in facts.items() if fact[1])])


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    csv.writer(sheet := io.StringIO(), lineterminator="\n").writerows(rows)
    return sheet.getvalue()


def spreadsheet_cell(digits: str) -> str:
    """A long number becomes a formula whose value is text, which no spreadsheet rounds."""
    if len(digits) <= _SAFE_DIGITS:
        return digits
    return "=" + "&".join(f'"{digits[at : at + _STRING_LENGTH]}"' for at in range(0, len(digits), _STRING_LENGTH))


WRITERS: dict[str, Callable[[Result], str]] = {
    "text": as_text,
    "json": lambda result: json.dumps(result.model_dump()) + "\n",
    "csv": as_csv,
    "svg": lambda result: game_svg(game_of(result), caption=True) + "\n",
}
MEDIA_TYPES = {"text": "text/plain", "json": "application/json", "csv": "text/csv", "svg": "image/svg+xml"}


def file_name(problem: Problem, kind: str) -> str:
    """Of a download. `kind` is a format, or `proof`."""
    ending = {"text": ".txt", "proof": "-proof.json"}.get(kind, f".{kind}")
    return f"{problem.rules.name.replace(':', '_')}-{shipped.path('atlas', problem).stem}{ending}"
