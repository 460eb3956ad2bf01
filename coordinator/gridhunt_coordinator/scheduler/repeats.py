"""Once a cluster's proof has ended, a search of its own repeats the jobs that have had no recheck."""

from collections.abc import Sequence

from gridhunt_coordinator.scheduler.open_goals import OpenGoals
from gridhunt_coordinator.scheduler.withdrawals import new_audit, withdraw_stored
from gridhunt_coordinator.store import Db, goals, repeats, searches
from gridhunt_coordinator.store.goals import GoalRow
from gridhunt_coordinator.store.searches import SearchRow
from gridhunt_puzzles.referee import Problem

PRIORITY = -5  # below a user's searches, and above one of the open boards, which never ends


def begin(db: Db, problem: Problem, evidence: Sequence[GoalRow], cluster_size: int) -> None:
    """For the proof that was just stored. A lone worker has nobody to repeat its jobs."""
    counts = [goals.count_settled(db, goal) for goal in evidence]
    total, rechecked = sum(count[0] for count in counts), sum(count[1] for count in counts)
    if not total:
        return
    row = new_audit(problem, priority=PRIORITY)
    row.repeats, row.share = True, rechecked / total
    repeats.add(db, problem, row.id, row.share)
    if cluster_size > 1 and rechecked < total:
        searches.add(db, row, None)
        open_goals = OpenGoals(db, row)
        for goal in evidence:
            open_goals.repeat(goal).weight = 1 / total  # each of its jobs has a share of 1
        row.pace_from = (0, row.share)
        open_goals.save()
        searches.save(db, row)


def note_share(db: Db, row: SearchRow, open_goals: OpenGoals) -> None:
    if row.share != 1:
        row.share = min(0.9999, row.pace_from[1] + open_goals.share_done)
    repeats.save(db, row.id, row.share or 0)


def has_its_proof(db: Db, row: SearchRow) -> bool:
    return repeats.is_for(db, row.id)


def refute(db: Db, row: SearchRow, reason: str) -> str:
    """Withdraws the proof, and returns why the search failed."""
    if has_its_proof(db, row):
        withdraw_stored(db, row.request.problem, f"when its jobs were repeated, {reason}")
    return f"the proof does not hold: {reason}"
