"""The solver `sums.anneal`."""

from gridhunt_kernels.sums.anneal.maximising_job import MaximisingJob
from gridhunt_kernels.sums.anneal.minimising_job import MinimisingJob
from gridhunt_plans.protocol import Outcome, Task
from gridhunt_plans.search_args import SearchArgs

_STEP = 0.2  # of effort


class Annealer:
    args_type, scope_type = SearchArgs, None

    def __init__(self, task: Task[SearchArgs]) -> None:
        self._job = job = (MaximisingJob if task.problem.rules.maximise else MinimisingJob)(task)
        self._work = job.run()
        if len(job.prefix) + 1 >= job.board.size:  # no move is left to choose
            job.consider((*job.prefix, *(set(range(job.board.size)) - set(job.prefix))))
            self._work = iter(())

    def step(self, to_beat: int | None) -> bool:
        pause = self._job.spent + _STEP
        return any(self._job.spent >= pause for _ in self._work)

    def outcome(self) -> Outcome:
        return Outcome([self._job.best.order] if self._job.best else [], self._job.nodes)
