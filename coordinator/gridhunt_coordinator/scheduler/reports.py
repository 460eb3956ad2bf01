"""What the scheduler makes of each report."""

from bisect import bisect_left

from gridhunt_coordinator.scheduler.leases import Lease, Leases
from gridhunt_coordinator.scheduler.search import ActiveSearch
from gridhunt_coordinator.scheduler.withdrawals import condemn_worker
from gridhunt_coordinator.scheduler.workers import WorkerState
from gridhunt_coordinator.schemas.views import JOB_SECONDS_LIMITS
from gridhunt_coordinator.store import Db
from gridhunt_coordinator.store.jobs import JobRow
from gridhunt_coordinator.transports.base import Arrival, Death
from gridhunt_puzzles.errors import IllegalGame, PluginError
from gridhunt_puzzles.referee import Game
from gridhunt_worker.messages import Beat, Final, Stop, Work
from gridhunt_worker.names import identity_of

_ONCE_MENDED = "Once it is mended, start it with a new GRIDHUNT_WORKER_NAME"


class _VoidReport(Exception):
    """Why nothing in a report can be believed."""


def _referee(search: ActiveSearch, job: JobRow, report: Work) -> list[Game]:
    """Replays a report's games and keeps the good ones. Raises _VoidReport, having kept none."""
    goal = search.goals[job.goal]
    try:
        games = [search.problem.replay(order) for order in report.games]
    except IllegalGame as error:
        raise _VoidReport(f"its game is illegal: {error}") from None
    if any(game.order[: len(search.opening)] != search.opening for game in games):
        raise _VoidReport("its game does not begin with the search's prefix")
    if (goal.exact or job.recheck) and isinstance(report, Final) and report.bound is None and not report.rest:
        raise _VoidReport("it neither settles its job nor hands it back")
    for game in games if search.problem.rules.has_records else ():
        search.goals.note_game(job, game)
        seed = goal.args.get("seed") if isinstance(goal.args, dict) else None
        search.best.consider(game, job.id, seed if isinstance(seed, int) else None)
    return games


class ReportHandler:
    """One turn's reports."""

    def __init__(self, db: Db, leases: Leases, now: float, *, workers_alike: bool) -> None:
        """Workers that are alike, being on one machine, are never blamed for a job's failure."""
        self._leases, self._workers, self._counters = leases, leases.workers, leases.counters
        self._db, self._now, self._workers_alike = db, now, workers_alike
        self.out_of_date: set[ActiveSearch] = set()  # one of its workers does not know its best score

    def hear(self, report: Arrival) -> None:
        match report:
            case Work() if identity_of(report.worker) in self._workers.faulty:
                self._refuse_faulty(report)
            case Beat():
                self._beat(report)
            case Final():
                self._final(report)
            case Death():
                self._leases.lose_worker(report.worker, report.cause, self._now)
            case None:
                self._counters.messages_malformed += 1
            case _:
                if refusal := self._workers.hear_other_protocol(report.worker, report.protocol, self._now):
                    self._leases.outbox.append(refusal)
        if isinstance(report, Final) and report.successor and report.successor not in self._leases.held:
            self._leases.outbox.append(Stop(token=report.successor))

    def _refuse_faulty(self, report: Work) -> None:
        member = self._workers.hear(report.worker, self._now)
        if isinstance(report, Beat) and report.leaving:
            self._workers.leave(member)
        if lease := self._lease_of(report):
            self._leases.release(lease)
        if self._now >= member.refused_until:
            reason = f"it is faulty: {self._workers.faulty[identity_of(report.worker)]:.800}. {_ONCE_MENDED}"
            self._leases.outbox.append(member.refuse(reason, self._now))

    def _beat(self, beat: Beat) -> None:
        member = self._workers.hear(beat.worker, self._now)
        self._counters.messages_malformed += beat.dropped
        member.plugins = beat.plugins
        if beat.leaving:
            self._workers.leave(member)
        if beat.token is None:
            member.rest(self._now)
        elif lease := self._lease_of(beat):
            self._progress(lease, beat, member)
        else:
            member.work(None, compiling=beat.compiling)
            self._leases.outbox.append(Stop(token=beat.token))

    def _progress(self, lease: Lease, beat: Beat, member: WorkerState) -> None:
        member.work(lease.search.row.id, compiling=beat.compiling)
        if not lease.started:
            self._leases.start(lease, beat.worker, self._now)
        if beat.steps > lease.steps or beat.compiling != lease.compiling:
            lease.progressed = self._now
        lease.heard, lease.steps, lease.compiling = self._now, max(lease.steps, beat.steps), beat.compiling
        lease.progress = beat.progress
        if self._accept(lease, beat, member) is None:
            return
        if lease.stopping:
            self._leases.outbox.append(Stop(token=lease.token))
        elif lease.search.best.to_beat != beat.to_beat and not lease.job.recheck:
            self.out_of_date.add(lease.search)

    def _final(self, report: Final) -> None:
        member = self._workers.members.get(report.worker) or WorkerState(report.worker, self._now)
        if (lease := self._lease_of(report)) is None:
            self._counters.reports_stale += not report.untouched
            return
        member.hear(self._now)
        member.rest(self._now)
        if report.blame == "worker":
            self._condemn(lease.search, report)
        elif report.blame == "rules":
            self._leases.release(lease, ended=True)
            lease.search.fail(str(report.error))
        elif report.error is not None:
            self._fail(lease, member, report.error, ended=True)
        elif report.untouched:
            self._leases.decline(lease, member, self._now)
        elif (games := self._accept(lease, report, member)) is not None:
            del self._leases.held[lease.token]
            kept = lease.search.finish(lease.job, report, games)
            if kept and self._leases.extend(lease, kept, report, self._now):
                member.work(lease.search.row.id, compiling=False)
            member.succeed()
            self._counters.jobs_finished += 1
            self._counters.job_seconds += report.seconds
            self._counters.job_seconds_buckets[bisect_left(JOB_SECONDS_LIMITS, report.seconds)] += 1

    def _condemn(self, search: ActiveSearch, report: Final) -> None:
        """Workers that are alike would all get the same answer wrong, so then the search cannot go on."""
        reason = f"on {search.problem} it got a known answer wrong: {report.error}"
        condemn_worker(self._db, self._workers, identity_of(report.worker), reason)
        self._refuse_faulty(report)
        if self._workers_alike:
            self._leases.evicted.append(report.worker)
            search.fail(f"this machine or its gridhunt is faulty: {reason}")

    def _lease_of(self, report: Work) -> Lease | None:
        lease = self._leases.held.get(report.token or "")
        return lease if lease and lease.job.worker in (None, report.worker) else None

    def _accept(self, lease: Lease, report: Work, member: WorkerState) -> list[Game] | None:
        """Counts a report's work and has it refereed. A bad one voids the whole attempt."""
        lease.search.heard_at = self._now
        if report.warning:
            lease.search.row.warn(report.warning)
        if report.nodes > lease.nodes or report.seconds > lease.seconds:
            self._count(lease, report, member)
        try:
            return _referee(lease.search, lease.job, report)
        except _VoidReport as flaw:
            self._counters.reports_rejected += 1
            self._fail(lease, member, f"a report from {report.worker} was rejected: {flaw}", ended=False)
        except PluginError as error:
            self._leases.release(lease)
            lease.search.fail(str(error))
        return None

    def _count(self, lease: Lease, report: Work, member: WorkerState) -> None:
        nodes, seconds = max(0, report.nodes - lease.nodes), max(0.0, report.seconds - lease.seconds)
        lease.nodes += nodes
        lease.seconds += seconds
        if not lease.inherited:
            lease.search.row.nodes += nodes
            lease.search.row.worker_seconds += seconds
            member.nodes += nodes
            self._counters.nodes += nodes
        lease.inherited = False

    def _fail(self, lease: Lease, member: WorkerState, error: str, *, ended: bool) -> None:
        self._counters.jobs_failed += 1
        self._leases.release(lease, ended=ended)
        if not self._workers_alike and (refusal := self._workers.blame(member, lease.job.id, error, self._now)):
            self._leases.outbox.append(refusal)
        else:
            self._leases.fail(lease, error)
