"""An audit: check a manifest's reasoning, then rerun some or all of its jobs."""

import random
from collections.abc import Mapping

from pydantic_core import to_json

from gridhunt_plans.manifest import Manifest
from gridhunt_plans.protocol import Closed, Decision, FlawedProof, Goal, Json, Part, Situation
from gridhunt_plans.request import AuditRequest
from gridhunt_puzzles.digits import to_text
from gridhunt_puzzles.errors import InputError


class AuditPlan:
    def __init__(self, request: AuditRequest) -> None:
        self._problem = request.problem
        self._manifest = manifest = Manifest.read(to_json(request.manifest))
        if manifest.problem != request.problem:
            raise InputError(f"the manifest is not about {request.problem}")
        jobs = [(goal, job) for goal in manifest.goals for job in goal.jobs]
        self._total = len(jobs)
        # A proof uses only each goal's loosest bound, and a rerun that splits differently may move a game between jobs.
        self._claims = {
            goal.id: self._problem.loosest(job.bound for job in goal.jobs) for goal in manifest.goals if goal.jobs
        }
        if request.sample is not None and request.sample < len(jobs):
            jobs = random.Random(request.seed).sample(jobs, request.sample)
        self._chosen, self._checked = jobs, False

    def decide(self, memo: Json, closed: Mapping[str, Closed], situation: Situation) -> Decision:
        opened = memo if isinstance(memo, int) else 0
        try:
            if not self._checked:  # again after a restart, which may be under a release that refuses more
                self._manifest.check()
                self._checked = True
            for name, rerun in closed.items():
                self._compare(int(name), rerun)
        except FlawedProof as flaw:
            return Decision(opened, failure=f"the proof does not hold: {flaw}")
        finished = opened - len(situation.open)
        until = min(len(self._chosen), max(opened, finished + 2 * situation.slots))
        goals = [
            Goal(str(n), goal.solver, goal.args, [Part(job.scope, label=goal.id[:40])], claim=self._claims[goal.id])
            for n, (goal, job) in enumerate(self._chosen[opened:until], opened)
        ]
        return Decision(
            memo=until,
            goals=goals,
            done=finished == len(self._chosen),
            share=finished / len(self._chosen) if self._chosen else 1.0,
            details={"proof_jobs": self._total, "rerun_jobs": finished},
        )

    def _compare(self, number: int, rerun: Closed) -> None:
        goal, _ = self._chosen[number]
        if rerun.bound is None:
            raise FlawedProof(f"a job of {goal.id!r} settles nothing when it is run again")
        if self._problem.better(rerun.bound, claim := self._claims[goal.id]):
            raise FlawedProof(f"{goal.id!r} claims {to_text(claim)}, and a job run again gives {to_text(rerun.bound)}")
        if rerun.best and self._problem.better(rerun.best.score, self._manifest.bound):
            raise FlawedProof(f"a job of {goal.id!r} finds a game worth {to_text(rerun.best.score)}")
