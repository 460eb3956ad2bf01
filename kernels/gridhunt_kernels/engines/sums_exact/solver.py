"""The solver that workers build. A goal's args say which kind of job it runs."""

from gridhunt_kernels.engines.sums_exact.drafting import Drafting
from gridhunt_kernels.engines.sums_exact.sampling import Sampling
from gridhunt_kernels.engines.sums_exact.settling import Settling
from gridhunt_plans.protocol import Outcome, Task


class ExactSearch:
    def __init__(self, task: Task) -> None:
        kind = Drafting if "draft" in task.args else Sampling if "sample" in task.args else Settling
        self._job = kind(task)
        self._steps = self._job.run()

    def step(self, to_beat: int | None) -> bool:
        if to_beat is not None:
            self._job.hear(to_beat)
        return next(self._steps, False) is None

    def outcome(self) -> Outcome:
        return self._job.outcome()
