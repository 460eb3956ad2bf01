"""What the scheduler makes of each report."""

from bisect import bisect_left

from gridhunt_coordinator.scheduler.leases import Lease, Leases
from gridhunt_coordinator.scheduler.withdrawals import condemn_worker
from gridhunt_coordinator.scheduler.workers import WorkerState
from gridhunt_coordinator.schemas.views import JOB_SECONDS_LIMITS
from gridhunt_coordinator.store import Db
from gridhunt_coordinator.transports import Arrival, Death, Evict
from gridhunt_puzzles.errors import IllegalGame, PluginError
from gridhunt_puzzles.referee import Game
from gridhunt_worker.logs import log
from gridhunt_worker.messages import PROTOCOL, Beat, Final, Stop, Work
from gridhunt_worker.names import identity_of


def _referee(lease: Lease, report: Work) -> list[Game] | str:
    """Replays a report's games and keeps the good ones. If it is void, returns why, having kept none."""
    search, job, goal = lease.search, lease.job, lease.search.goals[lease.job.goal]
    try:
        games = [search.problem.replay(order) for order in report.games]
    except IllegalGame as error:
        return f"its game is illegal: {error}"
    if any(game.order[: len(search.opening)] != search.opening for game in games):
        return "its game does not begin with the search's prefix"
    if (goal.exact or job.recheck) and isinstance(report, Final) and report.bound is None and not report.rest:
        return "it neither settles its job nor hands it back"
    for game in games if search.problem.rules.has_records else ():
        search.goals.note_game(job, game)
        seed = goal.args.get("seed") if isinstance(goal.args, dict) else None
        search.best.consider(game, job.id, seed if isinstance(seed, int) else None)
    return games


class ReportHandler:
    def __init__(self, db: Db, leases: Leases) -> None:
        self._db, self._leases, self._workers, self._counters = db, leases, leases.workers, leases.workers.counters

    def hear(self, report: Arrival) -> None:
        match report:
            case Beat() | Final():
                self._work(report, self._workers.hear(report.worker))
            case Death():
                self._leases.lose_worker(report.worker, report.cause)
            case None:
                self._counters.messages_malformed += 1
            case _:
                reason = f"it speaks protocol {report.protocol}, not {PROTOCOL}: install the coordinator's version"
                self._workers.refuse(self._workers.hear(report.worker), f"{reason} of gridhunt")

    def _work(self, report: Beat | Final, member: WorkerState) -> None:
        held = self._leases.held.get(report.token or "")
        lease = held if held and held.job.worker in (None, report.worker) else None
        if isinstance(report, Beat) and report.leaving and not member.leaving:
            member.leaving = True
            log.info("worker left", worker=member.name)
        if identity_of(report.worker) in self._workers.faulty:
            self._refuse_faulty(lease, member)
        elif isinstance(report, Beat):
            self._beat(lease, report, member)
        elif lease:
            self._final(lease, report, member)
        else:
            self._counters.reports_stale += not report.untouched
        if isinstance(report, Final) and report.successor and report.successor not in self._leases.held:
            self._workers.outbox.append(Stop(token=report.successor))

    def _refuse_faulty(self, lease: Lease | None, member: WorkerState) -> None:
        if lease:
            self._leases.release(lease)
        advice = "Once it is mended, start it with a new GRIDHUNT_WORKER_NAME"
        self._workers.refuse(member, f"it is faulty: {self._workers.faulty[identity_of(member.name)]:.800}. {advice}")

    def _beat(self, lease: Lease | None, beat: Beat, member: WorkerState) -> None:
        self._counters.messages_malformed += beat.dropped
        member.plugins = beat.plugins
        if beat.token is None:
            return self._workers.rest(member)
        member.work(lease.search.row.id if lease else None, compiling=beat.compiling)
        if lease is None or lease.stopping:
            self._workers.outbox.append(Stop(token=beat.token))
        if lease is None:
            return None
        if not lease.started:
            self._leases.start(lease, beat.worker)
        if beat.steps > lease.steps or beat.compiling != lease.compiling:
            lease.progressed = member.seen
        lease.heard, lease.steps, lease.compiling = member.seen, max(lease.steps, beat.steps), beat.compiling
        lease.progress = beat.progress
        self._accept(lease, beat, member)
        if beat.to_beat != lease.search.announced and not (lease.stopping or lease.job.recheck):
            lease.search.announced = None

    def _final(self, lease: Lease, report: Final, member: WorkerState) -> None:
        search = lease.search
        self._workers.rest(member)
        member.passed_over_since = member.seen  # not even one that leaves a recheck to others has stalled
        if report.blame == "worker":
            reason = f"on {search.problem} it got a known answer wrong: {report.error}"
            condemn_worker(self._db, self._workers, identity_of(report.worker), reason)
            self._refuse_faulty(lease, member)
            if self._workers.alike:  # they would all get the same answer wrong
                self._workers.outbox.append(Evict(report.worker))
                search.fail(f"this machine or its gridhunt is faulty: {reason}")
        elif report.blame == "rules":
            self._leases.release(lease, ended=True)
            search.fail(str(report.error))
        elif report.error is not None:
            self._fail(lease, member, report.error, ended=True)
        elif report.untouched:
            self._leases.release(lease, ended=True)
        elif (games := self._accept(lease, report, member)) is not None:
            # A worker that split its job goes on with the part that it kept, unless it was meant to stop.
            successor = None if lease.stopping or report.successor in self._leases.held else report.successor
            del self._leases.held[lease.token]
            if (kept := search.finish(lease.job, report, games)) and successor:
                self._leases.hold(search, kept, successor, report.worker)
                member.work(search.row.id)
            member.jobs_done, member.refused_for, member.failed = member.jobs_done + 1, 0, set()
            self._counters.jobs_finished += 1
            self._counters.job_seconds += report.seconds
            self._counters.job_seconds_buckets[bisect_left(JOB_SECONDS_LIMITS, report.seconds)] += 1

    def _accept(self, lease: Lease, report: Work, member: WorkerState) -> list[Game] | None:
        """Counts a report's work and has it refereed. A bad one voids the whole attempt."""
        lease.search.heard_at = self._workers.now
        if report.warning:
            lease.search.row.warn(report.warning)
        nodes, seconds = max(0, report.nodes - lease.nodes), max(0.0, report.seconds - lease.seconds)
        lease.nodes, lease.seconds = lease.nodes + nodes, lease.seconds + seconds
        if not lease.inherited:
            lease.search.row.nodes += nodes
            lease.search.row.worker_seconds += seconds
            member.nodes += nodes
            self._counters.nodes += nodes
        lease.inherited &= not (nodes or seconds)
        try:
            if isinstance(verdict := _referee(lease, report), list):
                return verdict
            self._counters.reports_rejected += 1
            self._fail(lease, member, f"a report from {report.worker} was rejected: {verdict}", ended=False)
        except PluginError as error:
            self._leases.release(lease)
            lease.search.fail(str(error))
        return None

    def _fail(self, lease: Lease, member: WorkerState, error: str, *, ended: bool) -> None:
        self._counters.jobs_failed += 1
        self._leases.release(lease, ended=ended)
        if self._workers.is_to_blame(member, lease.job.id):
            self._workers.refuse(member, f"jobs fail on it, so it is resting: {error[:800]}")
        else:
            lease.search.goals.fail(lease.job, error)
