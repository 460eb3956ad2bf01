"""The bonuses, budgets and claims that suit a board. They bear on speed alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest

from pydantic import BaseModel

from gridhunt_families.sums.proof.terms import ENTRY_UNIT, MAX_CELLS, SCALE_UNIT, Bonus, Question, Table
from gridhunt_families.sums.rules import SumsRules
from gridhunt_plans.protocol import ONE_GAME, Closed
from gridhunt_puzzles.boards import Board
from gridhunt_puzzles.referee import Problem

_FULL_SPEED_CELLS = 64
_WELL_TUNED = ("king", "edge")  # the lattices on which the guesses below are good
_MOST_FIRST_BUDGET = 1_000_000
_LOST_RIVALS = 0.18  # fitted on 7x7 and 8x8
_KING_STARTS = ((32,), (32, 33), (34, 34, 36), (36, 34, 36, 37))

# By the lattice, and the degree of an inner cell.
_BONUSES: dict[tuple[str | None, int], tuple[Bonus, ...]] = {
    ("king", 8): (Bonus(places=(116, 116, 116, 116, 102, 102), thin=(113, 107, 103), starts=_KING_STARTS),),
    ("hex", 6): (Bonus(places=(112,) * 4 + (104,)), Bonus(places=(110,) * 4 + (103,), thin=(115, 108, 103))),
    ("edge", 4): (Bonus(places=(123, 123, 123, 118)), Bonus(places=(116, 116, 116, 115))),
}
_HARDNESS: dict[str | None, float] = {"edge": 1.18}  # of a cell, against a king's: far more games are nearly best

# Guessed tables. `scripts/fit_sums_bonus.py` fits their bonus, growth and level to the largest board.
_FITTED = Bonus(
    fitted=(
        ((1247, 1247, 1232, 1232, 1232),),
        ((1177, 1177, 1142, 1096, 1061), (1096, 1096, 1023, 1000, 1000)),
        ((1095, 1095, 1095, 1095, 1083), (1093, 1093, 1022, 1002, 1000), (1197, 1197, 1120, 1101, 1082)),
        (
            (1209, 1209, 1164, 1096, 1096),
            (1111, 1111, 1037, 1000, 1000),
            (1183, 1183, 1093, 1048, 1048),
            (1134, 1134, 1055, 1024, 1024),
        ),
        (
            (1192, 1192, 1155, 1094, 1093),
            (1108, 1108, 1035, 1000, 1000),
            (1178, 1178, 1103, 1058, 1052),
            (1147, 1147, 1071, 1037, 1037),
            (1167, 1167, 1086, 1048, 1043),
        ),
    ),
    starts=((33,), (35, 41), (40, 40, 40), (39, 41, 40, 42), (40, 41, 41, 41, 41)),
)
GROWTH = 1.8202  # of the best games' values with each move
_LEVELS = {False: 0.698, True: 0.68}  # of an entry over that growth, by whether a single sink counts
UNEVEN = (1.21, 0.8, 1.04, 1.16, 1.04, 1.02, 1.03, 1.02)  # the first entries over that line, which thin games leave
_EXCESS, _EXCESS_POWER = 0.0004, 4  # of a table's growth, and how that rises as boards get smaller than the largest
_MOST_EXCESS, _EXCESS_FROM = 0.015, 3  # it counts from this move
_TAPER, _TAPER_GROWTH = 0.72, 1.003  # past this share, entries serve only a board search's first moves, which are few


def blank_tables(problem: Problem) -> list[Table]:
    board = problem.board
    bonuses = _BONUSES.get((board.lattice, max(map(len, board.adjacency)))) if board.size >= 20 else None
    bonuses = (_FITTED,) if can_guess(board) else bonuses
    return [Table(bonus=bonus, one_sink=problem.rules_as(SumsRules).seeds == 1) for bonus in bonuses or [Bonus()]]


def _weight(board: Board) -> float:
    """The cells of a king board that is as hard."""
    return board.size * _HARDNESS.get(board.lattice, 1)


def can_guess(board: Board) -> bool:
    """Whether a table's growth is known beforehand. On narrow boards, games gain by turning at both sides."""
    short, long = sorted((board.rows, board.columns))
    return board.lattice == "king" and board.is_rectangle and short >= 6 and long <= short + 2


def guessed_table(blank: Table, board: Board) -> Table:
    """The nearer its growth is to the best games' own, the dearer it is to prove. Larger boards repay that."""
    excess = 1 + min(_MOST_EXCESS, _EXCESS * ((MAX_CELLS / board.size) ** _EXCESS_POWER - 1))

    def claim(moves: int) -> int:
        slack = UNEVEN[moves - 1] if moves <= len(UNEVEN) else excess ** (moves - _EXCESS_FROM)
        taper = _TAPER_GROWTH ** max(0, moves - _TAPER * board.size)
        return int(ENTRY_UNIT * _LEVELS[blank.one_sink] * GROWTH**moves * slack * taper)

    return blank.extended(map(claim, range(1, board.size + 1)), board)


def goes_by_stages(board: Board) -> bool:
    """Whether to tighten the tables only as the need shows, with a bound from each stage."""
    return board.lattice not in _WELL_TUNED or _weight(board) > _FULL_SPEED_CELLS


def draft_budget(board: Board) -> int:
    """The states for a block of a draft table."""
    return 2 * board.size**2


def balanced_budget(board: Board) -> int:
    """The states for a block of a table, beyond which a tighter table does not repay its cost."""
    return int(130_000 * 6.2 ** ((_weight(board) - 49) / 15))


def guessed_block_nodes(board: Board) -> float:
    return float(30_000 * 4 ** ((board.size - 49) / 15))


def first_budget(board: Board) -> int:
    return min(balanced_budget(board), _MOST_FIRST_BUDGET)


def last_search_nodes(problem: Problem) -> float:
    """A guess, by which thresholds are chosen and progress is shown. A fixed first move saves some of the search."""
    share = 0.6 if problem.rules_as(SumsRules).first_cell_starts else 1
    at_7x7, growth = (400_000, 11) if can_guess(problem.board) else (1_000_000, 20)
    return float(share * at_7x7 * growth ** ((_weight(problem.board) - 49) / 15))


def sampled_nodes(size: float, followed: float) -> float:
    """Corrects a sample's estimate. It prunes less than the whole search, as it is a smaller part of it."""
    return float(followed**_LOST_RIVALS * size ** (1 - _LOST_RIVALS))


def warm_up(board: Board) -> float:
    most = 10.0 if min(board.rows, board.columns) > 4 else 0.5  # narrow boards are easy
    return ONE_GAME if board.size <= 30 else min(most, 0.3 * 2 ** ((_weight(board) - 49) / 8))


BLOCK = 4
_SINGLES = 8  # the first entries are irregular, so each is a block of its own
_SHORT = 12  # up to here the entries are far from geometric
_LEAST_BUDGET = 1500
_FULL_BUDGET_FROM = 28  # moves. Shorter games are cheap to bound closely
_BUDGET_TAPER = 12  # the last entries serve only the first moves of the last search, where it is narrow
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
    """Chooses what to claim for a table's entries: each block of them is lowered until proving it costs the budget.

    A claim is the greater of a smooth level and the best game met. So one lucky length does not loosen its neighbours.
    """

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
        taper = 0.5 ** max(0, (block[-1] - self.board.size + _BUDGET_TAPER) / BLOCK)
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
