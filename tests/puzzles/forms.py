"""Random games, and the ways in which people write their grids down."""

import json

from gridhunt_puzzles.errors import IllegalGame
from gridhunt_puzzles.game_rules import GameRules
from gridhunt_puzzles.referee import RULES

SOLITAIRES = [name for name, rules in RULES.items() if not isinstance(rules, GameRules)]


def random_game(rng, problem, greed=0.7):
    """Mostly plays beside the last move, so that the numbers grow long."""
    board, order = problem.board, []
    while True:
        try:
            return problem.replay(order)
        except IllegalGame:
            cells = [cell for cell in range(board.size) if problem.rules.repeats_cells or cell not in order]
        rng.shuffle(cells)
        if order and rng.random() < greed:
            cells.sort(key=lambda cell: cell not in board.adjacency[order[-1]])
        order.append(next(cell for cell in cells if _legal(problem, [*order, cell])))


def _legal(problem, order):
    try:
        return bool(problem.play(order))
    except IllegalGame:
        return False


def table(grid, between=" ", start="", end="", empty=".", number=str, width=0):
    return "".join(
        start + between.join((empty if value is None else number(value)).rjust(width) for value in row) + end + "\n"
        for row in grid
    )


def widest(grid):
    return max(len(str(value or 0)) for row in grid for value in row)


def grouped(sign):
    return lambda value: f"{value:,}".replace(",", sign)


def boxed(grid, upright="|", corner="+", level="-"):
    rule = corner + (level * (widest(grid) + 2) + corner) * len(grid[0]) + "\n"
    rows = table(grid, f" {upright} ", f"{upright} ", f" {upright}", " ", width=widest(grid)).splitlines(keepends=True)
    return rule + rule.join(rows) + rule


def markdown(grid):
    columns = len(grid[0])
    return "|" + " |" * columns + "\n|" + "---:|" * columns + "\n" + table(grid, " | ", "| ", " |")


def linked(grid):
    width = widest(grid)
    return ("|".rjust(width) + "   \\ /\n").join(table(grid, " -- ", width=width).splitlines(keepends=True))


def labelled(grid, label):
    return "".join(label(row) + line for row, line in enumerate(table(grid).splitlines(keepends=True)))


def numbered(grid, first):
    heading = "  " + " ".join(str(first + column) for column in range(len(grid[0])))
    return heading + "\n" + labelled(grid, lambda row: f"{first + row} ")


FORMS = {
    "spaces": table,
    "aligned": lambda grid: table(grid, width=widest(grid) + 2),
    "zero-padded": lambda grid: table(grid, number=lambda value: str(value).zfill(widest(grid))),
    "double-spaced": lambda grid: table(grid, end="\n"),
    "tabs": lambda grid: table(grid, "\t"),
    "commas": lambda grid: table(grid, ","),
    "semicolons and padding": lambda grid: table(grid, ";", end=";;") + ";" * (len(grid[0]) + 1),
    "quoted csv": lambda grid: table(grid, ",", number=lambda value: f'"{value:,}"'),
    "decimals": lambda grid: table(grid, ",", number="{}.0".format),
    "decimal commas": lambda grid: table(grid, ";", number=lambda value: grouped(".")(value) + ",00"),
    "thousands commas": lambda grid: table(grid, number=grouped(",")),
    "thousands commas in a list": lambda grid: table(grid, ", ", number=grouped(",")),
    "thousands dots": lambda grid: table(grid, number=grouped(".")),
    "thousands spaces": lambda grid: table(grid, "   ", number=grouped(" ")),
    "thousands thin spaces": lambda grid: table(grid, number=grouped("\u202f")),
    "thousands apostrophes": lambda grid: table(grid, number=grouped("'")),
    "json": json.dumps,
    "indented json": lambda grid: json.dumps(grid, indent=1),
    "python": lambda grid: f"grid = {grid!r}",
    "numpy": lambda grid: "array([" + table(grid, ", ", "[", "],", empty="nan").rstrip(",\n") + "], dtype=object)",
    "mathematica": lambda grid: "{" + table(grid, ", ", "{", "}", "Null").strip().replace("\n", ", ") + "}",
    "matlab": lambda grid: "A = [" + table(grid, empty="NaN").strip().replace("\n", "; ") + "]",
    "slashes": lambda grid: table(grid).strip().replace("\n", " / "),
    "ascii box": boxed,
    "unicode box": lambda grid: boxed(grid, "\u2502", "\u253c", "\u2500"),
    "markdown": markdown,
    "fenced": lambda grid: f"Here it is:\n```text\n{table(grid)}```\nCheers, 2 of us found it",
    "latex": lambda grid: (
        "\\begin{tabular}{|r|r|}\n\\hline\n"
        + table(grid, " & ", end=" \\\\ \\hline", empty="\\cdot", number=grouped("{,}"))
        + "\\end{tabular}"
    ),
    "latex on one line": lambda grid: (
        "$\\begin{pmatrix}" + table(grid, "&").strip().replace("\n", "\\\\") + "\\end{pmatrix}$"
    ),
    "html": lambda grid: "<table>\n" + table(grid, "</td>\n<td>", "<tr><td>", "</td></tr>") + "</table>",
    "mail": lambda grid: "On 3 March 2013 at 10:15, Ann wrote:\n" + table(grid, start="> > ") + "\n-- \nBob, room 101",
    "oeis": lambda grid: (
        "%S A221866 1,4,57,2473\n%e A221866 From _Ann_, Mar 01 2013: (Start)\n"
        + table(grid, start="%e A221866 ")
        + "%e A221866 (End)\n%K A221866 nonn,hard"
    ),
    "titled": lambda grid: (
        f"Attempt 12 on the 8x8 puzzle\n2013-03-01\n# seeds 1 2 3\n{table(grid)}Not bad for 5 minutes"
    ),
    "commented": lambda grid: table(grid, end="  # 3 tries"),
    "row labels": lambda grid: labelled(grid, lambda row: f"Row {row + 1}: "),
    "row letters": lambda grid: labelled(grid, lambda row: f"{'ABCDEFGHIJKL'[row]}  "),
    "numbered from 0": lambda grid: numbered(grid, 0),
    "numbered from 1": lambda grid: numbered(grid, 1),
    "links": linked,
    "arrows": lambda grid: table(grid, " \u2192 "),
    "colours": lambda grid: table(grid, number="\x1b[1;31m{}\x1b[0m".format),
    "utf-8 with a mark": lambda grid: table(grid).replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda grid: table(grid, "\t").encode("utf-16"),
    "utf-32": lambda grid: table(grid, "\t").encode("utf-32"),
    "old mac": lambda grid: ("R\xe9sultat\n" + table(grid)).replace("\n", "\r").encode("cp1252"),
}
