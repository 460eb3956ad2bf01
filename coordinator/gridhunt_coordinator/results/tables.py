"""A puzzle's records on a family of boards, written as a board with letters for sides: nxn, 2xn, mxn, hex:n."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count

from gridhunt_coordinator.schemas.views import Result
from gridhunt_puzzles.boards import parse_board
from gridhunt_puzzles.digits import from_text
from gridhunt_puzzles.errors import InputError
from gridhunt_puzzles.orientations import orientations, turned
from gridhunt_puzzles.referee import Game, Problem
from gridhunt_puzzles.rules import Rules

Sides = tuple[int, ...]  # the values of a pattern's letters: n, or m and n

SQUARES, ARRAY, HEXAGONS = "nxn", "mxn", "hex:n"

_PATTERN = re.compile(r"((?:torus|cylinder):)?(?:[mn]xn|[1-9][0-9]{0,3}xn|nx[1-9][0-9]{0,3})|(?:hex|tri):n")
_LETTER = re.compile(r"(?<![a-wyz])[mn](?![a-wyz])")
_USUAL_SIDE = 5  # from here up, every kind of board exists and is in one piece


def pattern_of(board: str) -> str | None:
    """None if the word names no family of boards."""
    word = board.strip().lower().replace("\xd7", "x")
    word = re.sub(r"nx[mk]$", ARRAY, re.sub(r"(?<=[0-9]x)m$|(?<![a-z])m(?=x[0-9])", "n", word))
    return word if _PATTERN.fullmatch(word) else None


def has_scores(rules: Rules) -> bool:
    """Some games for two have only a winner."""
    return rules.score_text(1).isdecimal()


def is_proved(result: Result) -> bool:
    return result.status == "optimal"


def relation(result: Result) -> str:
    """How the optimum stands to the record's score."""
    return "=" if is_proved(result) else ">=" if result.problem.rules.maximise else "<="


@dataclass(frozen=True)
class Table:
    sample: Problem  # on one of its boards
    pattern: str
    known: dict[Sides, Result]  # ascending. A record may be of the same board on its side

    @classmethod
    def of(cls, puzzle: str, pattern: str, neighbours: str | None, records: Sequence[Result]) -> "Table":
        if records and all(result.puzzle.startswith(f"{puzzle}:") for result in records):
            return ParameterTable.of(puzzle, pattern, neighbours, records)
        sample = Problem.parse(puzzle, _LETTER.sub(str(_USUAL_SIDE), pattern), neighbours)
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

    def axes(self) -> tuple[list[int], list[int]]:
        """An array's values of m and of n that have a record."""
        return sorted({m for m, _ in self.known}), sorted({n for _, n in self.known})

    def first_side(self) -> int:
        """The n from which a sequence's boards all exist."""
        return 1 + max((n for n in range(1, _USUAL_SIDE) if not self.allows((n,))), default=0)

    def places(self, first: int) -> Iterator[Sides]:
        """In a sequence's order. An array goes by antidiagonals: (1,1), (1,2), (2,1), (1,3) and so on."""
        if self.is_array:
            return ((m, total - m) for total in count(2 * first) for m in range(first, total - first + 1))
        return ((n,) for n in count(first))


class ParameterTable(Table):
    """For each value of a puzzle's parameter, its best record on any board. No one board proves such a term."""

    @classmethod
    def of(cls, puzzle: str, pattern: str, neighbours: str | None, records: Sequence[Result]) -> "Table":
        rules = replace(records[0].problem.rules, name=puzzle)
        known: dict[Sides, Result] = {}
        sample = Problem(rules, parse_board(str(_USUAL_SIDE), neighbours, rules.default_neighbours))
        for result in sorted(records, key=lambda each: from_text(str(each.score)), reverse=rules.maximise):
            if result.neighbours == sample.board.neighbours:
                unproved = result.model_copy(update={"status": "best-known", "bound": None})
                known.setdefault((result.problem.rules.parameter or 0,), unproved)
        return cls(sample, "all", dict(sorted(known.items())))

    def spec(self, sides: Sides) -> str:
        return self.problem(sides).board.name

    def problem(self, sides: Sides) -> Problem:
        return self.known[sides].problem if sides in self.known else self.sample
