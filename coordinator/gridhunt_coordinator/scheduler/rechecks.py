"""Runs a cluster's exact jobs again on other workers, and finds the faulty one when two disagree.

The referee can catch a false game, but only a second search can catch a false bound.
"""

import random
from collections import defaultdict
from collections.abc import Sequence

from gridhunt_coordinator.scheduler.withdrawals import condemn_worker
from gridhunt_coordinator.scheduler.workers import Workers
from gridhunt_coordinator.store import Db, goals
from gridhunt_coordinator.store.goals import Disagreement, GoalRow
from gridhunt_coordinator.store.jobs import RECHECKS, JobRow, Recheck
from gridhunt_coordinator.store.open_goals import OpenGoals
from gridhunt_coordinator.store.searches import SearchRow
from gridhunt_plans.protocol import Json, Part
from gridhunt_puzzles.digits import to_text
from gridhunt_puzzles.referee import Game
from gridhunt_worker.logs import log
from gridhunt_worker.messages import Final
from gridhunt_worker.names import identity_of, is_among, levels_of, plugin_of

_AHEAD_OF_OTHER_JOBS = 10**6  # as a depth
_FIRST_SECONDS = 0.2  # of each worker's jobs in a search are all rechecked
_LEAST_JOB_SECONDS = 0.005


class Rechecks:
    def __init__(self, db: Db, row: SearchRow, open_goals: OpenGoals, workers: Workers) -> None:
        self._db, self._row, self._goals, self._workers = db, row, open_goals, workers
        self._problem, self._plugin = row.request.problem, plugin_of(row.request.problem.rules)
        self._seconds_rechecked: dict[str, float] = defaultdict(float)

    def avoided(self, recheck: Recheck) -> list[str]:
        """Who should leave it to others: the machines that ran the job, or else the installations, or the workers.

        With nobody else there, a chance recheck runs where it can, and a suspect's or a finished proof's waits.
        """
        choices = map(list, zip(*map(levels_of, recheck.workers), strict=True))
        waits = self._row.repeats or recheck.workers[0] in self._row.suspects
        return next((names for names in choices if self.anyone_but(names)), recheck.workers if waits else [])

    def can_run(self, job: JobRow) -> bool:
        return job.recheck is None or self.anyone_but(self.avoided(job.recheck))

    def anyone_but(self, names: Sequence[str]) -> bool:
        members = self._workers.members.values()
        return any(each.live and each.has(self._plugin) and not is_among(each.name, names) for each in members)

    def consider(self, goal: GoalRow, report: Final, result: int) -> None:
        """Takes a job that has just left this result, and may get a recheck."""
        if not (self._workers.recheck_share and goal.exact) or report.bound is None:
            return
        worker = identity_of(report.worker)
        if not (self._row.restarts or worker in self._row.suspects or random.random() < self._workers.recheck_share):
            if (seconds := self._seconds_rechecked[worker] + max(report.seconds, _LEAST_JOB_SECONDS)) > _FIRST_SECONDS:
                return
            self._seconds_rechecked[worker] = seconds
        self._add(goal, worker, report.settled, report.bound, report.seconds, result)

    def _add(self, goal: GoalRow, worker: str, scope: Json, bound: int, seconds: float | None, result: int) -> None:
        if worker in self._row.suspects or self.anyone_but([worker]):
            claim = bound if goal.independent_jobs or goal.bound is None else goal.bound
            self._queue(goal, scope, Recheck(workers=[worker], claim=claim, seconds=seconds, result=result))

    def _queue(self, goal: GoalRow, scope: Json, recheck: Recheck) -> None:
        self._goals.add_jobs(goal, _AHEAD_OF_OTHER_JOBS, [Part(scope, 0, RECHECKS)], recheck)

    def compare(self, job: JobRow, report: Final, games: Sequence[Game]) -> None:
        """Takes a recheck that has just finished."""
        goal, recheck, bound, worker = self._goals[job.goal], job.recheck, report.bound, identity_of(report.worker)
        if recheck is None or bound is None:
            return
        if job.depth == _AHEAD_OF_OTHER_JOBS and not report.rest and recheck.result and worker not in recheck.workers:
            goals.mark_rechecked(self._db, goal, recheck.result, report.settled)
        first, claim, better = recheck.workers[0], recheck.claim, self._problem.better
        if recheck.seconds is not None and report.seconds > 20 * recheck.seconds + 0.1:
            self._suspect(first)  # it was too quick to have searched
        if not better(bound, claim):
            return
        is_third = len(recheck.workers) > 1
        confirmed = is_third or first in self._workers.faulty or any(better(game.score, claim) for game in games)
        found = Disagreement(by=worker, scope=report.settled, bound=bound, confirmed=confirmed)
        before = goal.disagreements.get(first)
        if before is None or is_third or better(bound, before.bound):
            goal.disagreements[first] = found
        if confirmed and goal.independent_jobs:
            self._condemn(first, f"it claimed the bound {to_text(claim)} where {found.by} found {to_text(bound)}")
        self._suspect(first)

    def _suspect(self, worker: str) -> None:
        """All that it has done for the open goals is rechecked, and all that it will do in this search."""
        if worker not in self._row.suspects and worker not in self._workers.faulty:
            self._row.suspects.append(worker)
            for goal in self._goals.values():
                for result, scope, bound in goals.results_of(self._db, goal, worker):
                    if bound is not None:
                        self._add(goal, worker, scope, bound, None, result)

    def settle(self, goal: GoalRow) -> None:
        """Judges a goal's disagreements, once its bound is final. That may give it more jobs.

        Where jobs prune in each other's favour, a rerun may honestly beat its own job's bound, but never the goal's.
        """
        for first, found in list(goal.disagreements.items()):
            if goal.unfinished and (found.third_asked or not goal.repeats):
                continue
            del goal.disagreements[first]
            if (claim := goal.bound) is None or not self._problem.better(found.bound, claim):
                continue
            what = f"{first} claimed the bound {to_text(claim)} where {found.by} found {to_text(found.bound)}"
            installations = {levels_of(first)[1], levels_of(found.by)[1]}  # if two, neither can judge
            parties = list(installations) if len(installations) > 1 else [first, found.by]
            if found.third_asked:
                self._condemn(found.by, f"{what}, and a third worker agreed with the first")
            elif not found.confirmed and self.anyone_but(parties):
                goal.disagreements[first] = found.model_copy(update={"third_asked": True})
                self._queue(goal, found.scope, Recheck(workers=[first, found.by], claim=claim))
            else:
                if goal.repeats:  # others have built on its bound
                    self._row.restart_because = what
                if found.confirmed:
                    self._condemn(first, what)
                elif not goal.repeats:
                    self._take_looser_bound(goal, first, found, what)

    def _take_looser_bound(self, goal: GoalRow, first: str, found: Disagreement, what: str) -> None:
        """It is sound whichever of the two is right. But it may not be the goal's true answer, so none reuses it."""
        goals.amend_results(self._db, goal, first, "bound", to_text(found.bound))
        self._goals.loosen(goal, found.bound)
        goal.reuse_key = None
        self._suspect(found.by)
        self._row.warn(f"{what}. With no third worker to ask, the looser bound was taken: check both machines")
        log.error("workers disagree", search=self._row.id, reason=what)

    def _condemn(self, worker: str, reason: str) -> None:
        condemn_worker(self._db, self._workers, worker, f"on {self._problem}, {reason}")
        self.redo_faulty_work()

    def redo_faulty_work(self) -> None:
        """In an open goal a faulty worker's jobs wait again. In a closed one they are rechecked against its bound."""
        for worker, reason in self._workers.faulty.items():
            for goal in goals.worked_on_by(self._db, self._row.id, worker):
                self._row.warn(f"the worker {worker} is faulty, so its jobs were run again: {reason}")
                results = goals.results_of(self._db, goal, worker)
                if any(bound is None for _, _, bound in results):
                    self._row.restart_because = f"other jobs began where the faulty worker {worker} left off"
                elif goal.closed:
                    self._goals.repeat(goal, worker)
                    goals.amend_results(self._db, goal, worker, "worker", None)
                else:
                    self._goals.run_again(self._goals[goal.id], worker, [scope for _, scope, _ in results])
