"""Whether the cluster is healthy, in a word, and what to do if it is not."""

from collections import Counter

from gridhunt_coordinator.schemas.views import Health, Live, Search, Worker
from gridhunt_puzzles.digits import counted

STALL_SECONDS = 30  # for which jobs may wait beside idle workers before that is a fault
_URGENCY = ("lost", "refused", "compiling", "busy", "idle")


def health(live: Live | None, searches: list[Search]) -> Health:
    if live is None:
        advice = "Nothing is handing out jobs. Start gridhunt serve, or read its log."
        return Health(level="bad", title="No scheduler", advice=advice, stalled=True)
    if live.trouble:
        advice = f"The coordinator is {live.trouble.rstrip('.')}. Searches carry on once this is mended."
        title = "Cut off from the workers" if "Redis" in live.trouble else "The store is locked"
        return Health(level="bad", title=title, advice=advice, stalled=True)
    if fault := stall(live):
        advice = f"{fault.capitalize()}. Those workers keep restarting their pools, and their logs may say why."
        return Health(level="bad", title="Stalled", advice=advice, stalled=True)
    states = Counter(worker.state for worker in live.workers)
    if len(live.workers) == states["lost"] + states["refused"]:
        how = "gridhunt worker --redis URL" if live.transport == "redis" else "gridhunt serve --workers N"
        return _warning("No workers", f"Searches wait until one joins. Start some with {how}.", stalled=True)
    if live.missing_plugins:
        advice = f"No worker has the plug-in for {', '.join(live.missing_plugins)}. Install it, and restart them."
        return _warning("A plug-in is missing", advice)
    if failed := sum(search.jobs.failed for search in searches if search.state == "running"):
        return _warning(f"{counted(failed, 'job')} set aside", "The search's page shows the error.")
    if states["refused"]:
        return _warning(f"{counted(states['refused'], 'worker')} refused", "The list of workers says why.")
    if states["lost"] and live.retries_queued:
        return _warning(f"{counted(states['lost'], 'worker')} lost", "Their jobs wait for the next free worker.")
    where = "on Redis" if live.transport == "redis" else "on this machine"
    return Health(level="good", title="Healthy", advice=f"Workers {where}.")


def stall(live: Live) -> str | None:
    stalled = live.stall_seconds >= STALL_SECONDS
    return f"jobs have waited beside idle workers for {live.stall_seconds:.0f} s" if stalled else None


def _warning(title: str, advice: str, *, stalled: bool = False) -> Health:
    return Health(level="warning", title=title, advice=advice, stalled=stalled)


def by_urgency(workers: list[Worker]) -> list[Worker]:
    return sorted(workers, key=lambda worker: (_URGENCY.index(worker.state), worker.name))
