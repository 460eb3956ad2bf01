"""A job that proposes a whole table, so that the many cheap attempts need no scheduler. It proves nothing."""

from collections.abc import Iterator

from gridhunt_families.sums.proof.claims import Claims
from gridhunt_families.sums.proof.terms import SCALE_UNIT, Draft
from gridhunt_kernels.sums.exact.sweep import Sweep, capacity_within
from gridhunt_plans.protocol import Closed, Outcome, Part, Task

_SWEEPS_A_STEP = 25
_MOST_STATES = 400_000


class DraftJob:
    def __init__(self, task: Task[Draft, None]) -> None:
        self._claims = Claims(task.problem.board, task.args.draft, task.args.budget)
        self._capacity = capacity_within(task.memory, _MOST_STATES)
        self._nodes = 0

    def hear(self, score: int) -> None:
        """A table does not depend on the best game."""

    def run(self) -> Iterator[None]:
        effort = 0
        while not self._claims.finished:
            sweep = Sweep(self._claims.board, self._claims.question(), self._capacity)
            while sweep.running:
                yield from sweep.deepen()
                if sweep.overflowed:  # a draft may be too low, since its check then raises it
                    sweep.keep(slice(sweep.width // 2))
            self._claims = self._claims.after(
                Closed(None, sweep.scale(SCALE_UNIT), sweep.nodes, data=[[*sweep.peaks()]])
            )
            self._nodes += sweep.nodes
            effort += 1 + sweep.nodes // 5000
            if effort >= _SWEEPS_A_STEP:
                effort = 0
                yield

    def outcome(self) -> Outcome:
        if self._claims.finished:
            return Outcome(nodes=self._nodes, data=self._claims.table)
        return Outcome(nodes=self._nodes, rest=[Part()])
