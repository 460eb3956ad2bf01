"""A worker's attempt at a job: what it has heard, and what it has to report."""

import secrets
import time
from collections import deque
from functools import cached_property
from typing import Any

from gridhunt_plans import registry
from gridhunt_plans.protocol import Outcome, Solver, Splitting, Task, as_json
from gridhunt_puzzles.referee import Problem
from gridhunt_worker.messages import Beat, Better, Control, Final, HandBack, Job, Split, Stop


class Attempt:
    """After a split it stands for the attempt at the part that was kept, and counts its work from there."""

    def __init__(self, worker: str, job: Job, memory: int) -> None:
        self._worker, self.job, self.token, self._memory = worker, job, job.token, min(job.memory, memory)
        self.to_beat = job.to_beat
        self.stopped_at: float | None = None
        self.reporting = False  # it may be waiting for Redis
        self.steps, self._seconds = 0, 0.0
        self._outcome = Outcome()
        self._nodes_reported = 0  # under its earlier tokens
        self._parts_wanted = 0
        self.streamed: list[list[int]] = []  # the best game, as last sent

    @cached_property
    def problem(self) -> Problem:
        return Problem.parse(self.job.puzzle, self.job.board, self.job.neighbours)

    def hear(self, message: Control) -> None:
        match message:
            case Stop() if message.token == self.token:
                self.stopped_at = self.stopped_at or time.monotonic()
            case Split() if self.token in message.tokens:
                self._parts_wanted = message.parts
            case Better() if message.search == self.job.search and self.problem.better(message.score, self.to_beat):
                self.to_beat = message.score

    def solver(self) -> Solver:
        job = self.job
        return registry.solver_for(job.solver, Task(self.problem, job.args, job.scope, self._memory, job.claim))

    def mistake_in_trials(self, passed: deque[object]) -> str | None:
        """Tests this worker with jobs whose answer is known, before a proof may rest on it, unless it has `passed`.

        A trial takes the way of any job, as far as the report that it would send.
        """
        job, problem = self.job, self.problem
        is_about_records = problem.rules.has_records and not job.proof_version  # the referee judges those
        if is_about_records or (key := (problem, job.solver, job.game)) in passed:
            return None
        best = None if job.game is None else problem.replay(job.game)
        for known in registry.checker_for(problem).known_answers(problem, job.solver, best):
            args, scope = as_json(known.args), as_json(known.scope)
            question = {"solver": known.solver, "args": args, "scope": scope, "claim": None}
            solver = (trial := Attempt("", job.model_copy(update=question), self._memory)).solver()
            while solver.step(None):
                pass
            trial.note_step(solver.outcome(), 0)
            report = trial.result()
            if mistake := known.mistake(problem, report.bound, list(map(tuple, report.games))):
                return mistake
        passed.appendleft(key)
        return None

    def note_step(self, outcome: Outcome, seconds: float) -> None:
        self._outcome, self.steps, self._seconds = outcome, self.steps + 1, self._seconds + seconds

    def split(self, solver: Solver) -> Final | None:
        """The report that ends this attempt, if a split is wanted and the solver makes one. `go_on` follows it."""
        parts = self._parts_wanted or 2 * self._outcome.wants_split
        if not (parts and isinstance(solver, Splitting) and (outcome := solver.split(parts))):
            return None
        self._outcome = outcome
        return self.result().model_copy(update={"successor": secrets.token_hex(12)})

    def go_on(self, report: Final) -> None:
        """Only once the report is on its way, or a beat could overtake it with a token that nobody knows."""
        self._nodes_reported, self._seconds, self._parts_wanted = int(self._outcome.nodes), 0.0, 0
        self._outcome = Outcome(self._outcome.games, self._outcome.nodes)
        self.token = report.successor or self.token

    @property
    def unsent_games(self) -> list[list[int]]:
        best = _games(self._outcome)[-1:]
        return best if best != self.streamed else []

    def describe(self, beat: Beat) -> None:
        beat.token, beat.to_beat, beat.games = self.token, self.to_beat, self.unsent_games
        beat.steps, beat.nodes, beat.seconds = self.steps, self._nodes, self._seconds
        beat.warning = self._outcome.warning[:2000]
        beat.progress = min(max(0.0, self._outcome.progress), 1.0)

    def result(self) -> Final:
        outcome = self._outcome
        return self.final(
            games=_games(outcome),
            bound=None if outcome.bound is None else int(outcome.bound),
            settled=as_json(outcome.settled),
            rest=[HandBack(scope=as_json(p.scope), share=p.share, label=p.label[:200]) for p in outcome.rest],
            data=as_json(outcome.data),
            warning=outcome.warning[:2000],
        )

    def final(self, **fields: Any) -> Final:
        return Final(worker=self._worker, token=self.token, nodes=self._nodes, seconds=self._seconds, **fields)

    @property
    def _nodes(self) -> int:
        return max(0, int(self._outcome.nodes) - self._nodes_reported)


def _games(outcome: Outcome) -> list[list[int]]:
    return [[int(cell) for cell in game] for game in outcome.games[-8:]]
