"""Consults a search's plan, and carries out what it decides."""

from contextlib import suppress

from gridhunt_coordinator.results.known_games import related_records
from gridhunt_coordinator.scheduler.best_game import BestGame
from gridhunt_coordinator.scheduler.endings import keep_proof
from gridhunt_coordinator.scheduler.withdrawals import doubt, withdraw_audited
from gridhunt_coordinator.schemas.views import State
from gridhunt_coordinator.store import Db, records, searches
from gridhunt_coordinator.store.goals import GoalRow
from gridhunt_coordinator.store.open_goals import OpenGoals
from gridhunt_plans.manifest import Manifest
from gridhunt_plans.planner import plan_for
from gridhunt_plans.protocol import Closed, Decision, Plan, Situation, as_json
from gridhunt_puzzles.errors import IllegalGame

_MAX_FUTILE_GOALS = 1000  # that need no job, or ask again what was asked. A proof reuses a few for each cell

Ending = tuple[State, str]  # with the reason


class Decisions:
    def __init__(self, db: Db, row: searches.SearchRow, open_goals: OpenGoals, best: BestGame) -> None:
        self._db, self._row, self._goals, self._best = db, row, open_goals, best
        self._problem = row.request.problem
        self._memo = searches.load_plan(db, row.id)[0]
        self._plan: Plan | None = None
        self._audited: Manifest | None = None
        self._asked: set[int | None] = set()
        self._futile_goals = 0
        self.share_closed: float | None = None  # of the whole search

    def take_next(self, slots: int) -> Ending | None:
        """Tells the plan of the goals that have finished."""
        db, row = self._db, self._row
        if self._plan is None:
            manifest = searches.audited_manifest(db, row.id)
            self._plan = plan_for(row.request.model_copy(update={"manifest": manifest}))
            self._audited = None if manifest is None else Manifest.model_validate(manifest)
            if doubted := self._doubted():
                return doubted
        finished = [goal for goal in self._goals.values() if not goal.unfinished]
        closed = {goal.name: self._close(goal) for goal in finished}
        still_open = {goal.name: goal for goal in self._goals.values()}
        related = related_records(db, self._problem) if row.request.is_warm else ()
        situation = Situation(self._best.game, frozenset(still_open), slots, related)
        decision = self._plan.decide(self._memo, closed, situation)
        self._memo = as_json(decision.memo)  # as a restart would see it
        searches.save_plan(db, row.id, self._memo, decision.evidence)
        self.share_closed, row.details = decision.share, dict(decision.details)
        if row.request.policy.stores_proof:
            row.details["proof_version"] = row.proof_version
            if row.bound != decision.bound:
                row.bound = decision.bound
                self._best.note_change()
        for name in still_open.keys() & set(decision.drop):
            self._goals.drop(still_open[name])
        if row.restart_because:
            return None
        if decision.failure:
            return self._failure(decision.failure)
        return self._conclude(decision) if decision.done else self._open(decision)

    def _close(self, goal: GoalRow) -> Closed:
        best = None
        if goal.best is not None:
            with suppress(IllegalGame):  # a reused goal's game may be another puzzle's
                self._best.consider(best := self._problem.replay(goal.best))
        return Closed(best, goal.bound, goal.nodes, goal.seconds, self._goals.close(goal))

    def _open(self, decision: Decision) -> Ending | None:
        for wanted in decision.goals:
            goal = self._goals.open(wanted)
            question = hash((goal.solver, repr(goal.args))) if goal.exact else None
            self._futile_goals += not goal.unfinished or (goal.exact and question in self._asked)
            self._asked.add(question)
        if self._futile_goals > _MAX_FUTILE_GOALS:
            self._row.restart_because = f"its plan opened {_MAX_FUTILE_GOALS:,} goals that led nowhere"
        for goal in self._goals.values():
            if goal.name in decision.weights:
                goal.weight = decision.weights[goal.name]
                self._goals.unsaved.add(goal.id)
        # Once one goal is most of the work, its own pace gives the time left, however the others were misjudged.
        if any(weight >= 0.5 for weight in (*decision.weights.values(), *(goal.weight for goal in decision.goals))):
            self._row.pace_from = (self._row.seconds, (decision.share or 0) + self._goals.share_done)
        return None

    def _conclude(self, decision: Decision) -> Ending:
        row = self._row
        if doubted := self._doubted():
            return doubted
        if decision.line is not None:
            game = self._problem.replay(decision.line)
            self._best.adopt(game, credit := self._best.credit())
            row.bound = game.score
            if row.request.kind == "solve" and not (row.request.prefix or row.request.position):
                records.offer(self._db, game, credit)
        if row.request.kind == "audit" and row.request.adopt and self._audited:
            keep_proof(self._db, self._audited)
        row.share = 1.0
        return "done", "finished"

    def _doubted(self) -> Ending | None:
        proof, request = self._audited, self._row.request
        reason = proof and doubt(self._db, proof, every_job=request.kind == "audit" and request.sample is None)
        return self._failure(f"the proof does not hold: {reason}") if reason else None

    def _failure(self, reason: str) -> Ending:
        if (proof := self._audited) and proof.is_checkable:
            for fault in withdraw_audited(self._db, proof, f"its audit failed: {reason}"):
                self._row.warn(fault.text)
        return "failed", reason
