"""The proof: build the tables, then lower a threshold on the whole board until it meets the best game.

A board goal may start on tables that are only claimed. Its result waits until they are proved.
"""

from collections.abc import Mapping
from dataclasses import replace

from gridhunt_families.sums.proof import tuning
from gridhunt_families.sums.proof.costs import Costs
from gridhunt_families.sums.proof.memo import Memo
from gridhunt_families.sums.proof.tables import table_works
from gridhunt_families.sums.proof.terms import SOLVER, Question, Scope, check_size, formula_bound
from gridhunt_families.sums.rules import SumsRules
from gridhunt_plans.protocol import Closed, Decision, Goal, Json, Part, Situation
from gridhunt_plans.request import SearchRequest


class ProofPlan:
    def __init__(self, request: SearchRequest) -> None:
        check_size(request.problem.board)
        self._problem, self._board, self._costs = request.problem, request.problem.board, Costs(request)
        self.warm_up = tuning.warm_up(self._board)

    def decide(self, memo: Json, closed: Mapping[str, Closed], situation: Situation) -> Decision:
        state = Memo.model_validate(memo) if memo else self._start()
        best = situation.best.score if situation.best else 0
        state.nodes += sum(goal.nodes for goal in closed.values())
        if state.building:
            self._take_tables(state, closed)
        if (search := closed.get(state.board_goal)) and search.bound is not None:
            state.unproved = search.bound, search.nodes
        if state.unproved and not state.building and (failure := self._take_search(state, *state.unproved, best)):
            return Decision(state, bound=state.bound, evidence=state.evidence, failure=failure)
        done = best == state.bound
        needed = set() if done else {state.board_goal}.union(*(work.needed() for work in state.tables))
        left = self._costs.nodes_left(state, best)
        total = self._costs.warm_up_nodes + state.nodes + left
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

    def _start(self) -> Memo:
        rules = self._problem.rules_as(SumsRules)
        form = rules.bounded_by if rules.bounded_by and not rules.first_cell_starts else rules.name
        return Memo(tables=table_works(self._problem), form=form, bound=formula_bound(self._board))

    def _take_tables(self, state: Memo, closed: Mapping[str, Closed]) -> None:
        board = self._board
        for work in (work for work in state.tables if not work.finished(board)):
            state.table_nodes += sum(closed[name].nodes for name in work.needed() & closed.keys())
            assumed = work.claimed
            work.take(closed, board)
            if assumed and assumed != work.claimed:  # a claim was false, so a board goal that assumed it is void
                state.searches, state.unproved = state.searches + 1, None
            if work.finished(board):
                state.offer(work.table.board_bound(board), work.evidence)
                self._costs.tighten_draft(work)
        state.building = not all(work.finished(board) for work in state.tables)

    def _take_search(self, state: Memo, bound: int, nodes: int, best: int) -> str | None:
        """Returns why the proof cannot go on, if it cannot."""
        state.offer(bound, [*(name for work in state.tables for name in work.evidence), state.board_goal])
        state.search_nodes, state.unproved = nodes, None
        if bound <= max(best, state.threshold):
            self._costs.tighten_tables(state, best)
        elif state.reusable:  # a game meets the bound, but it has too many seeds, or came with no stored goal
            state.form, state.reusable = self._problem.rules.name, False
        else:
            return f"its workers report the score {bound} without a game that has it"
        return None

    def _next_goals(self, state: Memo, best: int, situation: Situation) -> list[tuple[Goal, float]]:
        """Each with a guess at its states, in the order in which they are to start."""
        goals: list[tuple[Goal, float]] = []
        for work in state.tables:
            goals += [(goal, work.block_nodes(self._board)) for goal in work.goals(self._board, situation.open)]
        tables = tuple(work.claimed for work in state.tables if work.claimed)
        if len(tables) < len(state.tables) or state.board_goal in situation.open or state.unproved:
            return goals
        bound = min(state.bound, *(table.board_bound(self._board) for table in tables))
        if not (chosen := self._costs.next_search(state, bound, best, situation.slots)):
            return goals
        state.searches, (state.threshold, nodes) = state.searches + 1, chosen
        question = Question(tables=tables, form=state.form, threshold=state.threshold)
        parts = [Part(Scope(), label="whole board")]
        search = Goal(state.board_goal, SOLVER, question, parts, exact=True, reusable=state.reusable), nodes
        first = self._costs.search_goes_first(sum(nodes for _, nodes in goals), situation.slots)
        return [search, *goals] if first else [*goals, search]
