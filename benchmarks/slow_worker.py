"""For the fault benchmark: a real worker that rests before each step, so that faults meet small proofs mid-job."""

import time
from dataclasses import dataclass
from unittest.mock import patch

from gridhunt.cli import main
from gridhunt_plans.protocol import Outcome, Solver
from gridhunt_plans.registry import solver_class

_REST_SECONDS = 0.25


@dataclass
class _Slowed:
    solver: Solver

    def step(self, to_beat: int | None) -> bool:
        time.sleep(_REST_SECONDS)
        return self.solver.step(to_beat)

    def outcome(self) -> Outcome:
        return self.solver.outcome()


def command_line() -> None:
    def slow_class(name: str) -> object:
        build = solver_class(name)
        return lambda task: _Slowed(build(task))

    with patch("gridhunt_worker.runner.solver_class", slow_class):
        main()
