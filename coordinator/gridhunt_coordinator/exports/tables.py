"""A puzzle's records on a family of boards, written as a board with letters for sides: nxn, 2xn, mxn, hex:n."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from gridhunt_coordinator.exports.records import csv_text, spreadsheet_cell
from gridhunt_coordinator.results.known_games import lacks_parameter
from gridhunt_coordinator.schemas.views import Result
from gridhunt_puzzles.boards import parse_board
from gridhunt_puzzles.digits import from_text
from gridhunt_puzzles.errors import InputError, NotFound
from gridhunt_puzzles.orientations import orientations, turned
from gridhunt_puzzles.referee import Game, Problem
from gridhunt_puzzles.rules import Rules

Sides = tuple[int, ...]  # the values of a pattern's letters: n, or m and n

SQUARES, ARRAY = "nxn", "mxn"

_PATTERN = re.compile(r"((?:torus|cylinder):)?(?:[mn]xn|[1-9][0-9]{0,3}xn|nx[1-9][0-9]{0,3})|(?:hex|tri):n")
_LETTER = re.compile(r"(?<![a-wyz])[mn](?![a-wyz])")
USUAL_SIDE = 5  # from here up, every kind of board exists and is in one piece


def pattern_of(board: str) -> str | None:
    """None if the word names no family of boards."""
    word = board.strip().lower().replace("\xd7", "x")
    word = re.sub(r"nx[mk]$", ARRAY, re.sub(r"(?<=[0-9]x)m$|(?<![a-z])m(?=x[0-9])", "n", word))
    return word if _PATTERN.fullmatch(word) else None


def has_scores(rules: Rules) -> bool:
    """Some games for two have only a winner."""
    return rules.score_text(1).isdecimal()


def stated_neighbours(problem: Problem) -> str | None:
    """None if there is no choice of them, or if the user made none and a plug-in's rules never speak of them."""
    rules, neighbours = problem.rules, problem.board.neighbours
    is_silent = rules.plugin and "neighbo" not in f"{rules.summary} {rules.how_to_play}".lower()
    return None if is_silent and neighbours == rules.default_neighbours else neighbours


def relation(result: Result) -> str:
    """How the optimum stands to the record's score."""
    return "=" if result.is_proved else ">=" if result.problem.rules.maximise else "<="


@dataclass(frozen=True)
class Table:
    sample: Problem  # on one of its boards
    pattern: str
    known: dict[Sides, Result]  # ascending. A record may be of the same board on its side

    @classmethod
    def of(cls, puzzle: str, pattern: str, neighbours: str | None, records: Sequence[Result]) -> "Table":
        if lacks_parameter(puzzle):
            return ParameterTable.of(puzzle, pattern, neighbours, records)
        sample = Problem.parse(puzzle, _LETTER.sub(str(USUAL_SIDE), pattern), neighbours)
        if not has_scores(sample.rules):
            raise InputError(f"{puzzle} has a winner rather than a score, so it makes no sequence")
        specs = re.compile(_LETTER.sub("([0-9]+)", pattern.replace(SQUARES, r"nx\1")))
        wanted, kind, known = (sample.rules.name, sample.board.neighbours), pattern.rpartition(":")[0], {}
        for result in records:
            if (result.puzzle, result.neighbours) == wanted and result.board.rpartition(":")[0] == kind:
                for way in orientations(problem := result.problem):
                    if match := specs.fullmatch(way.spec):
                        sides = tuple(map(int, match.groups()))
                        if way.spec == problem.board.spec or sides not in known:
                            known[sides] = result
        return cls(sample, pattern, dict(sorted(known.items())))

    @property
    def rules(self) -> Rules:
        return self.sample.rules

    @property
    def is_array(self) -> bool:
        return self.pattern.endswith(ARRAY)

    @property
    def has_usual_neighbours(self) -> bool:
        return self.sample.board.neighbours in (None, self.rules.default_neighbours)

    @property
    def proved(self) -> dict[Sides, str]:
        return {sides: str(result.score) for sides, result in self.known.items() if result.is_proved}

    def only(self, wanted: Collection[Sides]) -> "Table":
        return replace(self, known={sides: result for sides, result in self.known.items() if sides in wanted})

    def spec(self, sides: Sides) -> str:
        return _LETTER.sub(lambda letter: str(sides[0 if letter[0] == "m" else -1]), self.pattern)

    def problem(self, sides: Sides) -> Problem:
        """Raises InputError if there is no such board, or the puzzle cannot be played on it."""
        return Problem.parse(self.rules.name, self.spec(sides), self.sample.board.neighbours)

    def allows(self, sides: Sides) -> bool:
        try:
            self.problem(sides)
        except InputError:
            return False
        return True

    def game(self, sides: Sides) -> Game | None:
        """The record's game, turned to this table's board."""
        return (game := self.known[sides].game) and turned(game, self.problem(sides))


class ParameterTable(Table):
    """For each value of a puzzle's parameter, its best record on any board. No one board proves such a term."""

    @classmethod
    def of(cls, puzzle: str, pattern: str, neighbours: str | None, records: Sequence[Result]) -> "Table":
        if not records:
            raise NotFound(f"no record is known for {puzzle}, with any parameter")
        rules = replace(records[0].problem.rules, name=puzzle)
        known: dict[Sides, Result] = {}
        sample = Problem(rules, parse_board(str(USUAL_SIDE), neighbours, rules.default_neighbours))
        for result in sorted(records, key=lambda each: from_text(str(each.score)), reverse=rules.maximise):
            if result.neighbours == sample.board.neighbours:
                unproved = result.model_copy(update={"status": "best-known", "bound": None})
                known.setdefault((result.problem.rules.parameter or 0,), unproved)
        return cls(sample, "all", dict(sorted(known.items())))

    def spec(self, sides: Sides) -> str:
        return self.problem(sides).board.name

    def problem(self, sides: Sides) -> Problem:
        return self.known[sides].problem if sides in self.known else self.sample


def _rows(table: Table, number: Callable[[str], str]) -> list[list[str]]:
    """A heading, and a row for each board or for each m of an array. A value that is not proved is always marked."""
    if not table.known:
        raise NotFound(f"no record is known for {table.rules.name} on {table.pattern} boards")
    if not table.is_array:
        return [["n", "board", "score", "status", "bound"]] + [
            [str(n), table.spec((n,)), number(result.score or ""), result.status, number(result.bound or "")]
            for (n,), result in table.known.items()
        ]
    cells = {sides: f"{relation(result)}{result.score}" for sides, result in table.known.items()}
    cells |= {sides: number(score) for sides, score in table.proved.items()}
    ms, ns = sorted({m for m, _ in table.known}), sorted({n for _, n in table.known})
    return [["m/n", *map(str, ns)], *([str(m), *(cells.get((m, n), "") for n in ns)] for m in ms)]


def as_csv(table: Table) -> str:
    return csv_text(_rows(table, spreadsheet_cell))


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
