"""A table's proved values as an integer sequence, its b-file, and what its family's oeis.json says of it."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from itertools import count
from math import prod

from pydantic import BaseModel

from gridhunt_coordinator.exports.tables import SQUARES, USUAL_SIDE, ParameterTable, Sides, Table
from gridhunt_plans.registry import family_of
from gridhunt_puzzles.errors import NotFound
from gridhunt_puzzles.rules import Rules

UNNUMBERED = "A000000"


class Origin(BaseModel):
    credit: str
    link: str | None = None
    related: tuple[str, ...] = ()  # A-numbers


class Definition(BaseModel):
    origin: str
    name: str  # follows "a(n) is the", and has a place for the {board}
    one_cell: str | None = None  # the conventional term for a board that is too small to play on


class Conjecture(BaseModel):
    """From n = `first`, a(n) is one polynomial for even n and another for odd n, over a divisor."""

    puzzle: str
    pattern: str
    neighbours: str | None
    first: int
    divisor: int
    even: str  # such as "n^4 - 10*n^2 + 24*n - 8"
    odd: str

    def value(self, n: int) -> Fraction:
        terms = (self.odd if n % 2 else self.even).replace("- ", "+ -1*").split(" + ")
        powers = ([factor.partition("^") for factor in term.split("*")] for term in terms)
        products = (prod((n if base == "n" else int(base)) ** int(up or 1) for base, _, up in each) for each in powers)
        return Fraction(sum(products), self.divisor)

    def __str__(self) -> str:
        even, odd = (text if self.divisor == 1 else f"({text})/{self.divisor}" for text in (self.even, self.odd))
        formula = even if even == odd else f"{even} if n is even and a(n) = {odd} if n is odd"
        return f"for n >= {self.first}, a(n) = {formula}"


class Facts(BaseModel):
    origins: dict[str, Origin] = {}
    puzzles: dict[str, Definition] = {}
    entries: dict[str, list[str]] = {}  # each existing entry's terms, from offset 1
    conjectures: list[Conjecture] = []


@cache
def facts(rules: Rules) -> Facts:
    file = None if rules.plugin else family_of(rules).oeis_facts
    return Facts.model_validate_json(file.read_bytes()) if file else Facts()


@dataclass(frozen=True)
class Sequence:
    table: Table
    offset: int  # the index of the first term
    terms: dict[Sides, str]  # up to the first that is not proved: a sequence has no gaps
    missing: Sides  # that one

    @classmethod
    def of(cls, table: Table) -> "Sequence":
        definition, corner = facts(table.rules).puzzles.get(table.rules.name), (1, 1) if table.is_array else (1,)
        one_cell = definition and table.spec(corner) in ("1x1", "hex:1", "tri:1") and definition.one_cell
        values, terms = ({corner: one_cell} if one_cell else {}) | table.proved, {}
        # It starts where all its boards exist, or have a term by convention.
        sides_of = {n: (n,) * len(corner) for n in range(1, USUAL_SIDE)}
        first = 1 + max((n for n, sides in sides_of.items() if not (sides in values or table.allows(sides))), default=0)
        antidiagonals = ((m, total - m) for total in count(2 * first) for m in range(first, total - first + 1))
        places = antidiagonals if table.is_array else ((n,) for n in count(first))
        while (sides := next(places)) in values:
            terms[sides] = values[sides]
        return cls(table, first, terms, sides)

    @property
    def number(self) -> str:
        """In the OEIS. A puzzle that takes a parameter has its entry by that, and any other by the squares."""
        table, rules = self.table, self.table.rules
        is_listed = isinstance(table, ParameterTable) or (table.pattern == SQUARES and rules.parameter is None)
        return (is_listed and table.has_usual_neighbours and rules.sequence) or UNNUMBERED

    def within(self, wanted: Collection[Sides]) -> "Sequence":
        """A sequence has no gaps, so the terms that come before a wanted one are kept too."""
        kept = max((place for place, sides in enumerate(self.terms, 1) if sides in wanted), default=0)
        terms = dict(list(self.terms.items())[:kept])
        return replace(self, table=self.table.only({*wanted, *terms}), terms=terms)

    def how_to_extend(self) -> str:
        table, board = self.table, self.table.spec(self.missing)
        if isinstance(table, ParameterTable):
            return f"a term of {table.rules.name} is about every board, and a proof about one"
        if not table.allows(self.missing):
            return f"{table.rules.name} cannot be played on {board}, which comes next"
        option = "" if table.has_usual_neighbours else f" --neighbours {table.sample.board.neighbours}"
        return f"run gridhunt {table.rules.proof_command} {table.rules.name} {board}{option}"

    def nothing_proved(self) -> NotFound:
        return NotFound(f"there is no proved term to write: {self.how_to_extend()}")


def as_bfile(sequence: Sequence) -> str:
    if not sequence.terms:
        raise sequence.nothing_proved()
    return "".join(f"{index} {term}\n" for index, term in enumerate(sequence.terms.values(), sequence.offset))
