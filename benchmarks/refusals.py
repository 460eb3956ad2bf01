"""What a coordinator spends on refusing an oversized value, in every field of every body that can be posted."""

import json
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import httpx2 as httpx

from benchmarks.harness import verdict
from benchmarks.reading import FILLERS
from gridhunt_coordinator.web.bodies import ClaimedCredit, Offer, Typed
from gridhunt_coordinator.web.guard import MAX_VALUES
from gridhunt_plans.request import FIELDS
from gridhunt_puzzles.boards import MAX_SPEC_LENGTH
from gridhunt_puzzles.reading.games import MAX_BRIEF_LENGTH, MAX_BRIEF_PIECES
from gridhunt_puzzles.text_files import MAX_BYTES
from tests.processes import Machine

LARGE = 15 * 2**20
ROUTES: dict[str, Iterable[str]] = {
    "verify": Typed.model_fields,
    "records": Offer.model_fields,
    "searches": [*sorted(FIELDS), "open"],
}


def oversized(texts: Sequence[str], others: Sequence[str]) -> Iterator[tuple[str, str, bytes]]:
    """A name, a route and a body, with each text and each other piece of JSON in each field."""
    values = [*map(json.dumps, texts), *others]
    for route, fields in ROUTES.items():
        usual: dict[str, object] = {
            "puzzle": "sums",
            "board": "1x1",
            **({} if route == "searches" else {"order": [[0, 0]]}),
        }
        bodies = {field: {**usual, field: "VALUE"} for field in fields}
        if route == "records":
            bodies |= {f"credit.{field}": {**usual, "credit": {field: "VALUE"}} for field in ClaimedCredit.model_fields}
        if route == "searches":
            for field, kind in {"manifest": "audit", "sample": "audit", "position": "solve"}.items():
                bodies[field]["kind"] = kind
        else:
            bodies["text"] = {"puzzle": "sums", "text": "VALUE"}
        for field, body in bodies.items():
            for value in values:
                content = json.dumps(body).replace('"VALUE"', value).encode()
                yield f"{route}, {field} = {value[:16]}... ({len(value):,} bytes)", f"/api/v1/{route}", content


def requests() -> Iterator[tuple[str, str, bytes]]:
    """Values far past the limits, and bad ones just inside them."""
    count = MAX_VALUES - 100
    graphs = [f"graph:[{'0-1,' * (length // 4 - 9)}0-0]" for length in (LARGE, MAX_SPEC_LENGTH)]
    texts = [*graphs, "0,0 " * (LARGE // 4), "7" * LARGE]
    lists = [[[0, 0]] * (LARGE // 8), [[]] * (count // 2), [f"{number:050}" for number in range(count)]]
    others = [*map(json.dumps, lists), json.dumps({f"{number:050}": 0 for number in range(count)})]
    yield from oversized(texts, others)
    for name, text in unreadable():
        body = json.dumps({"puzzle": "sums", "text": text}, ensure_ascii=False).encode()
        yield f"verify, text of {name} ({len(text):,} characters)", "/api/v1/verify", body


def unreadable() -> Iterator[tuple[str, str]]:
    """Games' texts just inside each of their limits."""
    fillers = {**FILLERS, "wide digits": "\uff17", "long numbers": "7" * 399 + " ", "small grids": "1 1\n2 5\n\n"}
    for length in (MAX_BYTES - 100, MAX_BRIEF_LENGTH - 100, 2 * MAX_BRIEF_PIECES - 100, MAX_BRIEF_PIECES - 100):
        for name, filler in fillers.items():
            yield name, filler * (length // len(filler)) + "\n1 5 9"
    for moves in (MAX_VALUES // 3 - 100, MAX_BYTES // 9):
        yield "JSON", json.dumps({"order": [[1, 1]] * moves})
    for length in (MAX_SPEC_LENGTH, MAX_BYTES):
        yield "a board line", f"board: shape:[{'.' * (length - 100)}#]\n1 5 9"
    yield "a graph", f"board: graph:[{'0-1,' * (MAX_SPEC_LENGTH // 4 - 100)}1-2]\n1 5 9"
    yield "SVG", f"<svg><desc>{'&lt;' * (MAX_BYTES // 5)}</desc>"


def main() -> bool:
    with tempfile.TemporaryDirectory() as folder:
        machine = Machine(Path(folder))
        try:
            server, times = machine.serve("--workers", 0), []
            with httpx.Client(base_url=server.url, trust_env=False, timeout=120) as http:
                for name, route, body in requests():
                    began = time.perf_counter()
                    answer = http.post(route, content=body, headers={"Content-Type": "application/json"})
                    times.append((time.perf_counter() - began, name))
                    if not answer.is_client_error:
                        raise RuntimeError(f"{name} got {answer.status_code}")
            peak = int(Path(f"/proc/{server.pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
        finally:
            machine.stop_all()
    for seconds, name in sorted(times)[-5:]:
        print(f"{seconds:6.2f} s {name}")
    return all(
        [
            verdict(f"seconds for the slowest of {len(times)} refusals", max(times)[0], at_most=1.8, goal=1),
            verdict("the coordinator's peak memory in MB", peak, at_most=250),
        ]
    )


if __name__ == "__main__":
    sys.exit(not main())
