"""What a family's oeis.json says of its puzzles: definitions, credit, the terms that the OEIS has, and conjectures."""

from fractions import Fraction
from functools import cache

from pydantic import BaseModel

from gridhunt_coordinator.schemas.views import View
from gridhunt_plans.registry import family_of
from gridhunt_puzzles.rules import Rules


class Origin(View):
    credit: str
    link: str | None = None
    related: tuple[str, ...] = ()  # A-numbers


class Definition(View):
    origin: str
    name: str  # follows "a(n) is the", and has a place for the {board}
    one_cell: str | None = None  # the conventional term for a board that is too small to play on


class Conjecture(View):
    """From n = `first`, a(n) is one polynomial for even n and another for odd n, over a divisor."""

    puzzle: str
    pattern: str
    neighbours: str | None
    first: int
    divisor: int
    even: list[int]  # coefficients, the highest power first
    odd: list[int]

    def value(self, n: int) -> Fraction:
        coefficients = self.odd if n % 2 else self.even
        return Fraction(sum(factor * n**power for power, factor in enumerate(coefficients[::-1])), self.divisor)

    def __str__(self) -> str:
        even, odd = self._text(self.even), self._text(self.odd)
        formula = even if even == odd else f"{even} if n is even and a(n) = {odd} if n is odd"
        return f"for n >= {self.first}, a(n) = {formula}"

    def _text(self, coefficients: list[int]) -> str:
        powers = ["", "*n", *(f"*n^{power}" for power in range(2, len(coefficients)))]
        terms = [f"{factor}{power}" for factor, power in zip(coefficients[::-1], powers, strict=False) if factor]
        text = " + ".join(term.removeprefix("1*") for term in terms[::-1]).replace("+ -", "- ")
        return text if self.divisor == 1 else f"({text})/{self.divisor}"


class Facts(BaseModel):
    origins: dict[str, Origin] = {}
    puzzles: dict[str, Definition] = {}
    entries: dict[str, list[str]] = {}  # each existing entry's terms, from offset 1
    conjectures: list[Conjecture] = []


@cache
def facts(rules: Rules) -> Facts:
    file = family_of(rules).oeis_facts
    return Facts.model_validate_json(file.read_bytes()) if file else Facts()
