"""The goals that build one table from a guess at all its entries, which are then checked side by side.

Each check assumes the claims before its own. So an entry is proved once its check, and every earlier one, has passed.
"""

from collections.abc import Mapping
from itertools import zip_longest

from pydantic import BaseModel

from gridhunt_families.sums.proof import tuning
from gridhunt_families.sums.proof.claims import BLOCK
from gridhunt_families.sums.proof.scopes import Scope
from gridhunt_families.sums.proof.terms import SCALE_UNIT, SOLVER, Question, Table
from gridhunt_plans.protocol import Closed, Goal, Part
from gridhunt_puzzles.boards import Board

_SPARE = 1.002  # a search that meets a very good game may miss a slightly better ending of it


class GuessedWork(BaseModel):
    """Part of a plan's memo."""

    name: str
    table: Table  # as far as it is proved
    claimed: Table | None  # the whole table, once the survey has closed
    evidence: list[str] = []
    checks: dict[int, str] = {}  # by a block's first length: the goal that checks its present claims
    passed: list[str] = []  # those that wait for an earlier one
    asked: int = 0

    def finished(self, board: Board) -> bool:
        return len(self.table.entries) == board.size

    def needed(self) -> set[str]:
        """The goals whose results would still count."""
        return {self._survey, *self.checks.values()}

    def blocks_left(self, board: Board) -> float:
        return -(-(board.size - len(self.table.entries)) // BLOCK) - len(self.passed) + (self.claimed is None)

    def block_nodes(self, board: Board) -> float:
        """A guess."""
        return tuning.balanced_budget(board) / 3

    def goals(self, board: Board, still_open: frozenset[str]) -> list[Goal]:
        """Those that have not been asked for yet."""
        if self.claimed is None:
            part = Part(Scope(), label="table survey")
            survey = Goal(self._survey, SOLVER, self._survey_question(board), [part], reusable=True)
            return [] if survey.id in still_open else [survey]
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
        if survey := closed.get(self._survey):
            levels, question = tuning.guessed_levels(self.table, board), self._survey_question(board)
            self.claimed = _raised(levels, question, survey, board)
        if self.claimed is None:
            return
        for first, name in sorted(self.checks.items(), reverse=True):
            if name in closed and closed[name].bound == SCALE_UNIT:
                self.passed.append(name)
            elif name in closed:  # it met a better game, so the later checks assume too little
                self.claimed = _raised(self.claimed, _check_of(self.claimed, first), closed[name], board)
                self.checks = {earlier: goal for earlier, goal in self.checks.items() if earlier < first}
        while self.checks.get(first := len(self.table.entries) + 1) in self.passed:
            self.evidence.append(self.checks.pop(first))
            self.table = self.claimed.head(first + BLOCK - 1)
        self.passed = [name for name in self.passed if name in self.checks.values()]

    @property
    def _survey(self) -> str:
        return f"{self.name}.survey"

    def _survey_question(self, board: Board) -> Question:
        """One search of a table that grows evenly serves every length at once, and meets most of the best games."""
        return Question(tables=(tuning.survey_table(self.table, board),))


def _check_of(claimed: Table, first: int) -> Question:
    return Question(tables=(claimed.head(first + BLOCK - 1),), first=first)


def _raised(table: Table, question: Question, answer: Closed, board: Board) -> Table:
    least = [0] * (question.first - 1) + [int(entry * _SPARE) for entry in question.least_entries(answer, board)]
    return table.head(0).extended(map(max, zip_longest(table.entries, least, fillvalue=0)), board)
