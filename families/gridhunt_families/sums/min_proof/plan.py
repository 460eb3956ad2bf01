"""Narrows the gap between the bound and the best game, a question at a time.

Each limit is tried on the smallest window that is not known to meet it. A refutation raises the bound. If the whole
board meets the limit, that is a better game.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace

from pydantic import BaseModel

from gridhunt_families.sums.min_proof.questions import SOLVER, Question, max_limit, windows
from gridhunt_families.sums.min_proof.tree import clique_bound
from gridhunt_plans.protocol import Closed, Decision, ExactPlan, Goal, Json, Part, SearchArgs, Situation, as_json
from gridhunt_plans.request import SearchRequest
from gridhunt_plans.tree_proof.specs import MAX_CELLS
from gridhunt_puzzles.scores import Score

_RECORD_SECONDS = 2.0
_QUICK_LIMIT = 20  # above it a question may take long, and a proof that is stopped should have a game to report
_SMALL_BOARD, _SMALL_BOARD_LIMIT = 20, 16  # on so few cells, the depth-first search is quicker above this limit


class _Memo(BaseModel):
    bound: Score
    evidence: list[str] = []
    questions: int = 0  # asked so far
    limit: int = 0  # of the last
    window: int = 0  # of the last
    met: dict[int, int] = {}  # for some windows, a limit that they can meet
    searches: int = 0  # for records, so far
    share: float = 0.0
    tree: Json = None  # the depth-first plan's memo, once it has taken over

    @property
    def question(self) -> str:
        return f"question-{self.questions}"


class ProofPlan:
    def __init__(self, request: SearchRequest, anneal: str, depth_first: Callable[[SearchRequest], ExactPlan]) -> None:
        self._anneal, self._tree_plan = anneal, depth_first
        self._request, self._problem, board = request, request.problem, request.problem.board
        self._windows, self._first_bound = windows(board), clique_bound(self._problem)
        self._max_limit = min(max_limit(board), _SMALL_BOARD_LIMIT) if board.size <= _SMALL_BOARD else max_limit(board)
        self.warm_up = 0.0 if board.size <= 64 else min(board.size / 100, 3.0)  # SAT finds a small board's games
        if self._first_bound > self._max_limit:
            self.warm_up = self._tree_plan(request).warm_up

    def decide(self, memo: Json, closed: Mapping[str, Closed], situation: Situation) -> Decision:
        state = _Memo.model_validate(memo) if memo else _Memo(bound=self._first_bound)
        if answer := closed.get(state.question):
            if answer.bound is not None and answer.bound > state.limit:
                state.bound, state.evidence = answer.bound, [state.question]
            else:
                state.met[state.window] = state.limit
        bound, best = state.bound, situation.best.score if situation.best else None
        decision = Decision(state, share=state.share, bound=bound, evidence=state.evidence)
        if best == bound:
            return replace(decision, drop=sorted(situation.open), done=True, share=1.0)
        if state.tree or bound > self._max_limit:
            return self._depth_first(state, closed, situation)
        goals, drop = [], []
        if state.question not in situation.open or (best is not None and best <= state.limit):
            drop = sorted(situation.open & {state.question})
            limit = 2 * bound if best is None else (bound + 3 * best) // 4
            goals.append(self._ask(state, min(limit, self._max_limit)))
            state.share = max(state.share, 0.1 * bound / (best or 2 * bound))  # the last question is most of the work
        wants_game = state.window > 0 or (best is None and state.limit > _QUICK_LIMIT)
        if wants_game and self._request.warm_start and f"record-{state.searches}" not in situation.open:
            state.searches += 1
            start = situation.best.order if situation.best and state.searches % 2 else None
            args = SearchArgs(seed=self._request.seed + 1000 + state.searches, start=start, effort=_RECORD_SECONDS)
            goals.insert(0, Goal(f"record-{state.searches}", self._anneal, args))
        return replace(decision, goals=goals, drop=drop, share=state.share)

    def _ask(self, state: _Memo, limit: int) -> Goal:
        last = len(self._windows) - 1
        state.window = next((i for i in range(last) if state.met.get(i, limit + 1) > limit), last)
        state.questions, state.limit = state.questions + 1, limit
        question = Question(limit=limit, cells=self._windows[state.window])
        return Goal(state.question, SOLVER, question, [Part((), label=f"within {limit}")], exact=True)

    def _depth_first(self, state: _Memo, closed: Mapping[str, Closed], situation: Situation) -> Decision:
        bound = state.bound
        if self._problem.board.size > MAX_CELLS:
            failure = f"the board needs numbers above {self._max_limit}, and then the limit is {MAX_CELLS} cells"
            return Decision(state, bound=bound, evidence=state.evidence, failure=failure)
        decision = self._tree_plan(self._request).decide(state.tree, closed, situation)
        state.tree = as_json(decision.memo)
        if decision.bound is None or decision.bound < bound:
            return replace(decision, memo=state, bound=bound, evidence=state.evidence)
        return replace(decision, memo=state)
