"""The proof: build the tables, then lower a threshold on the whole board until it meets the best game.

A board goal may start on tables that are only claimed. Its result waits until they are proved.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

from pydantic import BaseModel, Field

from gridhunt_families.sums.proof import tuning
from gridhunt_families.sums.proof.guesses import GuessedWork
from gridhunt_families.sums.proof.scopes import Scope
from gridhunt_families.sums.proof.tables import TableWork, Work, table_works
from gridhunt_families.sums.proof.terms import SOLVER, Question, Whole, check_size, formula_bound
from gridhunt_families.sums.rules import SumsRules
from gridhunt_plans.protocol import Closed, Decision, Goal, Json, Part, Situation
from gridhunt_plans.request import SearchRequest

_STEEPNESS = 12  # a board search's cost grows about as this power of the threshold's reciprocal
_SEARCH_GROWTH = 6  # in cost, from one threshold to the next
_STAGE_GROWTH = 6  # in the tables' budget
_NODES_A_SECOND = 500_000
_MOST_HEAD_START = 5_000_000  # states of a board search, while the other workers check its tables
_MOST_SLACK = 2.6  # a guessed table's bound over the optimum. A game that is further from it is not nearly the best

# While a user would wait long for the last search, cheaper ones give bounds: the best game times powers of a ratio.
_BOUND_RATIO = 1.245
_LONG_WAIT = 30_000_000  # states for each worker
_VERY_LONG = 3e9  # states. From here on a bound is worth a tenth of the last search, and otherwise a fiftieth


class _Memo(BaseModel):
    tables: list[Work]
    form: str  # two seeds are bounded by `sums` for as long as that bound can be met
    bound: Whole
    evidence: list[str] = []
    building: bool = True
    reusable: bool = True
    searches: int = Field(default=0, alias="rungs")  # of the board, each with a lower threshold
    threshold: Whole | Literal[""] = ""
    unproved: tuple[Whole, int] | None = None  # the bound and states of the latest, while its tables are only claimed
    search_nodes: int | None = Field(default=None, alias="rung_nodes")  # of the latest with the present tables
    table_nodes: int = 0
    nodes: int = 0

    @property
    def board_goal(self) -> str:
        return f"board.{self.searches}"


class ProofPlan:
    def __init__(self, request: SearchRequest) -> None:
        check_size(request.problem.board)
        self._problem, self._board = request.problem, request.problem.board
        self._staged = tuning.goes_by_stages(self._board)
        self.warm_up = tuning.warm_up(self._board)
        self._warm_up_nodes = request.warm_start * self.warm_up * _NODES_A_SECOND

    def decide(self, memo: Json, closed: Mapping[str, Closed], situation: Situation) -> Decision:
        state = _Memo.model_validate(memo) if memo else self._start()
        best = situation.best.score if situation.best else 0
        state.nodes += sum(goal.nodes for goal in closed.values())
        if state.building:
            self._take_tables(state, closed)
        if (search := closed.get(state.board_goal)) and search.bound is not None:
            state.unproved = search.bound, search.nodes
        if state.unproved and not state.building:
            bound, nodes = state.unproved
            if bound > max(best, int(state.threshold)) and not state.reusable:
                state.unproved = None
                failure = f"its workers report the score {bound} without a game that has it"
                return Decision(state, bound=state.bound, evidence=state.evidence, failure=failure)
            self._take_search(state, bound, nodes, best)
        done = best == state.bound
        needed = set() if done else {state.board_goal}.union(*(work.needed() for work in state.tables))
        left = self._nodes_left(state, best)
        total = self._warm_up_nodes + state.nodes + left
        goals = [] if done else self._next_goals(state, best, situation)
        return Decision(
            memo=state,
            goals=[replace(goal, weight=min(nodes, left) / total) for goal, nodes in goals],
            drop=sorted(situation.open - needed),
            done=done,
            share=1.0 if done else 1 - left / total,
            bound=state.bound,
            evidence=state.evidence,
            details={"exact_states": state.nodes},
        )

    def _start(self) -> _Memo:
        rules = self._problem.rules_as(SumsRules)
        form = rules.bounded_by if rules.bounded_by and not rules.first_cell_starts else rules.name
        return _Memo(tables=table_works(self._problem), form=form, bound=formula_bound(self._board))

    def _take_tables(self, state: _Memo, closed: Mapping[str, Closed]) -> None:
        board = self._board
        for work in (work for work in state.tables if not work.finished(board)):
            state.table_nodes += sum(closed[name].nodes for name in work.needed() & closed.keys())
            assumed = work.claimed
            work.take(closed, board)
            if assumed and assumed != work.claimed:  # a claim was false, so a board goal that assumed it is void
                state.searches, state.unproved = state.searches + 1, None
            if work.finished(board):
                _offer(state, work.table.board_bound(board), work.evidence)
                if isinstance(work, TableWork) and not (work.budget or self._staged) and self._may_tighten(work):
                    work.begin_again(tuning.first_budget(board))
        state.building = not all(work.finished(board) for work in state.tables)

    def _take_search(self, state: _Memo, bound: int, nodes: int, best: int) -> None:
        _offer(state, bound, [*(name for work in state.tables for name in work.evidence), state.board_goal])
        state.search_nodes, state.unproved = nodes, None
        if bound > max(best, int(state.threshold)):
            # A game meets the bound, but it has too many seeds, or came with no stored goal.
            state.form, state.reusable = self._problem.rules.name, False
            return
        loose = [work for work in state.tables if isinstance(work, TableWork) and self._may_tighten(work)]
        if loose and self._wants_better_tables(state, best):
            state.building, state.search_nodes, state.table_nodes = True, None, 0
            for work in loose:
                work.begin_again(work.budget * _STAGE_GROWTH or tuning.first_budget(self._board))

    def _may_tighten(self, work: TableWork) -> bool:
        return 2 * (work.budget or tuning.draft_budget(self._board)) < tuning.balanced_budget(self._board)

    def _wants_better_tables(self, state: _Memo, best: int) -> bool:
        """Once a threshold costs as much as the tables did, if the last one would cost far more than new tables."""
        nodes = state.search_nodes or 0
        far = nodes * (state.bound / max(best, 1)) ** _STEEPNESS > 2 * _STAGE_GROWTH * state.table_nodes
        return self._staged and far and nodes > state.table_nodes

    def _next_goals(self, state: _Memo, best: int, situation: Situation) -> list[tuple[Goal, float]]:
        """Each with a guess at its states, in the order in which they are to start."""
        goals: list[tuple[Goal, float]] = []
        for work in state.tables:
            goals += [(goal, work.block_nodes(self._board)) for goal in work.goals(self._board, situation.open)]
        tables = tuple(work.claimed for work in state.tables if work.claimed)
        if len(tables) < len(state.tables) or state.board_goal in situation.open or state.unproved:
            return goals
        bound = min(state.bound, *(table.board_bound(self._board) for table in tables))
        if isinstance(state.tables[0], GuessedWork) and bound < best * _MOST_SLACK:
            threshold, nodes = self._threshold_from_best(bound, best, situation.slots)
        elif state.building:
            return goals
        else:
            threshold, nodes = self._threshold_from_bound(state, best)
        state.searches, state.threshold = state.searches + 1, threshold
        question, part = (
            Question(tables=tables, form=state.form, threshold=threshold),
            Part(Scope(), label="whole board"),
        )
        goal = Goal(state.board_goal, SOLVER, question, [part], exact=True, reusable=state.reusable)
        search = goal, self._last_search_nodes(state, best) if threshold == best else nodes
        # The deeper a search is when it is first cut, the less its parts repeat. But a false claim wastes its start.
        head_start = sum(nodes for _, nodes in goals) < _MOST_HEAD_START * (situation.slots - 1)
        return [search, *goals] if head_start else [*goals, search]

    def _threshold_from_best(self, bound: int, best: int, slots: int) -> tuple[int, float]:
        """The next threshold when the best game is nearly optimal, and a guess at its cost."""
        last = tuning.last_search_nodes(self._problem)
        for power in (3, 2, 1) if last > _LONG_WAIT * slots else ():
            threshold, share = int(best * _BOUND_RATIO**power), _BOUND_RATIO ** (-power * _STEEPNESS)
            if threshold * 1.1 < bound and (share < 1 / 50 or last > _VERY_LONG):
                return threshold, last * share
        return best, last

    def _threshold_from_bound(self, state: _Memo, best: int) -> tuple[int, float]:
        """The next threshold when the cost is unknown, and a guess at that. Each one that no game beats is a bound."""
        bound, nodes = state.bound, state.search_nodes or 0
        if best and not self._staged and (nodes * 100 > state.table_nodes or self._board.size < 56):
            return best, 0
        growth = max(_SEARCH_GROWTH, min(100, (state.table_nodes + 10_000) / 100 / max(nodes, 1)))
        step = 0.9 if state.search_nodes is None else growth ** (-1 / _STEEPNESS)
        threshold = min(bound - 1, int(bound * step))
        if state.search_nodes is None:  # the tables are new
            return max(threshold, best), state.table_nodes // 2
        return (best, 0) if threshold * step**0.7 < best else (threshold, nodes * growth)

    def _last_search_nodes(self, state: _Memo, best: int) -> float:
        """A guess: from the latest search if that was near enough to tell, or else from the board's size."""
        if state.search_nodes and state.bound < 1.3 * best:
            return float(state.search_nodes * (state.bound / best) ** _STEEPNESS)
        return tuning.last_search_nodes(self._problem)

    def _nodes_left(self, state: _Memo, best: int) -> float:
        board_nodes = 0 if state.unproved and state.unproved[0] <= best else self._last_search_nodes(state, best)
        return (
            board_nodes
            + sum(work.blocks_left(self._board) * work.block_nodes(self._board) for work in state.tables)
            + 1
        )


def _offer(state: _Memo, bound: int, evidence: list[str]) -> None:
    if bound < state.bound:
        state.bound, state.evidence = bound, list(evidence)
