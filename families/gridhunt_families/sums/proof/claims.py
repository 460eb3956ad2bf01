"""Chooses what to claim for a table's entries: each block of them is lowered until proving it costs the budget.

A claim is the greater of a smooth level and the best game met. So one lucky length does not loosen its neighbours.
Nothing here bears on soundness, since every claim is then checked by a search.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest

from pydantic import BaseModel

from gridhunt_families.sums.proof.terms import ENTRY_UNIT, SCALE_UNIT, Question, Table
from gridhunt_plans.protocol import Closed
from gridhunt_puzzles.boards import Board

BLOCK = 4
_SINGLES = 8  # the first entries are irregular, so each is a block of its own
_SHORT = 12  # up to here the entries are far from geometric
_LEAST_BUDGET = 1500
_FULL_BUDGET_FROM = 28  # moves. Shorter games are cheap to bound closely
_TAPER = 12  # the last entries serve only the first moves of the last search, where it is narrow
_STEEPNESS, _SHORT_STEEPNESS = 38, 14  # a search's cost grows about as this power of the claim's reciprocal
_NEAR = 1.015  # a claim that is off by less is not worth another search


def blocks(first: int, last: int) -> list[range]:
    singles = [range(moves, moves + 1) for moves in range(first, min(_SINGLES, last) + 1)]
    starts = range(max(first, _SINGLES + 1), last + 1, BLOCK)
    return singles + [range(low, min(low + BLOCK, last + 1)) for low in starts]


class Trend(BaseModel, frozen=True):
    """What the searches so far have shown about the next claims."""

    levels: Sequence[float] = ()  # for the last entries proved: the claims that would have cost just the budget
    shift: float | None = None  # of the next block's level from that trend, in the next attempt
    floors: Sequence[int] = ()  # by entry of the next block: the best game met


@dataclass(frozen=True)
class Claims:
    board: Board
    table: Table  # as far as it is proved
    budget: int  # states for a block
    trend: Trend = field(default_factory=Trend)

    @property
    def finished(self) -> bool:
        return len(self.table.entries) == self.board.size

    def question(self) -> Question:
        claims = map(max, zip_longest(map(int, self._levels()), self.trend.floors, fillvalue=0))
        return Question(tables=(self.table.extended(claims, self.board),), first=self._block()[0])

    def after(self, answer: Closed) -> "Claims":
        """Takes the result of `question`."""
        block, question, scale = self._block(), self.question(), answer.bound or SCALE_UNIT
        proved, peaks = question.proved_table(scale, self.board), question.least_entries(answer, self.board)
        floors = list(map(max, zip_longest(peaks, self.trend.floors, fillvalue=0)))
        entries, lowest = (table.entries[-len(block) :] for table in (proved, self.table.extended(floors, self.board)))
        spent = max(answer.nodes, 1) / self._block_budget()
        correction = min(1.1, spent ** (1 / (_STEEPNESS if block[0] > _SHORT else _SHORT_STEEPNESS)))
        tight = all(entry <= low * _NEAR for entry, low in zip(entries, lowest, strict=True))
        if not tight and (spent < 0.4 or scale > SCALE_UNIT * _NEAR):
            shift = self._shift() * max(0.9, correction)
            return replace(self, trend=Trend(levels=self.trend.levels, shift=shift, floors=floors))
        levels = entries if tight or block[0] <= _SINGLES else [level * correction for level in self._levels()]
        return replace(
            self, table=proved, trend=Trend(levels=[*self._past_levels(), *map(float, levels)][-3 * BLOCK - 1 :])
        )

    def _block(self) -> range:
        return blocks(len(self.table.entries) + 1, self.board.size)[0]

    def _block_budget(self) -> float:
        block = self._block()
        taper = 0.5 ** max(0, (block[-1] - self.board.size + _TAPER) / BLOCK)
        return max(_LEAST_BUDGET, self.budget * taper * min(1, (block[-1] / _FULL_BUDGET_FROM) ** 2))

    def _past_levels(self) -> Sequence[float]:
        return self.trend.levels or self.table.entries[-3 * BLOCK - 1 :] or [ENTRY_UNIT]

    def _shift(self) -> float:
        """A first attempt aims high, since one that is too low is dear."""
        first = self._block()[0]
        return self.trend.shift or (
            1 if first <= 3 else 1.1 if first <= _SINGLES else 1.25 if first <= _SHORT else 1.02
        )

    def _levels(self) -> list[float]:
        past = self._past_levels()
        span = min(len(past) - 1, len(self.table.entries) - 2)
        rate = (past[-1] / past[-1 - span]) ** (1 / span) if span > 0 else 1
        return [past[-1] * self._shift() * rate ** (step + 1) for step in range(len(self._block()))]
