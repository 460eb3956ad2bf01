"""/metrics, for Prometheus. Workers export nothing: the coordinator hears all that they do."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import get_args

from prometheus_client import Metric, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector

from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.results.words import log10
from gridhunt_coordinator.schemas.views import JOB_SECONDS_LIMITS, JobCounts, Live, Search, State, Worker
from gridhunt_coordinator.store.upkeep import free_bytes, store_bytes

MAX_PROBLEMS = 50  # that have series of their own

_COUNTERS = {
    "nodes": "Positions that solvers have visited.",
    "jobs_finished": "Jobs whose final report was accepted.",
    "jobs_failed": "Attempts that raised an error, were rejected or lost their worker.",
    "leases_expired": "Attempts given up for silence or for making no progress.",
    "reports_rejected": "Reports that held an illegal game or contradicted themselves.",
    "reports_stale": "Final reports that were late or repeated.",
    "messages_malformed": "Messages that the coordinator or a worker could not read.",
}
_STANDINGS = {
    "best_score": "The best score, rounded to a double.",
    "best_score_log10": "The logarithm of the best score, which may be past a double's range.",
    "bound": "The proved bound, rounded to a double.",
    "bound_log10": "The logarithm of the bound.",
    "gap_ratio": "The larger of the bound and the best score over the smaller, less 1.",
    "progress_ratio": "The share of the search that is done.",
}


@dataclass
class Metrics(Collector):
    client: LocalClient

    def collect(self) -> Iterator[Metric]:
        live, searches, home = self.client.live(), self.client.searches(limit=500), self.client.home
        faults = Counter[str](fault.kind for fault in self.client.faults())
        states, jobs = Counter[str](search.state for search in searches), Counter[str]()
        for search in searches:
            if search.state in ("running", "paused"):
                jobs.update(dict(search.jobs))
            elif search.state == "failed":
                jobs["failed"] += search.jobs.failed
        yield from ProcessCollector(registry=None).collect()
        yield _gauge("scheduler_up", "Whether a scheduler is running.", live is not None)
        yield _gauge("store_size_bytes", "The store and its write-ahead log.", store_bytes(home))
        yield _gauge("store_free_bytes", "The space left on the store's disk.", free_bytes(home))
        yield _gauge("bounds_withdrawn", "Bounds that were found false, over the store's life.", faults["bound"])
        yield _gauge("workers_faulty", "Workers that reported a false bound, over the store's life.", faults["worker"])
        yield _by_state("searches", "Searches in the store.", get_args(State), states)
        yield _by_state("jobs", "Jobs of unfinished searches. Failed ones are set aside.", JobCounts.model_fields, jobs)
        yield from _standings(searches)
        yield from _of_scheduler(live) if live else ()


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"gridhunt_{name}", meaning, value=value)


def _by_state(name: str, meaning: str, states: Iterable[str], counts: Counter[str]) -> Metric:
    family = GaugeMetricFamily(f"gridhunt_{name}", meaning, labels=["state"])
    for state in states:
        family.add_metric([state], counts[state])
    return family


def _standings(searches: list[Search]) -> Iterable[Metric]:
    """One series for each problem and kind of search, from the first such search, and none for a search's id."""
    names = ["puzzle", "board", "neighbours", "kind"]
    gauges = {name: GaugeMetricFamily(f"gridhunt_{name}", text, labels=names) for name, text in _STANDINGS.items()}
    shown: list[list[str]] = []
    for search in searches:
        labels = [getattr(search, name) or "" for name in names]
        if len(shown) < MAX_PROBLEMS and search.kind in ("search", "prove", "solve") and labels not in shown:
            shown.append(labels)
            figures = {"progress_ratio": search.share_done}
            if (result := search.result) and search.problem.rules.has_records:
                figures["gap_ratio"] = result.gap
                for name, text in (("best_score", result.score), ("bound", result.bound)):
                    figures[name] = float(text) if text else None  # infinite past a double's range
                    figures[f"{name}_log10"] = log10(text) if text and float(text) > 0 else None
            for name, value in figures.items():
                if value is not None:
                    gauges[name].add_metric(labels, value)
    return gauges.values()


def _of_scheduler(live: Live) -> Iterator[Metric]:
    states, counters = Counter[str](worker.state for worker in live.workers), live.counters
    yield _by_state("workers", "Worker processes.", get_args(Worker.model_fields["state"].annotation), states)
    working = states["idle"] + states["busy"] + states["compiling"]
    yield _gauge("workers_live", "Worker processes that take jobs.", working)
    yield _gauge("queue_depth", "Jobs sent and not yet started.", live.queue_depth)
    yield _gauge("stall_seconds", "For how long jobs have waited beside idle workers.", live.stall_seconds)
    yield _gauge("plugins_missing", "Plug-ins that a search needs and no worker has.", len(live.missing_plugins))
    yield _gauge("transport_up", "Whether workers can be reached.", live.trouble is None)
    for name, meaning in _COUNTERS.items():
        yield CounterMetricFamily(f"gridhunt_{name}", meaning, value=getattr(counters, name))
    limits = [*(str(float(limit)) for limit in JOB_SECONDS_LIMITS), "+Inf"]
    buckets = list(zip(limits, accumulate(counters.job_seconds_buckets), strict=True))
    meaning = "Finished jobs' time in their solvers."
    yield HistogramMetricFamily("gridhunt_job_duration_seconds", meaning, buckets, counters.job_seconds)
