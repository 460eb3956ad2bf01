"""A plot of how a puzzle's records grow with the number of cells, as coordinates for the Records page to draw."""

import math
from typing import NamedTuple

from gridhunt_coordinator.results.catalogue import Standing
from gridhunt_coordinator.results.words import log10

_LEFT, _RIGHT, _TOP, _BOTTOM = 44, 548, 10, 210  # of the plotting area, in the picture's units


class Point(NamedTuple):
    x: float
    y: float
    value: float
    record: Standing


class Plot(NamedTuple):
    is_exponential: bool  # the value is the score's root by the number of cells, not its quotient
    series: dict[str, list[Point]]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def plot(series: dict[str, list[Standing]]) -> Plot | None:
    """Cells go on a logarithmic scale. None if the boards are all of one size."""
    rows = [row for each in series.values() for row in each]
    if len(sizes := {row.problem.board.size for row in rows}) < 2:
        return None
    is_exponential = any(log10(row.score) > 3 * math.log10(max(2, row.problem.board.size)) for row in rows)

    def value(row: Standing) -> float:
        cells = row.problem.board.size
        return 10 ** (log10(row.score) / cells) if is_exponential else float(row.score) / cells

    ticks, most = _ticks(min(map(value, rows)), max(map(value, rows))), max(sizes)

    def x(cells: int) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * math.log(cells, most), 1)

    def y(level: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * (level - ticks[0]) / (ticks[-1] - ticks[0]), 1)

    def point(row: Standing) -> Point:
        return Point(x(row.problem.board.size), y(value(row)), value(row), row)

    points = {name: list(map(point, each)) for name, each in series.items() if each}
    x_ticks = [(x(4**power), str(4**power)) for power in range(6) if 4**power <= most]
    return Plot(is_exponential, points, x_ticks, [(y(tick), f"{tick:g}") for tick in ticks])


def _ticks(low: float, high: float) -> list[float]:
    """A few round values that take in both ends."""
    rough = (high - low or 1) / 5
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    first = math.floor(low / step)
    return [step * count for count in range(first, max(math.ceil(high / step), first + 1) + 1)]
