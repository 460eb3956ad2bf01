"""A quick record search before an exact one, to give it a score to beat."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from pydantic import BaseModel

from gridhunt_plans.protocol import Closed, Decision, ExactPlan, Json, Plan, Situation, as_json
from gridhunt_puzzles.scores import Score


class _Memo(BaseModel):
    """It has the first three fields during the warm-up, and then the last alone."""

    search: Json = None
    spent: float = 0.0
    bound: Score | None = None
    exact: Json = None


@dataclass(frozen=True)
class WarmStart:
    search: Plan
    exact: ExactPlan

    def decide(self, memo: Json, closed: Mapping[str, Closed], situation: Situation) -> Decision:
        state = _Memo.model_validate(memo or {})
        if "exact" in state.model_fields_set:
            return self._prove(state.exact, closed, situation)
        spent = state.spent + sum(goal.seconds for goal in closed.values())
        if spent >= self.exact.warm_up:
            first = self._prove(None, {}, replace(situation, open=frozenset()))
            return replace(first, drop=sorted(situation.open))
        searching = self.search.decide(state.search, closed, situation)
        # Plans are pure, so the exact one can be asked for its first bound without being started.
        first_bound = state.bound if memo else self.exact.decide(None, {}, Situation()).bound
        state = _Memo(search=as_json(searching.memo), spent=spent, bound=first_bound)
        return Decision(
            state.model_dump(mode="json", exclude_unset=True), searching.goals, share=0.0, bound=first_bound
        )

    def _prove(self, memo: Json, closed: Mapping[str, Closed], situation: Situation) -> Decision:
        decision = self.exact.decide(memo, closed, situation)
        return replace(decision, memo={"exact": decision.memo})
