"""The two ways to build a table: from a guess at all its entries, or from a draft and then block by block."""

from collections.abc import Mapping
from itertools import zip_longest
from typing import Annotated

from pydantic import BaseModel, Field

from gridhunt_families.sums.proof import tuning
from gridhunt_families.sums.proof.terms import KEY_END, SCALE_UNIT, SOLVER, Cut, Draft, Question, Scope, Table
from gridhunt_families.sums.proof.tuning import BLOCK, Claims, Trend, blocks
from gridhunt_plans.protocol import Closed, Goal, Part
from gridhunt_puzzles.boards import Board
from gridhunt_puzzles.referee import Problem

_SPARE = 1.002  # a search that meets a very good game may miss a slightly better ending of it


class GuessedWork(BaseModel):
    """A guessed table, whose blocks are checked side by side. It is part of a plan's memo.

    Each check assumes the claims before its own. So an entry is proved once its check and every earlier one has passed.
    """

    name: str
    table: Table  # as far as it is proved
    claimed: Table
    evidence: list[str] = []
    checks: dict[int, str] = {}  # by a block's first length: the goal that checks its present claims
    passed: list[str] = []  # those that wait for an earlier one
    asked: int = 0

    def finished(self, board: Board) -> bool:
        return len(self.table.entries) == board.size

    def needed(self) -> set[str]:
        """The goals whose results would still count."""
        return set(self.checks.values())

    def blocks_left(self, board: Board) -> float:
        return -(-(board.size - len(self.table.entries)) // BLOCK) - len(self.passed)

    def block_nodes(self, board: Board) -> float:
        """A guess."""
        return tuning.guessed_block_nodes(board)

    def goals(self, board: Board, still_open: frozenset[str]) -> list[Goal]:
        """Those that have not been asked for yet."""
        goals = []
        for first in range(len(self.table.entries) + 1, board.size + 1, BLOCK):
            if first not in self.checks:
                self.asked += 1
                self.checks[first] = name = f"{self.name}.{self.asked}"
                question = _check_of(self.claimed, first)
                part = Part(Scope(), label=f"table {first}-{question.lengths[-1]}")
                goals.append(Goal(name, SOLVER, question, [part], exact=True, reusable=True))
        return goals

    def take(self, closed: Mapping[str, Closed], board: Board) -> None:
        for first, name in sorted(self.checks.items(), reverse=True):
            if name in closed and closed[name].bound == SCALE_UNIT:
                self.passed.append(name)
            elif name in closed:  # it met a better game, so the later checks assume too little
                self.claimed = _raised(self.claimed, first, closed[name], board)
                self.checks = {earlier: goal for earlier, goal in self.checks.items() if earlier < first}
        while self.checks.get(first := len(self.table.entries) + 1) in self.passed:
            self.evidence.append(self.checks.pop(first))
            self.table = self.claimed.head(first + BLOCK - 1)
        self.passed = [name for name in self.passed if name in self.checks.values()]


def _check_of(claimed: Table, first: int) -> Question:
    return Question(tables=(claimed.head(first + BLOCK - 1),), first=first)


def _raised(table: Table, first: int, answer: Closed, board: Board) -> Table:
    least = [0] * (first - 1) + [int(entry * _SPARE) for entry in _check_of(table, first).least_entries(answer, board)]
    return table.head(0).extended(map(max, zip_longest(table.entries, least, fillvalue=0)), board)


HEAD = 6  # the entries that a draft gets right, so that tighter tables keep them


class TableWork(BaseModel):
    """A draft by a single job, its check, and then tighter tables block by block. It has at most one goal open."""

    name: str
    table: Table  # as far as it is proved
    draft: Table | None = None
    evidence: list[str] = []  # the goals that prove it; the first proves its head
    budget: int = 0  # 0 until the draft has been checked
    trend: Trend = Trend()
    asked: int = 0

    @property
    def claimed(self) -> Table | None:
        """The whole table. Here it is known only once it is proved."""
        return self.table if self.draft and len(self.table.entries) == len(self.draft.entries) else None

    @property
    def open_goal(self) -> str:
        return f"{self.name}.{self.asked}"

    def needed(self) -> set[str]:
        return {self.open_goal}

    def blocks_left(self, board: Board) -> float:
        return (board.size - len(self.table.entries)) / BLOCK

    def block_nodes(self, board: Board) -> float:
        return self.budget or tuning.draft_budget(board)

    def finished(self, board: Board) -> bool:
        return len(self.table.entries) == board.size

    def begin_again(self, budget: int) -> None:
        self.table, self.evidence, self.budget = self.table.head(HEAD), self.evidence[:1], budget
        self.trend = Trend()

    def goals(self, board: Board, still_open: frozenset[str]) -> list[Goal]:
        return [] if self.finished(board) or self.open_goal in still_open else [self._next_goal(board)]

    def _next_goal(self, board: Board) -> Goal:
        self.asked += 1
        if self.draft is None:
            args = Draft(draft=self.table.head(0), budget=tuning.draft_budget(board))
            return Goal(self.open_goal, SOLVER, args, [Part(label="draft table")], reusable=True)
        question = self._question(board)
        lengths = question.lengths
        if self.budget:
            parts = [Part(Scope(), label=f"table {lengths[0]}-{lengths[-1]}")]
        else:
            starts = [block[0] for block in blocks(lengths[0], lengths[-1])]
            cuts = [Cut(0, low, high) for low, high in zip([0, *starts[1:]], [*starts[1:], KEY_END], strict=True)]
            parts = [Part(Scope(cuts=(cut,)), 1 / len(cuts), "draft table") for cut in cuts]
        return Goal(self.open_goal, SOLVER, question, parts, exact=True, reusable=True)

    def take(self, closed: Mapping[str, Closed], board: Board) -> None:
        if self.open_goal in closed:
            self._take(closed[self.open_goal], board)

    def _take(self, closed: Closed, board: Board) -> None:
        if self.draft is None:
            self.draft = Table.model_validate(closed.data[0])
            return
        assert closed.bound is not None
        if self.budget:
            claims = self._claims(board).after(closed)
            table, self.trend = claims.table, claims.trend
        else:
            table = self._question(board).proved_table(closed.bound, board)
        if len(table.entries) > len(self.table.entries):
            self.table = table
            self.evidence.append(self.open_goal)

    def _claims(self, board: Board) -> Claims:
        return Claims(board, self.table, self.budget, self.trend)

    def _question(self, board: Board) -> Question:
        if self.budget:
            return self._claims(board).question()
        assert self.draft is not None
        known = len(self.table.entries)
        claimed = self.table.extended(self.draft.entries[known : None if known else HEAD], board)
        return Question(tables=(claimed,), first=known + 1)


Work = Annotated[GuessedWork | TableWork, Field(union_mode="left_to_right")]


def table_works(problem: Problem) -> list[Work]:
    board, works = problem.board, list[Work]()
    for letter, table in zip("abcdefgh", tuning.blank_tables(problem), strict=False):
        if tuning.can_guess(board):
            works.append(GuessedWork(name=f"table-{letter}", table=table, claimed=tuning.guessed_table(table, board)))
        else:
            works.append(TableWork(name=f"table-{letter}", table=table))
    return works
