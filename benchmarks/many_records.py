"""The Records page and `best` on stores of 2,000 and 20,000 records."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import chain, islice, product
from pathlib import Path

from starlette.testclient import TestClient

from benchmarks.harness import GRIDHUNT, environment, verdict
from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.schemas.views import submitted_by
from gridhunt_coordinator.store import records
from gridhunt_coordinator.store.connection import writing
from gridhunt_coordinator.store.home import Home
from gridhunt_coordinator.web.app import create_app
from gridhunt_puzzles.referee import Game, Problem

PUZZLES = ("sums", "sums-two-seeds", "sums-one-seed", "sums-min", "sums-min-connected")
REFRESHES = 10


def games() -> Iterator[Game]:
    """Rectangles, which fill the page's arrays, and then as many small shapes as are wanted."""
    rectangles = (f"{rows}x{columns}" for rows in range(1, 21) for columns in range(max(2, rows), 31))
    teeth = ("".join(row) for row in product("#.", repeat=12))
    for board in chain(rectangles, (f"shape:[{'#' * 14},#{row}#,#]" for row in teeth)):
        for puzzle in PUZZLES:
            problem = Problem.parse(puzzle, board)
            yield problem.replay(range(problem.board.size))


def add(home: Home, new: Iterator[Game], count: int) -> None:
    with writing(home) as db:
        for game in islice(new, count):
            records.offer(db, game, submitted_by(None))
        db.commit()


def refresh_seconds(home: Home, new: Iterator[Game], http: TestClient, page: str) -> float:
    """The least CPU time, since noise only adds. A record is added before each refresh, as if a search were running."""
    times = []
    for _ in range(1 + REFRESHES):
        add(home, new, 1)
        start = time.process_time()
        http.get(page).raise_for_status()
        times.append(time.process_time() - start)
    print(f"       {page}: first visit {times[0]:.3f} CPU-seconds, then {min(times[1:]):.3f}")
    return min(times[1:])


def best_seconds(folder: str, query: str) -> float:
    before = sum(os.times()[2:4])  # the children's CPU time
    subprocess.run([*GRIDHUNT, "best", *query.split()], env=environment(folder), check=True, capture_output=True)
    return sum(os.times()[2:4]) - before


def main() -> bool:
    with tempfile.TemporaryDirectory() as folder:
        home, new, met, costs = Home(Path(folder)), games(), [], []
        home.prepare()
        http = TestClient(create_app(LocalClient(home), "token", loopback=True), base_url="http://localhost")
        for total, count in ((2000, 2000), (20_000, 18_000)):
            add(home, new, count)
            print(f"       {total:,} records")
            costs.append(refresh_seconds(home, new, http, "/records"))
            for page in ("/", "/records/sums", "/records/sums/8x8"):
                met.append(verdict(f"CPU-seconds for {page}", refresh_seconds(home, new, http, page), at_most=0.2))
            for query in ("sums 8x8", "sums 13x4", "sums 11..16") if total == 2000 else ():
                seconds = min(best_seconds(folder, query) for _ in range(3))
                met.append(verdict(f"CPU-seconds for best {query}", seconds, at_most=0.7, goal=0.5))
    met.append(verdict("CPU-seconds for /records with 2,000 records", costs[0], at_most=0.2))
    met.append(verdict("the same with 20,000, as a ratio", costs[1] / costs[0], at_most=2, goal=1))
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
