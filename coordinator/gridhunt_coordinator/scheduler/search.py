"""One search in progress: when it consults its plan, starts again and stops."""

import math
import sqlite3
from collections.abc import Sequence

from gridhunt_coordinator.scheduler.best_game import BestGame
from gridhunt_coordinator.scheduler.decisions import Decisions
from gridhunt_coordinator.scheduler.endings import stop_search
from gridhunt_coordinator.scheduler.rechecks import Rechecks
from gridhunt_coordinator.scheduler.withdrawals import apply_withdrawal, withdraw_stored
from gridhunt_coordinator.scheduler.workers import Workers
from gridhunt_coordinator.schemas.views import State
from gridhunt_coordinator.store import Db, goals, proofs, searches
from gridhunt_coordinator.store.faults import FaultRow
from gridhunt_coordinator.store.jobs import JobRow
from gridhunt_coordinator.store.open_goals import OpenGoals
from gridhunt_plans.request import naming
from gridhunt_puzzles.digits import number_or_none
from gridhunt_puzzles.referee import Game
from gridhunt_worker.logs import log
from gridhunt_worker.messages import Final, Job
from gridhunt_worker.names import plugin_of

MAX_RESTARTS = 2  # and one more for each faulty worker
MAX_SET_ASIDE = 100  # jobs, at which the fault is plainly the search's
_FIRST_GAME_SECONDS = 10  # past its time, for a search that had to compile


class ActiveSearch:
    """Writes inside the scheduler's transaction, so a report and all that follows from it commit together."""

    def __init__(self, db: Db, row: searches.SearchRow, workers: Workers) -> None:
        self._db, self._workers, self.row = db, workers, row
        self.problem, self.opening = row.request.problem, row.request.opening
        self.plugin, self._proof_version = plugin_of(self.problem.rules), row.proof_version
        self._load()
        self._told: object = None  # the slots and the best game, as the plan last heard of them
        self._has_news = self._has_its_proof = True
        self.changed = False  # in a way that must be saved with this transaction
        self.has_compiled = False
        self.clock_rate = 0.0  # the share of its workers that is not compiling
        self.wants_workers = False  # it is running, and does not give way to another
        self.share_running = 0.0  # of the whole search, done by jobs that have not finished
        self.announced: int | None = None  # the score to beat, if its running jobs all know it
        self.served_at = 0.0  # when it last sent a job
        self.heard_at = -math.inf  # when a worker last reported on one
        if why := row.outdated:
            self.fail(why)
        elif row.imported:
            self._start_afresh()
        self.heed([])

    def _load(self) -> None:
        self.best, self.goals = BestGame(self._db, self.row), OpenGoals(self._db, self.row)
        self.rechecks = Rechecks(self._db, self.row, self.goals, self._workers)
        self._decisions = Decisions(self._db, self.row, self.goals, self.best)

    def reload(self) -> None:
        """Takes in what a command has changed. An ended search may have been forgotten."""
        for field, value in searches.find(self._db, self.row.id) or ():
            setattr(self.row, field, value)

    @property
    def running(self) -> bool:
        return self.row.state == "running"

    def message(self, job: JobRow, token: str) -> Job:
        goal, recheck = self.goals[job.goal], job.recheck
        return Job(
            **naming(self.problem),
            token=token,
            search=f"{self.row.id}/recheck" if recheck else self.row.id,
            solver=goal.solver,
            plugin=self.plugin,
            args=goal.args,
            scope=job.scope,
            memory=self.row.request.memory,
            claim=recheck.claim if recheck else goal.claim,
            to_beat=None if recheck else self.best.to_beat,  # or it would not search all that the first job did
            avoid=self.rechecks.avoided(recheck) if recheck else [],
            game=self.row.best if goal.exact or recheck else None,
            proof_version=self._proof_version,
        )

    def finish(self, job: JobRow, report: Final, games: Sequence[Game]) -> JobRow | None:
        """Takes a final report whose games the referee has accepted. Returns the part that its worker kept, if any."""
        kept, goal = self.goals.finish(job, report), self.goals[job.goal]
        if job.recheck:  # it adds nothing to its goal's results
            self.rechecks.compare(job, report, games)
        elif result := self.goals.add_result(goal, report):
            self.rechecks.consider(goal, report, result)
        self._has_news |= not goal.unfinished or (goal.repeats and bool(goal.disagreements))
        return kept

    def heed(self, found: Sequence[FaultRow]) -> None:
        for fault in found:
            apply_withdrawal(self._db, self.row, fault)
        if self.row.resumable:
            self.rechecks.redo_faulty_work()
            self.best.take_up_known()

    def advance(self, slots: int) -> None:
        """Consults the plan if there is news for it, and stops the search if it is over."""
        for _ in range(50):  # decisions in a row, before other searches get their turn
            if self.running and self.row.restart_because:
                self._restart(self.row.restart_because)
            if self._told != (slots, self.best.game):
                self._told, self._has_news, self.changed = (slots, self.best.game), True, True
            if not (self.running and self._has_news):
                break
            self._has_news = False
            if self._is_rechecked():
                self._decide(slots)
            self.changed = True
        if self.running and not self.row.restart_because:
            self._check_limits()

    def _is_rechecked(self) -> bool:
        """Nothing may build on a closed goal while it is being repeated."""
        for goal in list(self.goals.values()):
            self.rechecks.settle(goal)
        if self.row.restart_because or any(goal.repeats and goal.unfinished for goal in self.goals.values()):
            return False
        for goal in [goal for goal in self.goals.values() if goal.repeats]:
            self.goals.close(goal)
        return True

    def _decide(self, slots: int) -> None:
        """A decision is carried out whole or not at all, so after an error the search can go on from before it."""
        if self.row.repeats:
            self.row.share = 1.0
            return self.stop("done", "finished")
        self.save()
        self._db.execute("SAVEPOINT decision")
        try:
            if ending := self._decisions.take_next(slots):
                self.stop(*ending)
        except sqlite3.OperationalError:
            raise
        except Exception as error:  # a plan's bug must not stop the other searches
            log.exception("plan failed", search=self.row.id)
            self._db.execute("ROLLBACK TO decision")
            self.reload()
            self._load()
            self.row.bound = None
            advice = "Its work is kept: resume it, or cancel it to start afresh"
            self.fail(f"its plan failed: {type(error).__name__}: {error}. {advice}")
        self._db.execute("RELEASE decision")
        self._has_news |= not self.running or any(not goal.unfinished for goal in self.goals.values())

    def _restart(self, reason: str) -> None:
        """From now on a cluster rechecks every exact job."""
        row = self.row
        if row.repeats:
            if proofs.save_repeats(self._db, row.id, row.share or 0):
                withdraw_stored(self._db, self.problem, f"when its jobs were repeated, {reason}")
            return self.stop("failed", f"the proof does not hold: {reason}")
        log.error("proof restarted", search=row.id, reason=reason)
        row.warn(f"it started again: {reason}")
        row.restarts += 1
        goals.forget_reusable(self._db, self.problem)
        self._start_afresh()
        if row.restarts > MAX_RESTARTS + len(self._workers.faulty):
            self.stop("failed", f"its workers keep reporting false bounds: {reason}")

    def _start_afresh(self) -> None:
        """Keeps its best game and nothing else."""
        row = self.row
        row.bound = row.share = row.restart_because = None
        row.imported, row.pace_from = False, (row.seconds, 0)
        for goal in list(self.goals.values()):
            self.goals.drop(goal)
        searches.forget_work(self._db, row.id)
        self._decisions = Decisions(self._db, row, self.goals, self.best)
        self._has_news = self.changed = True

    def _check_limits(self) -> None:
        row, best, target = self.row, self.best.game, number_or_none(self.row.request.target)
        if target is not None and best and not self.problem.better(target, best.score):
            self.stop("done", "target")
        elif row.meets_known_bound(best):
            row.share = row.share and 1.0
            self.stop("done", "already known" if row.request.identity else "optimal")
        elif (overtime := row.seconds - row.stops_at) >= 0 and not self._is_owed_a_game(overtime):
            self.stop("done", "time")
        elif row.jobs_failed >= MAX_SET_ASIDE or (row.jobs_open == row.jobs_failed and not self._has_news):
            self.stop("failed", row.reason or "its plan ran out of goals", keep=row.jobs_failed > 0)
        elif row.repeats and not self._has_its_proof:
            self.stop("cancelled", "the store no longer has its proof")

    def _is_owed_a_game(self, overtime: float) -> bool:
        """On a busy machine, the time between two spells of compiling can use up a short limit."""
        has_worked = self.best.game or self.row.worker_seconds >= self.row.stops_at - self.row.turn_began
        return self.has_compiled and not has_worked and overtime < _FIRST_GAME_SECONDS

    def fail(self, reason: str) -> None:
        """For a cause that may pass or be mended, so its work is kept."""
        if self.running:
            self.stop("failed", reason, keep=True)

    def stop(self, state: State, reason: str, *, keep: bool = False) -> None:
        self.save()
        workers = len(self._workers.able(self.plugin)) if self._workers.recheck_share else None
        stop_search(self._db, self.row, state, " ".join(reason.split()), keep=keep, workers=workers)

    def save(self) -> None:
        row = self.row
        closed = row.pace_from[1] if row.repeats else self._decisions.share_closed
        if closed is not None and self.running and row.share != 1:
            row.share = min(0.9999, closed + self.goals.share_done + (0 if row.repeats else self.share_running))
        self._has_its_proof = row.repeats and proofs.save_repeats(self._db, row.id, row.share or 0)
        self.goals.save()
        searches.save(self._db, row)
        self.changed = False
