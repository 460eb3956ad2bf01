"""How quickly the dashboard answers beside a million jobs, and how much its readers slow the search."""

import statistics
import sys
import tempfile
import time
import urllib.request
from itertools import islice, permutations
from pathlib import Path

from benchmarks.harness import verdict
from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.schemas.views import Credit
from gridhunt_coordinator.store import goals, jobs, searches
from gridhunt_coordinator.store.charts import MAX_MOMENTS, MAX_REGIONS, add_moment
from gridhunt_coordinator.store.connection import writing
from gridhunt_coordinator.store.goals import GoalRow
from gridhunt_coordinator.store.home import Home
from gridhunt_plans.protocol import Part, SearchArgs, as_json
from gridhunt_plans.request import request_of
from gridhunt_puzzles.referee import Problem
from tests.processes import Machine, wait_until

JOBS, ROUNDS, PHASE_SECONDS = 1_000_000, 4, 3
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def fill(client: LocalClient, count: int) -> str:
    """Launches a search with this many real jobs waiting, the largest map and the longest timeline."""
    largest = Problem.parse("sums", "32x32")
    client.submit(largest.replay(range(largest.board.size)), Credit())
    search = client.launch(request_of(puzzle="sums", board="12x12", seed=1))
    board = search.problem.board
    labels = [board.moves_text(opening) for opening in islice(permutations(range(board.size), 3), MAX_REGIONS)]
    args = as_json(SearchArgs(seed=1, effort=0.2))
    with writing(client.home) as db:
        goals.insert(db, search.id, goal := GoalRow(name="backlog", solver="sums.anneal", args=args, unfinished=count))
        jobs.add(db, search.id, goal.id, 0, [Part(label=labels[n % MAX_REGIONS]) for n in range(count)])
        for number in range(MAX_MOMENTS - 50):
            add_moment(db, search.id, 0, 10**30 + number, None)
        row = searches.get(db, search.id)
        row.jobs_open = count
        searches.save(db, row)
        db.commit()
    return search.id


def milliseconds(url: str) -> float:
    start = time.perf_counter()
    with DIRECT.open(url) as answer:
        answer.read()
    return 1000 * (time.perf_counter() - start)


def pace(client: LocalClient, search: str, open_pages: list[str]) -> float:
    """Nodes a second, while each page is fetched once a second, as an open tab would."""

    def nodes() -> int:
        result = client.search(search).result
        return result.nodes if result else 0

    before, start = nodes(), time.monotonic()
    for second in range(1, PHASE_SECONDS + 1):
        for url in open_pages:
            milliseconds(url)
        time.sleep(max(0, start + second - time.monotonic()))
    return (nodes() - before) / (time.monotonic() - start)


def measure(client: LocalClient, url: str, search: str) -> bool:
    wait_until(lambda: client.search(search).jobs.done >= 4)
    watched = ["/", f"/searches/{search}", "/records/sums/12x12"]
    others = ["/searches", "/records/sums/32x32", "/api/v1/records", f"/api/v1/searches/{search}/detail"]
    met = []
    for page in (*watched, *others):
        first, *later = (milliseconds(url + page) for _ in range(11))
        print(f"       {page}: first visit {first:.0f} ms, then a median of {statistics.median(later):.0f} ms")
        met.append(verdict(f"{page}, 90th percentile in ms", sorted(later)[-2], at_most=200))
    tabs = [url + page for page in watched]
    alone, read = zip(*((pace(client, search, []), pace(client, search, tabs)) for _ in range(ROUNDS)), strict=True)
    met.append(
        verdict(
            "the search's pace with three open pages, over its pace alone",
            sum(read) / sum(alone),
            at_least=0.8,
            goal=0.95,
        )
    )
    return all(met)


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        machine = Machine(Path(folder))
        try:
            client = LocalClient(Home(machine.home))
            search = fill(client, JOBS)
            server = machine.serve("--workers", 1)
            print(f"{client.search(search).jobs.waiting:,} jobs waiting, {len(client.records())} records")
            return 0 if measure(client, server.url, search) else 1
        finally:
            machine.stop_all()


if __name__ == "__main__":
    sys.exit(main())
