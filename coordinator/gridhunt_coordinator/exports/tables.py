"""A table of records as CSV or Markdown. A value that is not proved is always marked."""

import csv
import io
from collections.abc import Callable, Collection
from dataclasses import replace

from gridhunt_coordinator.exports.records import spreadsheet_cell
from gridhunt_coordinator.results.tables import Sides, Table, is_proved, relation
from gridhunt_coordinator.schemas.views import Result
from gridhunt_puzzles.errors import NotFound
from gridhunt_puzzles.referee import Problem


def stated_neighbours(problem: Problem) -> str | None:
    """None if there is no choice of them, or if the user made none and a plug-in's rules never speak of them."""
    rules, neighbours = problem.rules, problem.board.neighbours
    is_silent = rules.plugin and "neighbo" not in f"{rules.summary} {rules.how_to_play}".lower()
    return None if is_silent and neighbours == rules.default_neighbours else neighbours


def only(table: Table, wanted: Collection[Sides]) -> Table:
    return replace(table, known={sides: result for sides, result in table.known.items() if sides in wanted})


def _rows(table: Table, number: Callable[[str], str]) -> list[list[str]]:
    """With a heading. An array has a row for each m, and any other table a row for each board."""
    if not table.known:
        raise NotFound(f"no record is known for {table.rules.name} on {table.pattern} boards")
    if not table.is_array:
        return [["n", "board", "score", "status", "bound"]] + [
            [str(n), table.spec((n,)), number(result.score or ""), result.status, number(result.bound or "")]
            for (n,), result in table.known.items()
        ]

    def cell(result: Result | None) -> str:
        if result is None:
            return ""
        return number(str(result.score)) if is_proved(result) else f"{relation(result)}{result.score}"

    ms, ns = table.axes()
    return [["m/n", *map(str, ns)], *([str(m), *(cell(table.known.get((m, n))) for n in ns)] for m in ms)]


def as_csv(table: Table) -> str:
    sheet = io.StringIO()
    csv.writer(sheet, lineterminator="\n").writerows(_rows(table, spreadsheet_cell))
    return sheet.getvalue()


def as_markdown(table: Table) -> str:
    head, *body = _rows(table, str)
    title = f"`{table.rules.name}` on {table.pattern} boards"
    if neighbours := stated_neighbours(table.sample):
        title += f", with {neighbours} neighbours"
    if table.is_array:
        sign = ">=" if table.rules.maximise else "<="
        key = f"m rows by n columns. A plain value is proved optimal, and one after `{sign}` is the best known."
    else:
        key = "A score is proved if its status is `optimal`. No game can beat a bound."
    lines = "".join(f"| {' | '.join(row)} |\n" for row in (head, ["--:"] * len(head), *body))
    return f"{title}. {key}\n\n{lines}"
