"""One search in progress: its plan, its goals, and what its jobs report."""

import json
import math
import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from gridhunt_coordinator.results.related import related_records
from gridhunt_coordinator.scheduler.best_game import BestGame
from gridhunt_coordinator.scheduler.open_goals import OpenGoals
from gridhunt_coordinator.scheduler.rechecks import Rechecks
from gridhunt_coordinator.scheduler.storing import keep_proof, outdated, stop_search
from gridhunt_coordinator.scheduler.withdrawing import apply_withdrawal, doubt, withdraw_audited
from gridhunt_coordinator.scheduler.workers import Workers
from gridhunt_coordinator.store import Db, faults, goals, jobs, records, searches
from gridhunt_coordinator.store.faults import FaultRow
from gridhunt_coordinator.store.goals import REDO, GoalRow
from gridhunt_coordinator.store.jobs import JobRow
from gridhunt_coordinator.store.searches import SearchRow
from gridhunt_plans.manifest import Manifest
from gridhunt_plans.planner import plan_for
from gridhunt_plans.protocol import Closed, Decision, Plan, Situation, as_json
from gridhunt_plans.registry import checker_for
from gridhunt_puzzles.digits import number_or_none, text_or_none, to_text
from gridhunt_puzzles.errors import IllegalGame
from gridhunt_worker.logs import log
from gridhunt_worker.messages import Final, Job, Work

MAX_RESTARTS = 2
MAX_ATTEMPTS = 5
MAX_SET_ASIDE = 100  # jobs, at which the fault is plainly the search's
_MAX_DECISIONS = 50  # in a row, before other searches get their turn


class VoidReport(Exception):
    """Why nothing in a report can be believed."""


class ActiveSearch:
    """Writes inside the scheduler's transaction, so a report and all that follows from it commit together."""

    def __init__(self, db: Db, row: SearchRow, workers: Workers, recheck_share: float) -> None:
        self._db = db
        self.row = row
        self.problem = row.request.problem
        self.best = BestGame(db, row, self._note_news)
        self._opening = row.request.opening
        self.goals = OpenGoals(db, row)
        self._rechecks = Rechecks(db, row, self.goals, workers, recheck_share)
        self._memo = searches.load_plan(db, row.id)[0]
        self._plan: Plan | None = None
        self._share_closed: float | None = None
        self._slots = 0  # as the plan last heard
        self._has_news = True
        self.changed = False  # in a way that must be saved with this transaction
        self.share_running = 0.0  # of the whole search, done by jobs that have not finished
        self.served_at = 0.0  # when it last sent a job
        self.heard_at = -math.inf  # when a worker last reported on one
        self._rechecks.redo_faulty_work()
        self.best.take_up_known()

    def reload(self) -> None:
        """Takes in what a command has changed. An ended search may have been forgotten."""
        for field, value in searches.find(self._db, self.row.id) or ():
            setattr(self.row, field, value)

    @property
    def running(self) -> bool:
        return self.row.state == "running"

    @cached_property
    def _proof_version(self) -> str | None:
        return checker_for(self.problem).version if self.row.request.policy.runs_proof_jobs else None

    def _note_news(self) -> None:
        self._has_news = self.changed = True

    def message(self, job: JobRow, token: str, *, beat_every_step: bool) -> Job:
        goal, board = self.goals[job.goal], self.problem.board
        recheck = job.recheck  # which hears no better score, or it would not search all that the first job did
        return Job(
            token=token,
            search=f"{self.row.id}/recheck" if recheck else self.row.id,
            solver=goal.solver,
            puzzle=self.problem.rules.name,
            board=board.spec,
            neighbours=board.neighbours,
            args=goal.args,
            scope=json.loads(job.scope),
            memory=self.row.request.memory,
            claim=recheck.claim if recheck else goal.tally.claim,
            to_beat=None if recheck else self.best.to_beat,
            avoid=self._rechecks.avoided(recheck) if recheck else [],
            proof_version=self._proof_version,
            beat_every_step=beat_every_step,
        )

    # What jobs report

    def referee(self, job: JobRow, report: Work) -> None:
        """Replays a report's games and keeps the good ones. Raises VoidReport, having kept none."""
        goal = self.goals[job.goal]
        try:
            games = [self.problem.replay(order) for order in report.games]
        except IllegalGame as error:
            raise VoidReport(f"its game is illegal: {error}") from None
        if any(game.order[: len(self._opening)] != self._opening for game in games):
            raise VoidReport("its game does not begin with the search's prefix")
        if (goal.tally.exact or job.recheck) and isinstance(report, Final) and report.bound is None and not report.rest:
            raise VoidReport("it neither settles its job nor hands it back")
        for game in games if self.problem.rules.players == 1 else ():
            self.goals.note_game(job, game)
            seed = goal.args.get("seed") if isinstance(goal.args, dict) else None
            self.best.consider(game, job.id, seed if isinstance(seed, int) else None)

    def finish(self, job: JobRow, report: Final) -> JobRow | None:
        """Takes a final report whose games the referee has accepted. Returns the part that its worker kept, if any."""
        kept = self.goals.finish(job, report)
        self._rechecks.after(job, report, [self.problem.replay(order) for order in report.games if job.recheck])
        self._has_news |= not self.goals[job.goal].tally.unfinished
        self.changed = True
        return kept

    def fail(self, job: JobRow, error: str) -> None:
        job.attempts += 1
        set_aside = job.attempts >= MAX_ATTEMPTS
        jobs.record_failure(self._db, job, error, set_aside=set_aside)
        if set_aside:
            self.row.jobs_failed += 1
            self.row.reason = self.row.reason or _one_line(f"a job failed {MAX_ATTEMPTS} times: {error}")
        self.changed = True
        log.warning("job failed", search=self.row.id, job=job.id, attempt=job.attempts, error=error)

    # What happens elsewhere in the store

    def heed(self, found: Sequence[FaultRow]) -> None:
        for fault in found:
            apply_withdrawal(self._db, self.row, fault)
        if self.row.resumable:
            self._rechecks.redo_faulty_work()
            self.best.take_up_known()

    def _restart(self, reason: str) -> None:
        """Keeps its best game and nothing else. From now on a cluster rechecks every exact job."""
        row = self.row
        log.error("proof restarted", search=row.id, reason=reason)
        row.warn(f"it started again: {reason}")
        row.bound, row.share, row.restart_because, row.restarts = None, None, None, row.restarts + 1
        for goal in list(self.goals.values()):
            self.goals.drop(goal)
        goals.forget_reusable(self._db, self.problem)
        goals.clear(self._db, row.id)
        searches.forget_plan(self._db, row.id)
        self._memo, self._has_news, self.changed = None, True, True
        if row.restarts > MAX_RESTARTS:
            self._stop_failed(f"its workers keep reporting false bounds: {reason}")

    # What the plan makes of it

    def advance(self, slots: int) -> None:
        """Consults the plan if there is news for it, and stops the search if it is over."""
        self._has_news |= slots != self._slots
        self._slots = slots
        for _ in range(_MAX_DECISIONS):
            if self.running and self.row.restart_because:
                self._restart(self.row.restart_because)
            if not (self.running and self._has_news):
                break
            try:
                self._decide()
            except sqlite3.OperationalError:
                raise
            except Exception as error:  # a plan's bug must not stop the other searches
                log.exception("plan failed", search=self.row.id)
                self.row.bound = None
                self._stop_failed(f"its plan failed: {type(error).__name__}: {error}")
        if self.running and not self.row.restart_because:
            self._check_limits()

    def _decide(self) -> None:
        db, row = self._db, self.row
        if self._plan is None and (why := outdated(row)):
            return self._stop_failed(why)
        if self._plan is None:
            self._plan = plan_for(row.request.model_copy(update={"manifest": searches.audited_manifest(db, row.id)}))
            if self._fails_as_doubted():
                return None
        self._has_news, self.changed = False, True
        if (closed := self._close_finished_goals()) is None:
            return None
        still_open = {goal.name: goal for goal in self.goals.values()}
        related = related_records(db, self.problem) if row.request.is_warm else ()
        situation = Situation(self.best.game, frozenset(still_open), self._slots, related)
        decision = self._plan.decide(self._memo, closed, situation)
        self._memo = as_json(decision.memo)  # as a restart would see it
        searches.save_plan(db, row.id, self._memo, decision.evidence)
        self._share_closed, row.details = decision.share, dict(decision.details)
        if row.request.policy.stores_proof:
            row.details["proof_version"] = self._proof_version
            if row.bound != (bound := text_or_none(decision.bound)):
                row.bound = bound
                self.best.check_own_bound()
                self.best.note_moment()
        for name in still_open.keys() & set(decision.drop):
            self.goals.drop(still_open[name])
        if row.restart_because:
            return None
        if decision.failure:
            self._fail_by_plan(decision.failure)
        elif decision.done:
            self._conclude(decision)
        else:
            for wanted in decision.goals:
                self._has_news |= not self.goals.open(wanted).tally.unfinished
            self._weigh(decision)

    def _weigh(self, decision: Decision) -> None:
        """Once one goal is most of the work, its own pace gives the time left, however the others were misjudged."""
        self.goals.reweigh(decision.weights)
        if any(weight >= 0.5 for weight in (*decision.weights.values(), *(goal.weight for goal in decision.goals))):
            self.row.pace_from = (self.row.seconds, (decision.share or 0) + self.goals.share_done)

    def _close_finished_goals(self) -> dict[str, Closed] | None:
        """None while a faulty worker's jobs are being redone, since nothing may build on them."""
        for goal in list(self.goals.values()):
            self._rechecks.settle(goal)
            if goal.name.startswith(REDO) and not goal.tally.unfinished:
                self.goals.close(goal)
        if self.row.restart_because or any(goal.name.startswith(REDO) for goal in self.goals.values()):
            return None
        closed = {}
        for goal in [goal for goal in self.goals.values() if not goal.tally.unfinished]:
            closed[goal.name] = self._merged(goal)
            self.goals.close(goal)
        return closed

    def _merged(self, goal: GoalRow) -> Closed:
        tally, best = goal.tally, None
        if tally.best is not None:
            with suppress(IllegalGame):  # a reused goal's game may be another puzzle's
                self.best.consider(best := self.problem.replay(tally.best))
        return Closed(best, number_or_none(tally.bound), tally.nodes, tally.seconds, goals.data(self._db, goal))

    def _audited(self) -> Manifest | None:
        manifest = searches.audited_manifest(self._db, self.row.id)
        return None if manifest is None else Manifest.model_validate(manifest)

    def _fails_as_doubted(self) -> bool:
        proof = self._audited()
        if reason := proof and doubt(self._db, proof, every_job=self.row.request.sample is None):
            self._fail_by_plan(f"the proof does not hold: {reason}")
        return bool(reason)

    def _fail_by_plan(self, reason: str) -> None:
        if (proof := self._audited()) and proof.is_checkable:
            before = faults.last(self._db)
            withdraw_audited(self._db, proof, f"its audit failed: {reason}")
            for fault in faults.since(self._db, before):
                self.row.warn(fault.text)
        self._stop_failed(reason)

    def _conclude(self, decision: Decision) -> None:
        row = self.row
        if self._fails_as_doubted():
            return
        if decision.line is not None:
            game = self.problem.replay(decision.line)
            self.best.adopt(game, credit := self.best.credit())
            row.bound = to_text(game.score)
            if not (row.request.prefix or row.request.position):
                records.offer(self._db, game, credit)
        if row.request.adopt and (proof := self._audited()):
            keep_proof(self._db, proof)
        row.share = 1.0
        self._stop_done("finished")

    def _check_limits(self) -> None:
        row, best, target = self.row, self.best.game, number_or_none(self.row.request.target)
        if target is not None and best and not self.problem.better(target, best.score):
            self._stop_done("target")
        elif row.meets_known_bound(best):
            row.share = row.share and 1.0
            self._stop_done("already known" if row.request.identity else "optimal")
        elif row.is_out_of_time or (row.request.open and row.seconds >= row.turn_began + row.request.open.turn):
            self._stop_done("time")
        elif row.jobs_failed >= MAX_SET_ASIDE or (row.jobs_open == row.jobs_failed and not self._has_news):
            self._stop_failed(row.reason or "its plan ran out of goals")

    def _stop_done(self, reason: str) -> None:
        self.save()
        stop_search(self._db, self.row, "done", reason)

    def _stop_failed(self, reason: str) -> None:
        self.save()
        stop_search(self._db, self.row, "failed", _one_line(reason))

    def save(self) -> None:
        if self._share_closed is not None and self.running and self.row.share != 1:
            self.row.share = min(0.9999, self._share_closed + self.goals.share_done + self.share_running)
        self.goals.save()
        searches.save(self._db, self.row)
        self.changed = False


def _one_line(text: str) -> str:
    return " ".join(text.split())
