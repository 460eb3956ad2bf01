"""What the plan, the solver and the checker must agree on: bonuses, tables, questions and scopes.

The readers here take a stranger's JSON, and raise FlawedProof for anything that the arguments do not cover.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from math import ceil, prod

from gridhunt_plans.protocol import FlawedProof, Json
from gridhunt_puzzles.boards import Board
from gridhunt_puzzles.errors import InputError

VERSION = "sums-1"
SOLVER = "sums.exact"
MAX_CELLS = 100
MAX_TABLES = 8
MAX_PATTERN = 8  # a cell with more neighbours than this has no factor
MAX_SUPPORT = 16

SEEDS = {"sums": 0, "sums-two-seeds": 2, "sums-one-seed": 1}  # how many sinks count; 0 stands for all
RULES = ("symmetry", "sorted", "dominance", "scaled", "windows", "regions", "omission")

START_UNIT = 32  # start factors are in these parts, so that doubles hold their sums exactly
ENTRY_UNIT = 1000  # a table's entries are in thousandths
SCALE_UNIT = 10**6  # a table goal's bound is the millionths of its table that no game exceeds
KEY_END = 2**128


def require(condition: object, flaw: str) -> None:
    if not condition:
        raise FlawedProof(flaw)


def check_size(board: Board) -> None:
    if board.size > MAX_CELLS:
        raise InputError(f"the board has {board.size:,} cells, and the limit for a proof is {MAX_CELLS}")


def _whole_number(text: Json, what: str) -> int:
    require(isinstance(text, str) and re.fullmatch("[0-9]{1,90}", text), f"{what} is not a whole number")
    return int(text)


def _fields(value: Json, what: str, *names: str) -> list[Json]:
    require(isinstance(value, dict) and set(value) == set(names), f"{what} must have the fields {', '.join(names)}")
    return [value[name] for name in names]


def _list(value: Json, what: str, longest: int) -> list[Json]:
    require(isinstance(value, list) and len(value) <= longest, f"{what} must be a list of at most {longest}")
    return list(value)


@dataclass(frozen=True)
class Bonus:
    """A set's bonus is a product over its cells. Factors are in per cent, and are 100 past the end of each list."""

    places: tuple[int, ...] = ()  # by the cell's number of neighbours on the board
    thin: tuple[int, ...] = ()  # by its support in the set, so they may not rise
    starts: tuple[tuple[int, ...], ...] = ()  # see `start_factors`

    @classmethod
    def read(cls, value: Json) -> "Bonus":
        value = {"starts": [], **value} if isinstance(value, dict) else value
        places, thin, starts = _fields(value, "a bonus", "places", "thin", "starts")
        starts = [_list(row, "a row of start factors", MAX_CELLS) for row in _list(starts, "start factors", MAX_CELLS)]
        require(
            all(row and all(type(f) is int and START_UNIT <= f <= 2 * START_UNIT for f in row) for row in starts),
            f"a start factor is not from {START_UNIT} to {2 * START_UNIT}",
        )
        places, thin = _list(places, "the places' factors", MAX_PATTERN + 1), _list(thin, "thin factors", MAX_SUPPORT)
        require(all(type(f) is int and 100 <= f <= 150 for f in places + thin), "a factor is not from 100 to 150")
        require(thin == sorted(thin, reverse=True), "a thin cell's factor rises as its set grows")
        return cls(tuple(places), tuple(thin), tuple(map(tuple, starts)))

    def json(self) -> Json:
        starts = {"starts": list(map(list, self.starts))} if self.starts else {}
        return {"places": list(self.places), "thin": list(self.thin), **starts}

    def start_factors(self, board: Board) -> list[int]:
        """By a game's first cell. The row is its distance from a corner, and the column its distance from the rim.

        The last row, and the last item of a row, serve for all greater distances.
        """
        rows, factors = self.starts or ((START_UNIT,),), []
        for from_corner, from_rim in _distances(board):
            row = rows[min(from_corner, len(rows) - 1)]
            factors.append(row[min(from_rim, len(row) - 1)])
        return factors

    def factor(self, degree: int, support: int) -> Fraction:
        place = self.places[degree] if degree < len(self.places) else 100
        thin = self.thin[support] if support < len(self.thin) and degree <= MAX_PATTERN else 100
        return Fraction(place * thin, 100 * 100)

    def largest(self, board: Board) -> Fraction:
        return max(self.factor(degree, 0) for degree in set(map(len, board.adjacency)))

    def of_board(self, board: Board) -> Fraction:
        counted = has_triangles(board)
        factors = (self.factor(len(near), support(board, near, counted)) for near in board.adjacency)
        return prod(factors, start=Fraction(1))


@lru_cache(maxsize=8)
def _distances(board: Board) -> list[tuple[int, int]]:
    """By cell: the steps to a cell of the least degree, and to one of less than the greatest."""
    degrees = list(map(len, board.adjacency))

    def steps_to(degree: int) -> list[int]:
        steps = [0 if own <= degree else board.size for own in degrees]
        for _ in steps:
            for cell, around in enumerate(board.adjacency):
                steps[cell] = min([steps[cell], *(steps[other] + 1 for other in around)])
        return steps

    return list(zip(steps_to(min(degrees)), steps_to(max(degrees) - 1), strict=True))


def has_triangles(board: Board) -> bool:
    return any(support(board, around, True) for around in board.adjacency)


def support(board: Board, present: Sequence[int], triangles: bool) -> int:
    """The triangles that a cell makes with these neighbours, or on a board that has no triangle, their number."""
    among = set(present)
    return sum(len(among.intersection(board.adjacency[cell])) for cell in present) // 2 if triangles else len(among)


@dataclass(frozen=True)
class Table:
    """The claim that no game of k moves has a score times bonus above `entries[k - 1]` thousandths."""

    bonus: Bonus
    one_sink: bool  # it speaks only of games in which a single sink counts
    entries: tuple[int, ...] = ()

    @classmethod
    def read(cls, value: Json, board: Board) -> "Table":
        bonus, one_sink, rows = _fields(value, "a table", "bonus", "one_sink", "entries")
        require(isinstance(one_sink, bool), "a table's one_sink must be true or false")
        entries = []
        for moves, row in enumerate(_list(rows, "a table's entries", board.size), start=1):
            require(isinstance(row, list) and len(row) == 2 and row[0] == moves, f"table entry {moves} is misplaced")
            entries.append(_whole_number(row[1], f"table entry {moves}"))
        table = cls(Bonus.read(bonus), one_sink, tuple(entries))
        largest = table.bonus.largest(board)
        for moves, (before, entry) in enumerate(pairwise([ENTRY_UNIT, *entries]), start=1):
            require(before * largest <= entry, f"table entry {moves} is too low for the one before it")
        return table

    def json(self) -> Json:
        entries = [[moves, str(entry)] for moves, entry in enumerate(self.entries, start=1)]
        return {"bonus": self.bonus.json(), "one_sink": self.one_sink, "entries": entries}

    def head(self, length: int) -> "Table":
        return replace(self, entries=self.entries[:length])

    def extended(self, floors: Iterable[int], board: Board) -> "Table":
        """With more entries, each raised if need be to the largest factor times the one before."""
        largest, entries = self.bonus.largest(board), [ENTRY_UNIT, *self.entries]
        for floor in floors:
            entries.append(max(floor, ceil(entries[-1] * largest)))
        return replace(self, entries=tuple(entries[1:]))

    def board_bound(self, board: Board) -> int:
        return self.entries[board.size - 1] // (ENTRY_UNIT * self.bonus.of_board(board))


@dataclass(frozen=True)
class Question:
    """A goal's args.

    With a form: given these tables, does a game of the whole board beat the threshold?
    Without: given its entries before the `first`, does the one table hold?
    """

    tables: tuple[Table, ...]
    form: str | None = None
    threshold: int = SCALE_UNIT
    first: int = 1
    off: tuple[str, ...] = ()  # rules that are not used

    @classmethod
    def read(cls, value: Json, board: Board) -> "Question":
        rows, form, limit, first, off = _fields(value, "a goal's args", "tables", "form", "threshold", "first", "off")
        tables = tuple(Table.read(table, board) for table in _list(rows, "the tables", MAX_TABLES))
        threshold, off = _whole_number(limit, "the threshold"), _list(off, "the rules left off", len(RULES))
        require(form in (None, *SEEDS) and all(rule in RULES for rule in off), "a goal names an unknown form or rule")
        require(tables and type(first) is int and 1 <= first <= len(tables[0].entries), "a goal has nothing to check")
        if form is None:
            require(len(tables) == 1 and threshold == SCALE_UNIT, "a table goal must check one table, as it stands")
        else:
            require(all(len(table.entries) == board.size for table in tables), "a table has too few entries")
            require(
                SEEDS[form] == 1 or not any(t.one_sink for t in tables), f"a table for one sink cannot bound {form}"
            )
            require(threshold <= formula_bound(board), "a threshold is above every score")
        return cls(tables, form, threshold, first, tuple(off))

    def json(self) -> Json:
        tables, threshold = [table.json() for table in self.tables], str(self.threshold)
        return {"tables": tables, "form": self.form, "threshold": threshold, "first": self.first, "off": list(self.off)}

    @property
    def seeds(self) -> int:
        return SEEDS[self.form] if self.form else int(self.tables[0].one_sink)

    @property
    def lengths(self) -> range:
        """The numbers of moves of the games in question."""
        last = len(self.tables[0].entries)
        return range(last if self.form else self.first, last + 1)

    def proved_table(self, millionths: int, board: Board) -> Table:
        """What follows from a table goal that closed with this bound."""
        table = self.tables[0]
        scaled = (-(-entry * millionths // SCALE_UNIT) for entry in table.entries[self.first - 1 :])
        return table.head(self.first - 1).extended(scaled, board)


def formula_bound(board: Board) -> int:
    """A cell gets at most the sum of the largest numbers so far, one for each neighbour."""
    degree, values = max(map(len, board.adjacency)), [1]
    while len(values) < board.size:
        values.append(sum(values[-degree:]))
    return values[-1]


@dataclass(frozen=True, order=True)
class Cut:
    """The games whose key, after `depth` moves, is at least `low` and below `high`.

    A key is the greatest symmetric image of the filled cells, as a mask. At depth 0 it is the game's length instead.
    """

    depth: int
    low: int
    high: int


Scope = tuple[Cut, ...]  # the games that pass every cut


def read_scope(value: Json) -> Scope:
    require(isinstance(value, str), "a job's scope is not text")
    found = [re.fullmatch("([0-9]{1,3}):([0-9a-f]{1,32})-([0-9a-f]{0,32})", word) for word in value.split()]
    require(all(found), "a job's scope cannot be read")
    return tuple(Cut(int(cut[1]), int(cut[2], 16), int(cut[3], 16) if cut[3] else KEY_END) for cut in found if cut)


def scope_text(scope: Scope) -> str:
    return " ".join(f"{cut.depth}:{cut.low:x}-{'' if cut.high == KEY_END else f'{cut.high:x}'}" for cut in scope)
