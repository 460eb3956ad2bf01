"""Runs some of a cluster's exact jobs again on another worker, and finds the faulty one when the two disagree.

The referee can catch a false game, but only a second search can catch a false bound.
"""

import json
import random
from collections import defaultdict
from collections.abc import Sequence

from gridhunt_coordinator.scheduler.open_goals import OpenGoals
from gridhunt_coordinator.scheduler.withdrawing import condemn_worker
from gridhunt_coordinator.scheduler.workers import Workers
from gridhunt_coordinator.store import Db, faults, goals
from gridhunt_coordinator.store.goals import REDO, Disagreement, GoalRow
from gridhunt_coordinator.store.jobs import JobRow, Recheck
from gridhunt_coordinator.store.searches import SearchRow
from gridhunt_plans.protocol import Goal, Json, Part
from gridhunt_puzzles.digits import from_text
from gridhunt_puzzles.referee import Game
from gridhunt_worker.logs import log
from gridhunt_worker.messages import Final
from gridhunt_worker.names import host_of, is_among
from gridhunt_worker.plugins import plugin_of

_LABEL = "rechecks"
_AHEAD_OF_OTHER_JOBS = 10**6  # as a depth
_FIRST_SECONDS = 0.2  # of each worker's jobs in a search are all rechecked
_LEAST_JOB_SECONDS = 0.005


class Rechecks:
    """One search's. `share` is the fraction of jobs that are chosen at random, and 0 switches all rechecks off."""

    def __init__(self, db: Db, row: SearchRow, open_goals: OpenGoals, workers: Workers, share: float) -> None:
        self._db, self._row, self._goals, self._workers, self._share = db, row, open_goals, workers, share
        self._problem = row.request.problem
        self._seconds_rechecked: dict[str, float] = defaultdict(float)

    def avoided(self, recheck: Recheck) -> list[str]:
        """Who should leave a recheck to others: the machines that ran the job, or failing that the processes."""
        choices = ([host_of(worker) for worker in recheck.workers], recheck.workers)
        return next((names for names in choices if self._anyone_but(names)), [])

    def _anyone_but(self, names: Sequence[str]) -> bool:
        return any(not is_among(each.name, names) for each in self._workers.able(plugin_of(self._problem.rules)))

    def after(self, job: JobRow, report: Final, games: Sequence[Game]) -> None:
        """Takes a finished job, which may be a recheck or may get one."""
        goal = self._goals[job.goal]
        if report.bound is None:
            return
        if job.recheck:
            self._compare(goal, job.recheck, report, report.bound, games)
        elif self._share and goal.tally.exact and self._is_chosen(report):
            self._add(goal, report.worker, report.settled, report.bound, report.seconds)

    def _is_chosen(self, report: Final) -> bool:
        if self._row.restarts or report.worker in self._row.suspects or random.random() < self._share:
            return True
        seconds = self._seconds_rechecked[report.worker] + max(report.seconds, _LEAST_JOB_SECONDS)
        if seconds <= _FIRST_SECONDS:
            self._seconds_rechecked[report.worker] = seconds
        return seconds <= _FIRST_SECONDS

    def _add(self, goal: GoalRow, worker: str, scope: Json, bound: str, seconds: float | None = None) -> None:
        if self._anyone_but([worker]):
            claim = bound if goal.tally.independent_jobs else goal.tally.bound or bound
            self._queue(goal, [scope], Recheck(workers=[worker], claim=claim, seconds=seconds))

    def _queue(self, goal: GoalRow, scopes: Sequence[Json], recheck: Recheck) -> None:
        self._goals.add_jobs(goal, _AHEAD_OF_OTHER_JOBS, [Part(scope, 0, _LABEL) for scope in scopes], recheck)

    def _compare(self, goal: GoalRow, recheck: Recheck, report: Final, bound: str, games: Sequence[Game]) -> None:
        first, claim, better = recheck.workers[0], from_text(recheck.claim), self._problem.better
        if recheck.seconds is not None and report.seconds > 20 * recheck.seconds + 0.1:
            self._suspect(first)  # it was too quick to have searched
        if not better(from_text(bound), claim):
            return
        confirmed = len(recheck.workers) > 1 or any(better(game.score, claim) for game in games)
        found = Disagreement(by=report.worker, scope=report.settled, bound=bound, confirmed=confirmed)
        before = goal.tally.disagreements.get(first)
        if before is None or len(recheck.workers) > 1 or better(from_text(bound), from_text(before.bound)):
            goal.tally.disagreements[first] = found
        if confirmed and goal.tally.independent_jobs:
            self._condemn(first, f"it claimed the bound {recheck.claim} where {report.worker} found {bound}")
        self._suspect(first)

    def _suspect(self, worker: str) -> None:
        """All that it has done for the open goals is rechecked, and all that it will do in this search."""
        if worker not in self._row.suspects and worker not in self._workers.faulty:
            self._row.suspects.append(worker)
            for goal in self._goals.values():
                for scope, bound in goals.settled_by(self._db, goal, worker):
                    self._add(goal, worker, json.loads(scope), bound)

    def settle(self, goal: GoalRow) -> None:
        """Judges the disagreements of a goal whose jobs have all finished. That may give it more jobs.

        Where jobs prune in each other's favour, a rerun may honestly beat its own job's bound, but never the goal's.
        """
        for first, found in list(goal.tally.disagreements.items()):
            claim = goal.tally.bound
            if goal.tally.unfinished:
                return
            del goal.tally.disagreements[first]
            if claim is None or not self._problem.better(from_text(found.bound), from_text(claim)):
                continue
            what = f"{first} claimed the bound {claim} where {found.by} found {found.bound}"
            if goal.name.startswith(REDO):
                self._row.restart_because = what
            elif found.confirmed:
                self._condemn(first, what)
            elif found.third_asked:
                self._condemn(found.by, f"{what}, and a third worker agreed with the first")
            elif self._anyone_but([first, found.by]):
                goal.tally.disagreements[first] = found.model_copy(update={"third_asked": True})
                self._queue(goal, [found.scope], Recheck(workers=[first, found.by], claim=claim))
            else:
                self._take_looser_bound(goal, first, found, what)

    def _take_looser_bound(self, goal: GoalRow, first: str, found: Disagreement, what: str) -> None:
        """It is sound whichever of the two is right."""
        goals.loosen_results(self._db, goal, first, found.bound)
        self._goals.loosen(goal, found.bound)
        self._suspect(found.by)
        self._row.warn(f"{what}. With no third worker to ask, the looser bound was taken: check both machines")
        log.error("workers disagree", search=self._row.id, reason=what)

    def _condemn(self, worker: str, reason: str) -> None:
        if worker not in self._workers.faulty:
            self._workers.faulty[worker] = reason = f"on {self._problem}, {reason}"
            condemn_worker(self._db, worker, reason)
        self.redo_faulty_work()

    def redo_faulty_work(self) -> None:
        """In an open goal a faulty worker's jobs wait again. In a closed one they are rechecked against its bound."""
        for worker, reason in faults.faulty_workers(self._db).items():
            for goal in goals.worked_on_by(self._db, self._row.id, worker):
                self._row.warn(f"the worker {worker} is faulty, so its jobs were run again: {reason}")
                scopes = [json.loads(scope) for scope, _ in goals.settled_by(self._db, goal, worker)]
                if goal.id in self._goals:
                    self._run_again(self._goals[goal.id], worker, scopes)
                elif goal.tally.bound is not None:
                    goals.disown_results(self._db, goal, worker)
                    redo = self._goals.open(Goal(f"{REDO}{goal.id}/{worker}", goal.solver, goal.args, parts=()))
                    redo.tally.bound = goal.tally.bound
                    self._queue(redo, scopes, Recheck(workers=[worker], claim=goal.tally.bound))

    def _run_again(self, goal: GoalRow, worker: str, scopes: Sequence[Json]) -> None:
        goals.delete_results(self._db, goal, worker)
        goal.tally.bound = None
        goal.tally.disagreements.pop(worker, None)
        self._goals.loosen(goal, *goals.bounds(self._db, goal))
        self._goals.add_jobs(goal, 0, [Part(scope, 0, _LABEL) for scope in scopes])
