"""What the plan, the solver and the checker must agree on: bonuses, tables, and the args and scopes of jobs.

The models take a stranger's JSON. With their `check` they refuse anything that the arguments do not cover.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache
from itertools import chain, pairwise, zip_longest
from math import ceil, prod
from operator import getitem
from typing import Annotated, Literal, TypeVar, get_args

import pydantic
from pydantic import BaseModel, Field, PlainSerializer, RootModel, StrictBool

from gridhunt_families.sums.rules import SUMS
from gridhunt_plans.protocol import Closed, FlawedProof
from gridhunt_puzzles.boards import Board
from gridhunt_puzzles.errors import InputError

VERSION = "sums-1"
SOLVER = "sums.exact"
MAX_CELLS = 100
MAX_TABLES = 8
MAX_PATTERN = 8  # a cell with more neighbours than this has no factor
MAX_SUPPORT = 16
MAX_FACTOR = 2.25  # so that single precision holds the bonus of a whole board
MAX_STEP = 2**32  # from one entry of a table to the next, so that single precision holds their ratio

FORMS = {rules.name: rules for rules in SUMS if rules.maximise}  # their `seeds` is how many sinks count, or 0 for all
Rule = Literal["symmetry", "sorted", "dominance", "scaled", "windows", "regions", "omission"]
RULES: tuple[Rule, ...] = get_args(Rule)

START_UNIT = 32  # start factors are in these parts, so that doubles hold their sums exactly
ENTRY_UNIT = 1000  # a table's entries are in thousandths
SCALE_UNIT = 10**6  # a table goal's bound is the millionths of its table that no game exceeds

Whole = Annotated[int, Field(ge=0, lt=10**90), PlainSerializer(str)]
Factor = Annotated[int, Field(strict=True, ge=100, le=150)]
FineFactor = Annotated[int, Field(strict=True, ge=1000, le=1500)]
StartFactor = Annotated[int, Field(strict=True, ge=32, le=64)]
_T = TypeVar("_T")
Row = Annotated[tuple[_T, ...], Field(min_length=1, max_length=MAX_SUPPORT)]


def require(condition: object, flaw: str) -> None:
    if not condition:
        raise FlawedProof(flaw)


def check_size(board: Board) -> None:
    if board.size > MAX_CELLS:
        raise InputError(f"the board has {board.size:,} cells, and the limit for a proof is {MAX_CELLS}")


class Bonus(BaseModel, frozen=True, extra="forbid"):
    """A set's bonus is a product over its cells, and a cell's factor is the product of its items in three lists.

    `places` and `thin` are in per cent, and are 100 past their ends. Those by support may not rise.
    """

    places: tuple[Factor, ...] = Field(default=(), max_length=MAX_PATTERN + 1)  # by the cell's degree on the board
    thin: tuple[Factor, ...] = Field(default=(), max_length=MAX_SUPPORT)  # by its support
    fitted: tuple[Row[Row[FineFactor]], ...] = ()  # by its distances, and then by its support, in thousandths
    starts: tuple[Row[StartFactor], ...] = ()  # by the distances of a game's first cell

    @pydantic.model_serializer
    def _without_empty_rows(self) -> dict[str, object]:
        return {name: items for name, items in self if items or name in ("places", "thin")}

    def start_factors(self, board: Board) -> list[int]:
        return _by_cell(self.starts or ((START_UNIT,),), board)

    def factors(self, board: Board) -> list[list[Fraction]]:
        """By cell and support. The last support stands for all greater ones."""
        return _factors(self, board)

    def largest(self, board: Board) -> Fraction:
        return max(own[0] for own in self.factors(board))

    def of_board(self, board: Board) -> Fraction:
        return prod(map(getitem, self.factors(board), _full_supports(board)), start=Fraction(1))


@lru_cache(maxsize=8)
def _full_supports(board: Board) -> list[int]:
    triangles = has_triangles(board)
    return [min(support(board, around, triangles), MAX_SUPPORT) for around in board.adjacency]


@lru_cache(maxsize=32)
def _factors(bonus: Bonus, board: Board) -> list[list[Fraction]]:
    @cache
    def by_support(degree: int, fitted: Sequence[int]) -> list[Fraction]:
        place, thin = _item((*bonus.places, 100), degree), (*bonus.thin, 100)
        factors = (place * _item(thin, count) * _item(fitted, count) for count in range(MAX_SUPPORT + 1))
        return [Fraction(factor, 10**7) if degree <= MAX_PATTERN else Fraction(1) for factor in factors]

    return list(map(by_support, map(len, board.adjacency), _by_cell(bonus.fitted or (((1000,),),), board)))


def _item(items: Sequence[_T], index: int) -> _T:
    """The last item serves for all greater indices."""
    return items[min(index, len(items) - 1)]


def _by_cell(rows: Sequence[Sequence[_T]], board: Board) -> list[_T]:
    """The row is a cell's distance from a corner, and the column its distance from the rim."""
    return [_item(_item(rows, from_corner), from_rim) for from_corner, from_rim in distances(board)]


@lru_cache(maxsize=8)
def distances(board: Board) -> list[tuple[int, int]]:
    """By cell: the steps to a cell of the least degree, and to one of less than the greatest."""
    degrees = list(map(len, board.adjacency))

    def steps_to(degree: int) -> list[int]:
        steps = board.distances(*(cell for cell, own in enumerate(degrees) if own <= degree))
        return [steps.get(cell, board.size) for cell in range(board.size)]

    return list(zip(steps_to(min(degrees)), steps_to(max(degrees) - 1), strict=True))


def has_triangles(board: Board) -> bool:
    return any(support(board, around, True) for around in board.adjacency)


def support(board: Board, present: Sequence[int], triangles: bool) -> int:
    """The triangles that a cell makes with these neighbours, or on a board that has no triangle, their number."""
    among = set(present)
    return sum(len(among.intersection(board.adjacency[cell])) for cell in present) // 2 if triangles else len(among)


class Table(BaseModel, frozen=True, extra="forbid"):
    """That no game of k moves has a score times bonus above `entries[k - 1]` thousandths. Each is stored with its k."""

    bonus: Bonus
    one_sink: StrictBool  # it speaks only of games in which a single sink counts
    entries: tuple[Whole, ...] = Field(default=(), max_length=MAX_CELLS)

    @pydantic.field_validator("entries", mode="before")
    @classmethod
    def _unnumbered(cls, rows: Sequence[tuple[int, str]]) -> list[str]:
        for moves, (number, _) in enumerate(rows, start=1):
            require(number == moves, f"table entry {moves} is misplaced")
        return [entry for _, entry in rows]

    @pydantic.field_serializer("entries")
    def _numbered(self, entries: tuple[int, ...]) -> list[tuple[int, str]]:
        return list(enumerate(map(str, entries), start=1))

    def check(self, board: Board) -> None:
        require(len(self.entries) <= board.size, "a table has too many entries")
        for factors in (self.bonus.thin, *chain(*self.bonus.fitted)):
            require(all(a >= b for a, b in pairwise(factors)), "a thin cell's factor rises as its set grows")
        require((largest := self.bonus.largest(board)) <= MAX_FACTOR, "a factor is too large")
        for moves, (before, entry) in enumerate(pairwise([ENTRY_UNIT, *self.entries]), start=1):
            require(before * largest <= entry, f"table entry {moves} is too low for the one before it")
            require(entry <= before * MAX_STEP, f"table entry {moves} is too high for the one before it")

    def head(self, length: int) -> "Table":
        return self.model_copy(update={"entries": self.entries[:length]})

    def extended(self, floors: Iterable[int], board: Board) -> "Table":
        """With more entries, each raised if need be to the largest factor times the one before."""
        largest, entries = self.bonus.largest(board), [ENTRY_UNIT, *self.entries]
        for floor in floors:
            entries.append(max(floor, ceil(entries[-1] * largest)))
        return self.model_copy(update={"entries": tuple(entries[1:])})

    def board_bound(self, board: Board) -> int:
        return self.entries[board.size - 1] // (ENTRY_UNIT * self.bonus.of_board(board))


class Question(BaseModel, frozen=True, extra="forbid"):
    """The args of an exact goal.

    A board goal has a form: given these tables, does a game of the whole board beat the threshold?
    A table goal has none: given its entries before the `first`, does the one table hold?
    """

    tables: tuple[Table, ...] = Field(min_length=1, max_length=MAX_TABLES)
    form: str | None = None
    threshold: Whole = SCALE_UNIT
    first: int = Field(default=1, strict=True, ge=1)
    off: tuple[Rule, ...] = ()  # rules that are not used

    def check(self, board: Board) -> None:
        for table in self.tables:
            table.check(board)
        require(self.first <= len(self.tables[0].entries), "a goal has nothing to check")
        if self.form is None:
            require(len(self.tables) == 1, "a table goal must check one table")
            require(self.threshold == SCALE_UNIT, "a table goal must check its table as it stands")
            return
        require(self.form in FORMS, "a goal names an unknown form")
        for table in self.tables:
            require(len(table.entries) == board.size, "a table has too few entries")
            require(self.seeds == 1 or not table.one_sink, f"a table for one sink cannot bound {self.form}")
        require(self.threshold <= formula_bound(board), "a threshold is above every score")

    @property
    def seeds(self) -> int:
        return FORMS[self.form].seeds if self.form else int(self.tables[0].one_sink)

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

    def least_entries(self, answer: Closed, board: Board) -> list[int]:
        """For each length of a table goal that has closed, the least entry that is worth claiming next.

        Where two workers disagreed, the games that the jobs met need not account for the bound. The same claims would
        then get the same answer for ever, so they rise by the bound.
        """
        claims = self.tables[0].entries[self.first - 1 :]
        met = (Peaks.model_validate(job).root for job in answer.data)
        peaks = list(map(max, zip_longest([0] * len(claims), *met, fillvalue=0)))
        bound = answer.bound or SCALE_UNIT
        if bound == SCALE_UNIT or any(p * SCALE_UNIT >= c * (bound - 1) for p, c in zip(peaks, claims, strict=False)):
            return peaks
        return list(self.proved_table(bound, board).entries[self.first - 1 :])


class Peaks(RootModel[list[Whole]]):
    """The data of a job of a table goal: for each length, the least entry that the games which it met would pass."""


class Draft(BaseModel, frozen=True):
    """The args of a goal that proposes claims for a table, with this budget of states for a block."""

    draft: Table
    budget: int


class Sample(BaseModel, frozen=True):
    """The args of a goal that estimates a search's size, from layers of about this width. A job's scope is a seed."""

    sample: Question
    width: int


def doubling_table(board: Board) -> Table:
    """It holds without a proof: a move at most doubles the total of the weights."""
    return Table(bonus=Bonus(), one_sink=False).extended((ENTRY_UNIT << moves for moves in range(board.size)), board)


def formula_bound(board: Board) -> int:
    """A cell gets at most the sum of the largest numbers so far, one for each neighbour."""
    degree, values = max(map(len, board.adjacency)), [1]
    while len(values) < board.size:
        values.append(sum(values[-degree:]))
    return values[-1]


KEY_END = 2**128


@dataclass(frozen=True, order=True)
class Cut:
    """The games whose key, after `depth` moves, is at least `low` and below `high`.

    A key is the greatest symmetric image of the filled cells, as a mask. At depth 0 it is the game's length instead.
    """

    depth: int
    low: int
    high: int


class Layer(BaseModel, frozen=True):
    """The live states that a job hands over with a scope. They save repeating its search, and no manifest has them."""

    depth: int = Field(ge=1)
    states: int = Field(ge=1)
    coded: str  # their moves, compressed, in base 64


class Scope(BaseModel, frozen=True, extra="forbid"):
    """It is stored as the text of its cuts, unless it has a layer to start from."""

    cuts: tuple[Cut, ...] = ()
    layer: Layer | None = None

    @pydantic.model_validator(mode="before")
    @classmethod
    def _from_stored(cls, stored: object) -> object:
        fields = {"cuts": stored} if isinstance(stored, str) else stored
        if not isinstance(fields, dict) or not isinstance(text := fields.get("cuts"), str):
            return fields
        found = [re.fullmatch("([0-9]{1,3}):([0-9a-f]{1,32})-([0-9a-f]{0,32})", word) for word in text.split()]
        require(all(found), "a job's scope cannot be read")
        cuts = [Cut(int(cut[1]), int(cut[2], 16), int(cut[3], 16) if cut[3] else KEY_END) for cut in found if cut]
        return fields | {"cuts": cuts}

    @pydantic.model_serializer
    def _as_stored(self) -> object:
        text = " ".join(f"{c.depth}:{c.low:x}-{'' if c.high == KEY_END else f'{c.high:x}'}" for c in self.cuts)
        return {"cuts": text, "layer": self.layer} if self.layer else text
