"""For the fault benchmark: a real worker that rests before each step, so that faults meet small proofs mid-job."""

import time
from unittest.mock import patch

from gridhunt.cli import main
from gridhunt_plans.protocol import Solver
from gridhunt_plans.registry import solver_class

_REST_SECONDS = 0.25


def _slowed(solver: Solver) -> Solver:
    step = solver.step

    def slow_step(to_beat: int | None) -> bool:
        time.sleep(_REST_SECONDS)
        return step(to_beat)

    solver.step = slow_step  # type: ignore[method-assign]
    return solver


def command_line() -> None:
    def slow_class(name: str) -> object:
        build = solver_class(name)
        return lambda task: _slowed(build(task))

    with patch("gridhunt_worker.runner.solver_class", slow_class):
        main()
