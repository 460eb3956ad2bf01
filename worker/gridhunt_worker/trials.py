"""Tests a worker with jobs whose answer is known, before a proof may rest on it."""

from collections import deque

from gridhunt_plans.registry import checker_for
from gridhunt_worker.attempt import Attempt

_REMEMBERED = 256


class Trials:
    def __init__(self) -> None:
        self._passed: deque[object] = deque(maxlen=_REMEMBERED)

    def mistake(self, attempt: Attempt, memory: int) -> str | None:
        """Why this job must not run here. A trial takes the way of any job, as far as the report that it would send."""
        job, problem = attempt.job, attempt.problem
        assert problem
        is_about_records = problem.rules.has_records and not job.proof_version  # the referee judges those
        if is_about_records or (key := (problem, job.solver, job.game)) in self._passed:
            return None
        best = None if job.game is None else problem.replay(job.game)
        for known in checker_for(problem).known_answers(problem, job.solver, best):
            question = {"solver": known.solver, "args": known.args, "scope": known.scope}
            trial = Attempt("", job.model_copy(update={**question, "claim": None}))
            trial.problem = problem
            solver = trial.solver(memory)
            while solver.step(None):
                pass
            trial.note_step(solver.outcome(), 0)
            report = trial.result()
            if mistake := known.mistake(problem, report.bound, list(map(tuple, report.games))):
                return mistake
        self._passed.appendleft(key)
        return None
