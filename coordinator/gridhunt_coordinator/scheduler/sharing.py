"""Sharing the workers among searches. The highest priority goes first, and equal priorities get equal shares."""

from collections import Counter
from collections.abc import Iterable
from itertools import groupby

from gridhunt_coordinator.scheduler.campaign import Campaign
from gridhunt_coordinator.scheduler.leases import Leases
from gridhunt_coordinator.store import jobs
from gridhunt_coordinator.store.connection import Db


def dispatch(db: Db, leases: Leases, campaigns: Iterable[Campaign], slots: int, now: float) -> None:
    """Keeps the queue shallow: a job for each worker, and a few spare so that none waits for the scheduler."""
    room = slots + 1 + slots // 4 - len(leases.held)
    if room <= 0:
        return
    held = Counter(lease.campaign for lease in leases.held.values())
    for equals in _by_priority(campaigns):
        ready = {campaign: jobs.waiting(db, campaign.ledger.id, room)[::-1] for campaign in equals}
        while room and (able := [campaign for campaign in equals if ready[campaign]]):
            campaign = min(able, key=lambda each: (held[each], each.served_at))
            leases.grant(campaign, ready[campaign].pop(), now)
            campaign.served_at = now
            held[campaign] += 1
            room -= 1


def make_way(leases: Leases, campaigns: Iterable[Campaign], now: float) -> None:
    """While jobs wait, those of a lower priority leave the queue, and enough running ones hand their work back."""
    ranks = _by_priority(campaigns)
    if len(ranks) < 2:
        return
    coming_free = len(leases.roster.idle(now)) + sum(lease.stopping for lease in leases.held.values())
    waiting = 0
    for equals in ranks:
        own = [lease for lease in leases.held.values() if lease.campaign in equals]
        for lease in reversed(own):  # the newest has the least to lose
            if waiting > coming_free and not lease.stopping:
                coming_free += lease.started
                leases.stop(lease)
        unfinished = sum(campaign.ledger.jobs_open - campaign.ledger.jobs_failed for campaign in equals)
        waiting += unfinished - sum(lease.started for lease in own)


def _by_priority(campaigns: Iterable[Campaign]) -> list[list[Campaign]]:
    def rank(campaign: Campaign) -> int:
        return -campaign.ledger.request.priority

    running = sorted((campaign for campaign in campaigns if campaign.running), key=rank)
    return [list(equals) for _, equals in groupby(running, key=rank)]
