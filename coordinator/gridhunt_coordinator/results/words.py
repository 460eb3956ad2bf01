"""Numbers, times and standings in words. Scores arrive and leave as text, and are never rounded silently."""

import math
import shlex
from datetime import UTC, datetime
from decimal import ROUND_HALF_UP, Context
from fractions import Fraction
from typing import NamedTuple

from gridhunt_coordinator.schemas.views import LAST_TELLING_SHARE, Result, Search, instant
from gridhunt_puzzles.digits import counted as counted
from gridhunt_puzzles.digits import from_text, to_text
from gridhunt_puzzles.game_rules import for_two
from gridhunt_puzzles.referee import Problem

_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_LONG_UNITS = [("d", 86_400), ("h", 3600), ("min", 60)]
_LEADING_DIGITS = 17  # all that a double can use


def log10(score: str) -> float:
    """From the leading digits and the length, so that no score is too long. Scores below 1 count as 1."""
    if score.startswith(("-", "0")):
        return 0.0
    return math.log10(int(score[:_LEADING_DIGITS])) + max(0, len(score) - _LEADING_DIGITS)


def short(score: str, limit: int = 30) -> str:
    """Every digit up to a limit, and past it the leading ones and a power of ten."""
    if len(score) <= limit:
        return score
    digits = score.lstrip("-")
    return f"{score[: -len(digits) + 1]}.{digits[1:6]}… \xd7 10{str(len(digits) - 1).translate(_SUPERSCRIPTS)}"


def rounded(score: str) -> str:
    """To two figures, as in 1.8e11."""
    return f"{Context(prec=2, rounding=ROUND_HALF_UP).create_decimal(score):.1e}".replace("+", "")


def compact(count: float) -> str:
    for letter, size in (("P", 1e15), ("T", 1e12), ("G", 1e9), ("M", 1e6), ("k", 1e3)):
        if count >= size * 0.9995:
            return f"{count / size:.3g} {letter}"
    return f"{count:.0f}"


def in_units(seconds: float) -> tuple[float, str]:
    """In the longest unit of which there are at least two."""
    return next(((seconds / size, unit) for unit, size in _LONG_UNITS if seconds >= 2 * size), (seconds, "s"))


def duration(seconds: float) -> str:
    amount, unit = in_units(seconds)
    return f"{amount:,.{int(amount < 10)}f} {unit}"


def cost(core_hours: float) -> str:
    if core_hours >= 1:
        return f"{detail(core_hours)} core-hours"
    return ("Under a second" if core_hours * 3600 < 1 else f"About {duration(core_hours * 3600)}") + " on one core"


def gap(fraction: float) -> str:
    if fraction < 9:
        return f"{100 * fraction:.3g}%" if fraction >= 1e-6 else "under 0.0001%"
    if fraction < 1e6:
        return f"a factor of {fraction + 1:,.0f}"
    return f"a factor of over 10{str(int(math.log10(fraction))).translate(_SUPERSCRIPTS)}"


def detail(value: object) -> str:
    """A plan's figure, of whatever type."""
    if isinstance(value, float):
        return f"{value:,.0f}" if 100 <= value < 1e15 else f"{value:.3g}"
    return f"{value:,}" if type(value) is int else str(value)


def runnable(search: Search) -> str:
    """Its command, with a shape or a graph written out."""
    board = search.problem.board
    return shlex.join(board.spec if word == board.name else word for word in shlex.split(search.command))


def date(text: str) -> str:
    time = instant(text)
    return f"{time.day} {time:%b %Y, %H:%M} UTC" if time else text


def ago(text: str) -> str:
    time = instant(text)
    if time is None:
        return text
    seconds = (datetime.now(UTC) - time).total_seconds()
    for unit, size in _LONG_UNITS:
        if size <= seconds < 30 * 86_400:
            return f"{seconds // size:.0f} {unit} ago"
    return "just now" if abs(seconds) < 60 else f"{time.day} {time:%b %Y}"


def board_title(problem: Problem) -> str:
    board = problem.board
    is_usual = board.neighbours in (None, problem.rules.default_neighbours)
    return board.name if is_usual else f"{board.name} ({board.neighbours})"


def title(search: Search) -> str:
    """What it is about. With an opening, that is not the whole board."""
    moves = (search.opening or "").split()
    after = f" after {' '.join(moves)}" if len(moves) <= 6 else f" after {counted(len(moves), 'move')}"
    about = f"{search.puzzle} {board_title(search.problem)}{' from a drawn position' * bool(search.position)}"
    if search.open:
        return f"search open boards, {'now' if search.state in ('running', 'paused') else 'last'} {about}"
    return f"{'repeat the proof of' if search.repeats else search.kind} {about}{after * bool(moves)}"


def pace(search: Search) -> list[str]:
    """How much is done, how much work is left and when its time is up, as far as each is known."""
    parts, share, left = [], search.share_done, search.seconds_left
    if share is not None:
        percent = math.floor(round(1000 * share, 6)) / 10  # rounded down, so that only the whole is 100%
        parts.append(f"{'over ' * (share == LAST_TELLING_SHARE)}{percent:g}% done")
    if left is not None and search.kind != "search":
        parts.append(f"about {duration(left)} left")
    if search.stops_in is not None:
        parts.append(f"stops in {duration(search.stops_in)}")
    return parts


def outcome(result: Result) -> str:
    """What the score of a game for two means."""
    score = result.score or ""
    if score in ("0", "draw"):
        return "a draw"
    if score in (sides := for_two(result.problem.rules).sides):
        return f"{score}, the {'first' if score == sides[0] else 'second'} player, wins"
    return f"the {'second' if score.startswith('-') else 'first'} player wins by {short(score.lstrip('-'))}"


class Comparison(NamedTuple):
    verdict: str  # better, equal or worse
    margin: str


def compare(result: Result, other: str) -> Comparison:
    """How a solitaire's score stands against another."""
    ours, theirs = from_text(result.score or "0"), from_text(other)
    if ours == theirs:
        return Comparison("equal", "")
    low, high = sorted((ours, theirs))
    verdict = "better" if result.problem.better(ours, theirs) else "worse"
    if high - low < 100 or low <= 0:
        return Comparison(verdict, short(to_text(high - low)))
    margin = min(Fraction(high - low, theirs if high < 10 * low else low), Fraction(10**300))
    return Comparison(verdict, gap(float(margin)))
