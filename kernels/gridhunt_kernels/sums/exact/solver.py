"""The solver that workers build. The type of a goal's args says which kind of job it runs."""

from gridhunt_families.sums.proof.scopes import Scope
from gridhunt_families.sums.proof.terms import Draft, Question, Sample
from gridhunt_kernels.sums.exact.drafting import Drafting
from gridhunt_kernels.sums.exact.sampling import Sampling
from gridhunt_kernels.sums.exact.settling import Settling
from gridhunt_plans.protocol import Outcome, Task

_JOBS: dict[type, type] = {Question: Settling, Draft: Drafting, Sample: Sampling}


class ExactSearch:
    args_type, scope_type = Question | Draft | Sample, Scope | int | None

    def __init__(self, task: Task) -> None:
        self._job: Settling | Drafting | Sampling = _JOBS[type(task.args)](task)
        self._steps = self._job.run()

    def step(self, to_beat: int | None) -> bool:
        if to_beat is not None:
            self._job.hear(to_beat)
        return next(self._steps, False) is None

    def outcome(self) -> Outcome:
        return self._job.outcome()

    def split(self, parts: int) -> Outcome | None:
        return self._job.split(parts) if isinstance(self._job, Settling) else None
