"""A search's progress as a page shows it: the chart's series, and the map of its space."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from gridhunt_coordinator.results.words import log10, short
from gridhunt_coordinator.schemas.views import Moment, Region, SearchDetail
from gridhunt_puzzles.boards import Board, parse_moves
from gridhunt_puzzles.boards.board import Point
from gridhunt_puzzles.digits import from_text
from gridhunt_puzzles.drawing import layout
from gridhunt_puzzles.errors import GridhuntError
from gridhunt_puzzles.moves import cell_of

HEAT_LEVELS = 6
_EXACT_DIGITS = 40  # in the chart's legend; a thousand moments of longer scores would make the page heavy
_DISTANT_GAP = 9  # a record search's chart starts without a bound that would flatten it


def chart(search: SearchDetail) -> dict[str, Any] | None:
    """Each series has logarithms to plot and texts to show. None if there is nothing to plot."""
    result = search.result
    if result is None or not search.problem.rules.has_records or search.kind == "audit":
        return None
    moments = [*search.timeline, Moment(seconds=result.seconds, score=result.score, bound=result.bound)]
    if not search.timeline:  # it began with the best known game, and has not bettered it
        moments.insert(0, moments[0].model_copy(update={"seconds": 0}))
    proving = search.kind == "prove"
    columns = {
        "score": [moment.score for moment in moments],
        "bound": [moment.bound if proving else result.bound for moment in moments],
        "published": [result.published.score if result.published else None] * len(moments),
    }
    series = [
        {
            "name": name,
            "logs": [score and log10(score) for score in scores],
            "texts": [score and short(score, _EXACT_DIGITS) for score in scores],
            "shown": name != "bound" or proving or (result.gap or 0) < _DISTANT_GAP,
        }
        for name, scores in columns.items()
        if any(scores)
    ]
    return {"seconds": [moment.seconds for moment in moments], "series": series} if series else None


class Tile(NamedTuple):
    region: Region
    opening: list[Point] | None  # the centres of its cells, if its label is a prefix
    heat: int  # 0 without a game, and up to HEAT_LEVELS by the rank of its best


def tiles(search: SearchDetail) -> list[Tile]:
    """By label, so that related prefixes lie together. Only the best game of all has the top heat."""
    problem, scores = search.problem, {region.best for region in search.regions if region.best}
    *others, best = sorted(scores, key=from_text, reverse=not problem.rules.maximise) or [""]
    heats = {score: 1 + (HEAT_LEVELS - 1) * rank // len(others) for rank, score in enumerate(others)}
    heats |= {best: HEAT_LEVELS, "": 0}
    found = (
        Tile(region, _opening(problem.board, region.label), heats[region.best or ""])
        for region in sorted(search.regions, key=lambda each: re.sub("[0-9]+", lambda n: n[0].zfill(6), each.label))
    )
    return sorted(found, key=lambda tile: (bool(tile.region.label), tile.opening is None))


@lru_cache(maxsize=4096)  # the labels of several full maps
def _opening(board: Board, label: str) -> list[Point] | None:
    try:
        order = board.order_of(parse_moves(label))
    except GridhuntError:
        return None
    return [layout(board).centres[cell_of(move)] for move in order] or None
