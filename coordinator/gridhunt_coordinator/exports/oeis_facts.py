"""What a family's oeis.json says of its puzzles: definitions, credit, the terms that the OEIS has, and conjectures."""

from fractions import Fraction
from functools import cache
from math import prod

from pydantic import BaseModel

from gridhunt_plans.registry import family_of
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
