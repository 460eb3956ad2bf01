"""Sharing the workers among searches. The highest priority goes first, and equal priorities get equal shares.

The built-in puzzles share one queue, and each plug-in has its own, which only the workers that have it read.
"""

import heapq
import math
from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from operator import attrgetter

from gridhunt_coordinator.scheduler.leases import Lease, Leases
from gridhunt_coordinator.scheduler.search import ActiveSearch
from gridhunt_coordinator.store import Db, jobs
from gridhunt_worker.messages import Split

_SPLIT_SECONDS = 0.1  # for an attempt to answer, before others are asked
_PRIORITY = attrgetter("row.request.priority")
_Rank = list[ActiveSearch]  # searches of equal priority


class _Queue:
    """One queue, as its workers stand in this turn."""

    def __init__(self, plugin: str | None, leases: Leases) -> None:
        self.plugin, self._workers = plugin, leases.workers
        able = [worker.plugins for worker in leases.workers.able(plugin)]
        self._read_by_all = {None, *frozenset.intersection(*set(able))} if able else set()
        self.spare = 1 + len(able) // 4
        self.room = len(able) + self.spare - sum(map(self.is_delayed_by, leases.held.values())) if able else 0

    def is_delayed_by(self, lease: Lease) -> bool:
        """Whether the attempt has one of this queue's workers, or waits in a queue that they all read."""
        if lease.job.worker is None:
            return lease.search.plugin in self._read_by_all
        member = self._workers.members.get(lease.job.worker)
        return member.has(self.plugin) if member else self.plugin is None


def dispatch(db: Db, leases: Leases, active: Iterable[ActiveSearch]) -> None:
    """Keeps each queue shallow: a job for each worker, and a few spare so that none waits for the scheduler."""
    ranks, queues = _contenders(active, leases)
    if not any(queue.room > 0 for queue in queues.values()):
        return
    held = Counter(lease.search for lease in leases.held.values())
    for equals in ranks:
        waiting = {search: jobs.waiting(db, search.row.id, max(0, queues[search.plugin].room)) for search in equals}
        ready = {search: list(filter(search.rechecks.can_run, waiting[search][::-1])) for search in equals}
        while able := [search for search in equals if ready[search] and queues[search.plugin].room > 0]:
            search = min(able, key=lambda each: (held[each], each.served_at))
            lease = leases.grant(search, ready[search].pop())
            search.served_at = leases.workers.now
            held[search] += 1
            for queue in queues.values():
                queue.room -= queue.is_delayed_by(lease)
    for plugin, queue in queues.items():
        if (idle := queue.room - queue.spare) > 0:
            _ask_for_work(leases, plugin, idle)


def _ask_for_work(leases: Leases, plugin: str | None, idle: int) -> None:
    """No job waits, so those with the most work left are asked to split. One that does not makes way for the next."""
    now, own = leases.workers.now, (lease for lease in leases.held.values() if lease.search.plugin == plugin)
    running = [lease for lease in own if lease.started and not (lease.stopping or lease.job.recheck)]
    wanted = idle - sum(lease.parts_asked for lease in running if now - lease.asked < _SPLIT_SECONDS)
    unasked = (lease for lease in running if now - lease.asked >= _SPLIT_SECONDS)
    if chosen := heapq.nsmallest(wanted, unasked, key=lambda it: (it.asked, it.weight * (it.progress - 1), it.sent)):
        each = min(math.ceil(wanted / len(chosen)), 256)  # parts from one split
        for lease in chosen:
            lease.asked, lease.parts_asked = now, each
        leases.workers.outbox.append(Split(tokens=[it.token for it in chosen], parts=each + 2))  # one kept, one spare


def preempt(leases: Leases, active: Iterable[ActiveSearch]) -> None:
    """While jobs wait, those of a lower priority leave the queue, and enough running ones hand their work back."""
    ranks, queues = _contenders(active, leases)
    for plugin, queue in queues.items() if len(ranks) > 1 else ():
        delaying = list(filter(queue.is_delayed_by, leases.held.values()))
        coming_free = len(leases.workers.idle(plugin)) + sum(lease.stopping for lease in delaying)
        waiting = 0
        for equals in ranks:
            for lease in reversed(delaying):  # the newest has the least to lose
                if waiting > coming_free and lease.search in equals and not lease.stopping:
                    coming_free += lease.started
                    leases.stop(lease)
            own = [search for search in equals if search.plugin == plugin]
            unfinished = sum(search.row.jobs_open - search.row.jobs_failed for search in own)
            waiting += unfinished - sum(lease.started for lease in delaying if lease.search in own)


def _contenders(active: Iterable[ActiveSearch], leases: Leases) -> tuple[list[_Rank], dict[str | None, _Queue]]:
    """The searches that want workers, grouped by priority with the highest first, and their queues."""
    wanting = sorted((search for search in active if search.wants_workers), key=_PRIORITY, reverse=True)
    queues = {plugin: _Queue(plugin, leases) for plugin in {search.plugin for search in wanting}}
    return [list(equals) for _, equals in groupby(wanting, key=_PRIORITY)], queues
