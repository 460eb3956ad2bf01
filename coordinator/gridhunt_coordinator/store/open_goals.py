"""A search's open goals: their jobs, and what the finished ones add up to."""

import json
from collections.abc import Sequence

from gridhunt_coordinator.store import Db, charts, goals, jobs
from gridhunt_coordinator.store.goals import FinishedJob, GoalRow
from gridhunt_coordinator.store.jobs import RECHECKS, JobRow, Recheck
from gridhunt_coordinator.store.searches import SearchRow
from gridhunt_plans.protocol import Goal, Json, Part, as_json
from gridhunt_puzzles.digits import number_or_none, text_or_none
from gridhunt_puzzles.referee import Game
from gridhunt_worker.logs import log
from gridhunt_worker.messages import Final
from gridhunt_worker.names import identity_of

MAX_ATTEMPTS = 5


class OpenGoals(dict[int, GoalRow]):
    """By their numbers in the store. It keeps the search's counts of jobs, and its map, in step with them."""

    def __init__(self, db: Db, row: SearchRow) -> None:
        self._db, self._row, self._problem = db, row, row.request.problem
        super().__init__((goal.id, goal) for goal in goals.of(db, row.id) if not goal.closed)
        self.unsaved: set[int] = set()

    def open(self, wanted: Goal) -> GoalRow:
        """A stored goal that asked the same gives its results, unless the search is cold."""
        args = as_json(wanted.args)
        key = goals.reuse_key(self._problem, wanted.solver, args, wanted.exact) if wanted.reusable else None
        stored = key and not self._row.request.cold and goals.select(self._db, "WHERE reuse_key = ? AND closed", key)
        terms = {field: getattr(wanted, field) for field in ("solver", "exact", "independent_jobs", "claim")}
        goal = stored[0].model_copy() if stored else GoalRow(**terms, args=args, reuse_key=key)
        goal.name, goal.weight, goal.closed = wanted.id, wanted.weight, False
        self._add(goal)
        if stored:
            copies = "SELECT ?, scope, bound, nodes, data, worker, rechecked FROM results WHERE goal = ? ORDER BY rowid"
            self._db.execute(f"INSERT INTO results {copies}", (goal.id, stored[0].id))
        else:
            self.add_jobs(goal, 0, wanted.parts)
        return goal

    def repeat(self, closed: GoalRow, worker: str | None = None) -> GoalRow:
        """Opens a goal that rechecks a closed one: this worker's jobs, or else all that have had no recheck."""
        goal = GoalRow(name=f"redo/{closed.id}/{worker}", solver=closed.solver, args=closed.args, bound=closed.bound)
        goal.repeats = True
        self._add(goal)
        query = """INSERT INTO jobs (search, goal, depth, scope, share, label, recheck)
            SELECT ?1, ?2, 0, scope, 1, ?3, json_object('workers', json_array(coalesce(worker, '')), 'claim', ?4)
            FROM results WHERE goal = ?5 AND bound IS NOT NULL AND iif(?6 IS NULL, NOT rechecked, worker = ?6)"""
        values = (self._row.id, goal.id, RECHECKS, text_or_none(closed.bound), closed.id, worker)
        goal.unfinished = self._db.execute(query, values).rowcount
        charts.count_jobs(self._db, self._row.id, RECHECKS, opened=goal.unfinished)
        self._row.jobs_open += goal.unfinished
        return goal

    def run_again(self, goal: GoalRow, worker: str, scopes: list[Json]) -> None:
        """Puts jobs with these scopes in the place of a worker's results."""
        self._db.execute("DELETE FROM results WHERE goal = ? AND worker = ?", (goal.id, worker))
        goal.bound = None
        for (bound,) in self._db.execute("SELECT DISTINCT bound FROM results WHERE goal = ?", (goal.id,)):
            self.loosen(goal, number_or_none(bound))
        goal.disagreements.pop(worker, None)
        self.add_jobs(goal, 0, [Part(scope, 0, RECHECKS) for scope in scopes])

    def _add(self, goal: GoalRow) -> None:
        goals.insert(self._db, self._row.id, goal)
        self[goal.id] = goal
        self.unsaved.add(goal.id)

    def add_jobs(self, goal: GoalRow, depth: int, parts: Sequence[Part], recheck: Recheck | None = None) -> None:
        if parts:  # most jobs hand none back
            jobs.add(self._db, self._row.id, goal.id, depth, parts, recheck)
        goal.unfinished += len(parts)
        self._row.jobs_open += len(parts)
        self.unsaved.add(goal.id)

    def note_game(self, job: JobRow, game: Game) -> None:
        charts.note_game(self._db, self._row.id, job.label, game)
        if self._problem.better(game.score, (goal := self[job.goal]).best_score):
            goal.best, goal.best_score = list(game.order), game.score

    def finish(self, job: JobRow, report: Final) -> JobRow | None:
        """Replaces a job with what it handed back, and returns the part that its worker kept, if any."""
        goal, pruned = self[job.goal], report.bound is not None and not report.games and not report.rest
        self._db.execute("DELETE FROM jobs WHERE id = ?", (job.id,))
        charts.count_jobs(self._db, self._row.id, job.label, done=not pruned, pruned=pruned)
        handed_back = sum(part.share for part in report.rest)
        scale = job.share / max(1.0, handed_back)
        parts = [Part(part.scope, part.share * scale, part.label or job.label) for part in report.rest]
        self.add_jobs(goal, job.depth + 1, parts, job.recheck)
        goal.share_done += job.share - handed_back * scale
        goal.unfinished -= 1
        self._row.jobs_open -= 1
        self._row.jobs_done += 1
        first_of_newest = "ORDER BY id DESC LIMIT 1 OFFSET ?"
        return jobs.select(self._db, first_of_newest, len(parts) - 1)[0] if parts and report.successor else None

    def add_result(self, goal: GoalRow, report: Final) -> int | None:
        """Returns the number of the row that it leaves, if it needs one."""
        goal.nodes += report.nodes
        goal.seconds += report.seconds
        self.loosen(goal, report.bound)
        # Parts may start from their giver's work, so one that only gives is noted too.
        if report.data is not None or (goal.exact and (report.bound is not None or not goal.independent_jobs)):
            done = FinishedJob(report.settled, report.bound, report.nodes, report.data)
            return goals.add_result(self._db, goal, done, identity_of(report.worker))
        return None

    def fail(self, job: JobRow, error: str) -> None:
        job.attempts += 1
        set_aside = job.attempts >= MAX_ATTEMPTS
        query = "UPDATE jobs SET attempts = ?, error = ?, set_aside = ? WHERE id = ?"
        self._db.execute(query, (job.attempts, error, set_aside, job.id))
        self.unsaved.add(job.goal)
        if set_aside:
            self._row.jobs_failed += 1
            self._row.reason = self._row.reason or " ".join(f"a job failed {MAX_ATTEMPTS} times: {error}".split())
        log.warning("job failed", search=self._row.id, job=job.id, attempt=job.attempts, error=error)

    def loosen(self, goal: GoalRow, bound: int | None) -> None:
        """Makes the goal's bound hold for a job with this bound too."""
        if bound is not None and self._problem.better(bound, goal.bound):
            goal.bound = bound

    def close(self, goal: GoalRow) -> list[Json]:
        """Returns what its jobs said to the plan. A goal that nothing can need again is deleted."""
        query = "SELECT data FROM results WHERE goal = ? AND data IS NOT NULL ORDER BY rowid"
        data = [json.loads(said) for (said,) in self._db.execute(query, (goal.id,))]
        goal.closed = True
        if goal.exact or goal.reuse_key:
            self._save(self.pop(goal.id))
        else:
            self.drop(goal)
        return data

    def drop(self, goal: GoalRow) -> None:
        query = "SELECT label, count(*), sum(set_aside) FROM jobs WHERE goal = ? GROUP BY label"
        for label, count, set_aside in self._db.execute(query, (goal.id,)).fetchall():
            charts.count_jobs(self._db, self._row.id, label, pruned=count)
            self._row.jobs_open -= count
            self._row.jobs_failed -= set_aside
        self._db.execute("DELETE FROM goals WHERE id = ?", (self.pop(goal.id).id,))
        if not self._row.jobs_failed:
            self._row.reason = None

    @property
    def share_done(self) -> float:
        """Of the whole search."""
        return sum(goal.weight * goal.share_done for goal in self.values())

    def save(self) -> None:
        for number in self.unsaved & self.keys():
            self._save(self[number])
        self.unsaved.clear()

    def _save(self, goal: GoalRow) -> None:
        values = (goal.closed, goal.reuse_key, goal.tally, goal.id)
        self._db.execute("UPDATE goals SET closed = ?, reuse_key = ?, tally = ? WHERE id = ?", values)
