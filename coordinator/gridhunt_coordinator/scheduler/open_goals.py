"""A search's open goals: their jobs, and what the finished ones add up to."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from gridhunt_coordinator.store import Db, goals, jobs
from gridhunt_coordinator.store.goals import GoalRow, Tally
from gridhunt_coordinator.store.jobs import JobRow, Recheck
from gridhunt_coordinator.store.regions import RegionMap
from gridhunt_coordinator.store.searches import SearchRow
from gridhunt_plans.protocol import Goal, Part, as_json
from gridhunt_puzzles.digits import from_text, text_or_none, to_text
from gridhunt_puzzles.referee import Game
from gridhunt_worker.messages import Final


class OpenGoals(dict[int, GoalRow]):
    """By their numbers in the store. It keeps the search's counts of jobs, and its map, in step with them."""

    def __init__(self, db: Db, row: SearchRow) -> None:
        super().__init__((goal.id, goal) for goal in goals.unheard(db, row.id))
        self._db, self._row, self._problem = db, row, row.request.problem
        self._regions = RegionMap(db, row.id)
        self._unsaved: set[int] = set()

    def open(self, wanted: Goal) -> GoalRow:
        """A stored goal that asked the same gives its results, unless the search is cold."""
        db, args = self._db, as_json(wanted.args)
        key = goals.reuse_key(self._problem, wanted.solver, args, wanted.exact) if wanted.reusable else None
        stored = goals.reusable(db, key) if key and not self._row.request.cold else None
        tally = Tally(
            exact=wanted.exact,
            independent_jobs=wanted.independent_jobs,
            weight=wanted.weight,
            claim=text_or_none(wanted.claim),
            unfinished=0,
        )
        if stored:
            tally = stored.tally.model_copy(update={"weight": wanted.weight})
        goal = goals.add(db, self._row.id, wanted.id, key, wanted.solver, args, tally)
        self[goal.id] = goal
        if stored:
            goals.copy_results(db, stored, goal)
        else:
            self.add_jobs(goal, 0, wanted.parts)
        return goal

    def add_jobs(self, goal: GoalRow, depth: int, parts: Sequence[Part], recheck: Recheck | None = None) -> None:
        placed = (replace(part, label=self._regions.place(part.label)) for part in parts)
        jobs.add(self._db, self._row.id, goal.id, depth, placed, recheck)
        goal.tally.unfinished += len(parts)
        self._row.jobs_open += len(parts)
        self._unsaved.add(goal.id)

    def note_game(self, job: JobRow, game: Game) -> None:
        tally, region = self[job.goal].tally, self._regions.change(job.label)
        if tally.best_score is None or self._problem.better(game.score, from_text(tally.best_score)):
            tally.best, tally.best_score = list(game.order), to_text(game.score)
        if region.best is None or self._problem.better(game.score, from_text(region.best)):
            region.best = to_text(game.score)

    def finish(self, job: JobRow, report: Final) -> JobRow | None:
        """Replaces a job with what it handed back, and returns the part that its worker kept, if any.

        A recheck adds nothing to its goal's results.
        """
        goal = self[job.goal]
        tally = goal.tally
        jobs.delete(self._db, job)
        region = self._regions.change(job.label)
        region.open -= 1
        if report.bound is not None and not report.games and not report.rest:
            region.pruned += 1
        else:
            region.done += 1
        handed_back = sum(part.share for part in report.rest)
        scale = job.share / max(1.0, handed_back)
        parts = [Part(part.scope, part.share * scale, part.label or job.label) for part in report.rest]
        self.add_jobs(goal, job.depth + 1, parts, job.recheck)
        kept = jobs.first_of_newest(self._db, len(parts)) if parts and report.successor else None
        tally.share_done += job.share - handed_back * scale
        tally.unfinished -= 1
        self._row.jobs_open -= 1
        self._row.jobs_done += 1
        if job.recheck:
            return kept
        tally.nodes += report.nodes
        tally.seconds += report.seconds
        self.loosen(goal, report.bound)
        if report.data is not None or (tally.exact and report.bound is not None):
            goals.add_result(self._db, goal, report.settled, report.bound, report.nodes, report.data, report.worker)
        return kept

    def loosen(self, goal: GoalRow, *bounds: str | None) -> None:
        """Makes the goal's bound hold for jobs with these bounds too."""
        if given := {bound for bound in (goal.tally.bound, *bounds) if bound is not None}:
            goal.tally.bound = given.pop() if len(given) == 1 else to_text(self._problem.loosest(map(from_text, given)))

    def reweigh(self, weights: Mapping[str, float]) -> None:
        for goal in self.values():
            if goal.name in weights:
                goal.tally.weight = weights[goal.name]
                self._unsaved.add(goal.id)

    def close(self, goal: GoalRow) -> None:
        goals.close(self._db, self.pop(goal.id))

    def drop(self, goal: GoalRow) -> None:
        for label, count, set_aside in jobs.count_by_label(self._db, goal.id):
            region = self._regions.change(label)
            region.open -= count
            region.pruned += count
            self._row.jobs_open -= count
            self._row.jobs_failed -= set_aside
        goals.delete(self._db, self.pop(goal.id))
        if not self._row.jobs_failed:
            self._row.reason = None

    @property
    def share_done(self) -> float:
        """Of the whole search."""
        return sum(goal.tally.weight * goal.tally.share_done for goal in self.values())

    def save(self) -> None:
        for number in self._unsaved & self.keys():
            goals.save(self._db, self[number])
        self._unsaved.clear()
        self._regions.save()
