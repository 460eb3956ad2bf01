"""The solver that workers build. The type of a goal's args says which kind of job it runs."""

from gridhunt_families.sums.proof.scopes import Scope
from gridhunt_families.sums.proof.terms import Draft, Question, Sample
from gridhunt_kernels.sums.exact.draft_job import DraftJob
from gridhunt_kernels.sums.exact.proof_job import ProofJob
from gridhunt_kernels.sums.exact.sample_job import SampleJob
from gridhunt_plans.protocol import Outcome, Task

_JOBS: dict[type, type] = {Question: ProofJob, Draft: DraftJob, Sample: SampleJob}


class ExactSearch:
    args_type, scope_type = Question | Draft | Sample, Scope | int | None

    def __init__(self, task: Task) -> None:
        self._job: ProofJob | DraftJob | SampleJob = _JOBS[type(task.args)](task)
        self._steps = self._job.run()

    def step(self, to_beat: int | None) -> bool:
        if to_beat is not None:
            self._job.hear(to_beat)
        return next(self._steps, False) is None

    def outcome(self) -> Outcome:
        return self._job.outcome()

    def split(self, parts: int) -> Outcome | None:
        return self._job.split(parts) if isinstance(self._job, ProofJob) else None
