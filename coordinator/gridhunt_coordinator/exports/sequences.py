"""A table's proved values as an integer sequence, its b-file, and what its family's oeis.json says of it."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from math import prod

from pydantic import BaseModel

from gridhunt_coordinator.exports.tables import SQUARES, ParameterTable, Sides, Table
from gridhunt_plans.registry import family_of
from gridhunt_puzzles.errors import NotFound
from gridhunt_puzzles.rules import Rules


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


UNNUMBERED = "A000000"


@dataclass(frozen=True)
class Sequence:
    table: Table
    offset: int  # the index of the first term
    terms: dict[Sides, str]  # up to the first that is not proved: a sequence has no gaps
    missing: Sides  # that one

    @classmethod
    def of(cls, table: Table) -> "Sequence":
        conventions = _conventions(table)
        if table.is_array:
            first = next((n for n in (1, 2) if conventions or table.allows((n, n))), 3)
        else:
            first = 1 if conventions and table.first_side() == 2 else table.first_side()
        values, terms, places = conventions | table.proved, {}, table.places(first)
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
        count = max((count for count, sides in enumerate(self.terms, 1) if sides in wanted), default=0)
        terms = dict(list(self.terms.items())[:count])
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


def _conventions(table: Table) -> dict[Sides, str]:
    """The term for a board of one cell, if the puzzle needs more and the table starts there."""
    definition, sides = facts(table.rules).puzzles.get(table.rules.name), (1, 1) if table.is_array else (1,)
    if definition and definition.one_cell and table.spec(sides) in ("1x1", "hex:1", "tri:1"):
        return {sides: definition.one_cell}
    return {}


def as_bfile(sequence: Sequence) -> str:
    if not sequence.terms:
        raise sequence.nothing_proved()
    return "".join(f"{index} {term}\n" for index, term in enumerate(sequence.terms.values(), sequence.offset))
