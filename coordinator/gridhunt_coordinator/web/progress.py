"""A search's progress as a page shows it: the chart's series, and the map of its space."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from gridhunt_coordinator.results.words import log10, short
from gridhunt_coordinator.schemas.views import Moment, Region, SearchDetail
from gridhunt_puzzles.boards import Board, parse_moves
from gridhunt_puzzles.digits import from_text
from gridhunt_puzzles.drawing import layout
from gridhunt_puzzles.errors import GridhuntError
from gridhunt_puzzles.moves import cell_of

HEAT_LEVELS = 6
_REMEMBERED_LABELS = 4096  # those of several full maps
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


class Opening(NamedTuple):
    """A prefix drawn on its board, as SVG paths."""

    route: str
    dots: str


@dataclass(frozen=True)
class Tile:
    region: Region
    name: str
    opening: Opening | None  # if its label is a prefix
    heat: int  # 0 without a game, and up to HEAT_LEVELS by the rank of its best

    @property
    def bars(self) -> list[tuple[str, float]]:
        """Each state of its jobs, and where its bar ends on a scale of 100. Longest first, to be overdrawn."""
        counts = {state: max(0, getattr(self.region, state)) for state in ("waiting", "running", "pruned", "done")}
        total = left = sum(counts.values())
        bars = []
        for state, count in counts.items():
            if count:
                bars.append((state, round(100 * left / total, 1)))
            left -= count
        return bars


@dataclass(frozen=True)
class SpaceMap:
    tiles: list[Tile]  # by label, so that related prefixes lie together
    leaders: list[Tile]  # those with a game, best first
    blank_board: str  # as an SVG path


def space_map(search: SearchDetail) -> SpaceMap:
    problem = search.problem
    scores = sorted(
        {region.best for region in search.regions if region.best}, key=from_text, reverse=problem.rules.maximise
    )
    ranks = {score: rank for rank, score in enumerate(scores)}

    def heat(score: str | None) -> int:
        if score is None:
            return 0
        return (
            HEAT_LEVELS if ranks[score] == 0 else HEAT_LEVELS - 1 - (HEAT_LEVELS - 1) * (ranks[score] - 1) // len(ranks)
        )

    tiles = [
        Tile(region, region.label or "any opening", _opening(problem.board, region.label), heat(region.best))
        for region in search.regions
    ]
    tiles.sort(key=lambda tile: (bool(tile.region.label), tile.opening is None, _natural(tile.region.label)))
    leaders = sorted((tile for tile in tiles if tile.heat), key=lambda tile: ranks[tile.region.best or ""])
    return SpaceMap(tiles, leaders, _dots(layout(problem.board).centres))


@lru_cache(maxsize=_REMEMBERED_LABELS)
def _natural(label: str) -> str:
    return re.sub(r"[0-9]+", lambda number: number[0].zfill(6), label)


@lru_cache(maxsize=_REMEMBERED_LABELS)
def _opening(board: Board, label: str) -> Opening | None:
    try:
        order = board.order_of(parse_moves(label))
    except GridhuntError:
        return None
    points = [layout(board).centres[cell_of(move)] for move in order]
    return Opening("M" + "L".join(f"{x:g} {y:g}" for x, y in points), _dots(points)) if points else None


def _dots(points: Iterable[tuple[float, float]]) -> str:
    """Lines of almost no length, whose caps draw the squares or discs."""
    return "".join(f"M{x:g} {y:g}h.001" for x, y in points)
