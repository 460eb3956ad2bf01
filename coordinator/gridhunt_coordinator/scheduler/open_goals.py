"""A search's open goals: their jobs, and what the finished ones add up to."""

from collections.abc import Mapping, Sequence

from gridhunt_coordinator.store import Db, goals, jobs, regions
from gridhunt_coordinator.store.goals import FinishedJob, GoalRow
from gridhunt_coordinator.store.jobs import JobRow, Recheck
from gridhunt_coordinator.store.searches import SearchRow
from gridhunt_plans.protocol import Goal, Part, as_json
from gridhunt_puzzles.referee import Game
from gridhunt_worker.logs import log
from gridhunt_worker.messages import Final
from gridhunt_worker.names import identity_of

MAX_ATTEMPTS = 5


class OpenGoals(dict[int, GoalRow]):
    """By their numbers in the store. It keeps the search's counts of jobs, and its map, in step with them."""

    def __init__(self, db: Db, row: SearchRow) -> None:
        self._db, self._row, self._problem = db, row, row.request.problem
        super().__init__((goal.id, goal) for goal in goals.unheard(db, row.id))
        self.unsaved: set[int] = set()

    def open(self, wanted: Goal) -> GoalRow:
        """A stored goal that asked the same gives its results, unless the search is cold."""
        args = as_json(wanted.args)
        key = goals.reuse_key(self._problem, wanted.solver, args, wanted.exact) if wanted.reusable else None
        stored = goals.reusable(self._db, key) if key and not self._row.request.cold else None
        terms = {field: getattr(wanted, field) for field in ("solver", "exact", "independent_jobs", "claim")}
        goal = stored.model_copy() if stored else GoalRow(**terms, args=args, reuse_key=key)
        goal.name, goal.weight, goal.closed = wanted.id, wanted.weight, False
        self._add(goal)
        if stored:
            goals.copy_results(self._db, stored, goal)
        else:
            self.add_jobs(goal, 0, wanted.parts)
        return goal

    def repeat(self, closed: GoalRow, worker: str | None = None) -> GoalRow:
        """Opens a goal that rechecks a closed one: this worker's jobs, or else all that have had no recheck."""
        goal = GoalRow(name=f"redo/{closed.id}/{worker}", solver=closed.solver, args=closed.args, bound=closed.bound)
        goal.repeats = True
        self._add(goal)
        goal.unfinished = jobs.add_repeats(self._db, self._row.id, goal.id, closed, worker)
        self._row.jobs_open += goal.unfinished
        return goal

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
        regions.note_game(self._db, self._row.id, job.label, game)
        if self._problem.better(game.score, (goal := self[job.goal]).best_score):
            goal.best, goal.best_score = list(game.order), game.score

    def finish(self, job: JobRow, report: Final) -> JobRow | None:
        """Replaces a job with what it handed back, and returns the part that its worker kept, if any."""
        goal, pruned = self[job.goal], report.bound is not None and not report.games and not report.rest
        jobs.delete(self._db, job)
        regions.count(self._db, self._row.id, job.label, done=not pruned, pruned=pruned)
        handed_back = sum(part.share for part in report.rest)
        scale = job.share / max(1.0, handed_back)
        parts = [Part(part.scope, part.share * scale, part.label or job.label) for part in report.rest]
        self.add_jobs(goal, job.depth + 1, parts, job.recheck)
        goal.share_done += job.share - handed_back * scale
        goal.unfinished -= 1
        self._row.jobs_open -= 1
        self._row.jobs_done += 1
        return jobs.first_of_newest(self._db, len(parts)) if parts and report.successor else None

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
        jobs.record_failure(self._db, job, error, set_aside=set_aside)
        self.unsaved.add(job.goal)
        if set_aside:
            self._row.jobs_failed += 1
            self._row.reason = self._row.reason or " ".join(f"a job failed {MAX_ATTEMPTS} times: {error}".split())
        log.warning("job failed", search=self._row.id, job=job.id, attempt=job.attempts, error=error)

    def loosen(self, goal: GoalRow, *bounds: int | None) -> None:
        """Makes the goal's bound hold for jobs with these bounds too."""
        if given := [bound for bound in (goal.bound, *bounds) if bound is not None]:
            goal.bound = self._problem.loosest(given)

    def reweigh(self, weights: Mapping[str, float]) -> None:
        for goal in self.values():
            if goal.name in weights:
                goal.weight = weights[goal.name]
                self.unsaved.add(goal.id)

    def close(self, goal: GoalRow) -> None:
        goals.close(self._db, self.pop(goal.id))

    def drop(self, goal: GoalRow) -> None:
        for label, count, set_aside in jobs.count_by_label(self._db, goal.id):
            regions.count(self._db, self._row.id, label, pruned=count)
            self._row.jobs_open -= count
            self._row.jobs_failed -= set_aside
        goals.delete(self._db, self.pop(goal.id))
        if not self._row.jobs_failed:
            self._row.reason = None

    @property
    def share_done(self) -> float:
        """Of the whole search."""
        return sum(goal.weight * goal.share_done for goal in self.values())

    def save(self) -> None:
        for number in self.unsaved & self.keys():
            goals.save(self._db, self[number])
        self.unsaved.clear()
