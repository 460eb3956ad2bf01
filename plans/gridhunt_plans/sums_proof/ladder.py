"""Chooses what to claim for a table's entries: each block of them is lowered until proving it costs the budget.

Nothing here bears on soundness, since every claim is then checked by a search.
"""

from dataclasses import dataclass, replace

from gridhunt_plans.sums_proof.terms import ENTRY_UNIT, SCALE_UNIT, Question, Table
from gridhunt_puzzles.boards import Board

SINGLES = 12  # the first entries are irregular, so each is a block of its own
_LEAST_FOR_SINGLES = 4000
BLOCK = 4
_STEEPNESS = 22  # a search's cost grows about as this power of the claim's reciprocal


def blocks(table: Table, first: int, last: int) -> list[range]:
    """Without thin factors a table is cheap, and worth following entry by entry. With them it is nearly geometric."""
    size = BLOCK if table.bonus.thin else 1
    singles = [range(moves, moves + 1) for moves in range(first, min(SINGLES, last) + 1)]
    return singles + [range(low, min(low + size, last + 1)) for low in range(max(first, SINGLES + 1), last + 1, size)]


@dataclass(frozen=True)
class Ladder:
    board: Board
    table: Table  # as far as it is proved
    budget: int  # states for a block
    rise: float | None = None  # over the next block, in the next attempt

    @property
    def finished(self) -> bool:
        return len(self.table.entries) == self.board.size

    def question(self) -> Question:
        block, rise = self._block(), self._rise()
        before = self.table.entries[-1] if self.table.entries else ENTRY_UNIT
        floors = (int(before * rise ** ((i + 1) / len(block))) for i in range(len(block)))
        return Question((self.table.extended(floors, self.board),), first=block[0])

    def after(self, scale: int, nodes: int) -> "Ladder":
        """Takes the result of `question`. The block is accepted if a game meets it, or if it cannot be much lower."""
        block, rise = self._block(), self._rise()
        budget = self.budget if self.table.bonus.thin else self.budget / 6
        if block[0] <= SINGLES:
            budget = max(budget / 4, _LEAST_FOR_SINGLES)
        if scale > SCALE_UNIT or nodes * 2 >= budget or rise <= self.table.bonus.largest(self.board) ** len(block):
            return replace(self, table=self.question().proved_table(scale, self.board), rise=None)
        return replace(self, rise=rise * max(0.8, (nodes / budget) ** (1 / _STEEPNESS)))

    def _block(self) -> range:
        first = len(self.table.entries) + 1
        return blocks(self.table, first, min(first + BLOCK, self.board.size))[0]

    def _rise(self) -> float:
        if self.rise is not None:
            return self.rise
        entries = (ENTRY_UNIT, *self.table.entries)
        if len(entries) <= 3:
            return 1.0
        span = min(2 * BLOCK, len(entries) - 3)
        rate = (entries[-1] / entries[-1 - span]) ** (1 / span)
        return float(
            rate ** len(self._block()) * (1.15 if len(entries) <= SINGLES else 1.0 if self.table.bonus.thin else 1.03)
        )
