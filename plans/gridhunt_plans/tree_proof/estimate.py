"""What a proof would cost, from random samples of its last round."""

import math
import statistics
from collections.abc import Mapping

from pydantic import TypeAdapter

from gridhunt_plans.protocol import Closed, Decision, Goal, Json, Part, Situation
from gridhunt_plans.request import SearchRequest
from gridhunt_plans.tree_proof.plan import GROWTH
from gridhunt_plans.tree_proof.specs import TreeSpec
from gridhunt_plans.tree_proof.walk import TreeArgs
from gridhunt_puzzles.digits import to_text

_LEAST_SAMPLES = 16
_SAMPLES_PER_SLOT = 4  # so that they finish in waves, which show as progress
_ALL_ROUNDS = GROWTH / (GROWTH - 1)  # as a multiple of the last


class EstimatePlan:
    def __init__(self, request: SearchRequest, spec: TreeSpec) -> None:
        self._request, self._spec = request, spec
        self.warm_up = self._spec.warm_up

    def decide(self, memo: Json, closed: Mapping[str, Closed], situation: Situation) -> Decision:
        bound, seed = self._spec.first_bound, self._request.seed
        if "samples" in closed:
            return Decision("done", done=True, share=1.0, bound=bound, details=_estimate(closed["samples"]))
        if "game" in closed and not situation.best:
            return Decision("done", failure="no estimate: the cost depends on the best game, and none has been found")
        if memo == "samples" or (memo and not situation.best):
            return Decision(memo, bound=bound)
        if not situation.best:  # the cost depends on the score to beat
            return Decision("game", [self._spec.first_game(seed)], share=0.0, bound=bound)
        best = situation.best.score
        if best == bound:
            details = {"core_hours": 0.0, "estimated_nodes": 0}
            return Decision("done", drop=sorted(situation.open), done=True, share=1.0, bound=bound, details=details)
        if best > self._spec.max_aim:
            return Decision("done", failure="no estimate: the best game is above the exact search's limit of 2^55")
        count = max(_LEAST_SAMPLES, _SAMPLES_PER_SLOT * situation.slots)
        parts = [Part((seed << 32) + i, 1 / count, "samples") for i in range(count)]
        args = TreeArgs(aim=to_text(best), order=self._spec.order, sample=True)
        goal = Goal("samples", self._spec.family.exact, args, parts, weight=1.0)
        return Decision("samples", [goal], share=0.0, bound=bound)


def _estimate(samples: Closed) -> dict[str, Json]:
    sizes = [size * _ALL_ROUNDS for size in TypeAdapter(list[float]).validate_python(samples.data)]
    nodes = statistics.fmean(sizes)
    error = statistics.stdev(sizes) / math.sqrt(len(sizes)) if len(sizes) > 1 else nodes
    return {
        "core_hours": nodes * samples.seconds / max(samples.nodes, 1) / 3600,
        "estimated_nodes": round(nodes),
        "relative_error": round(error / max(nodes, 1), 2),
    }
