"""What a newcomer waits for, and what a worker weighs: the first compilation, `best`, and memory on 8x8."""

import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from benchmarks.harness import GRIDHUNT, environment, verdict

SEARCH_SECONDS = 10


def timed(command: list[str], settings: dict[str, str]) -> float:
    began = time.perf_counter()
    subprocess.run(command, env=settings, check=True, capture_output=True)
    return time.perf_counter() - began


def peak_megabytes(parent: int) -> float:
    """The highest resident memory that any of a process's children has had."""
    peaks = [0.0]
    with suppress(OSError):
        for children in Path(f"/proc/{parent}/task").glob("*/children"):
            for child in children.read_text().split():
                status = Path(f"/proc/{child}/status").read_text().splitlines()
                peaks += [int(line.split()[1]) / 1024 for line in status if line.startswith("VmHWM")]
    return max(peaks)


def first_search(settings: dict[str, str]) -> tuple[float, float]:
    """The seconds that it takes beyond its time limit, and a worker's peak memory."""
    command = [*GRIDHUNT, "search", "sums", "8x8", "--cold", "--time", f"{SEARCH_SECONDS}s"]
    began, peak = time.perf_counter(), 0.0
    with subprocess.Popen(command, env=settings, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as search:
        while search.poll() is None:
            peak = max(peak, peak_megabytes(search.pid))
            time.sleep(0.1)
    if search.returncode:
        raise RuntimeError("the search failed")
    return time.perf_counter() - began - SEARCH_SECONDS, peak


def main() -> bool:
    with tempfile.TemporaryDirectory() as folder:
        settings = {**environment(Path(folder, "home")), "XDG_CACHE_HOME": str(Path(folder, "cache"))}
        compiling, peak = first_search(settings)
        best, numba = (
            statistics.median(timed(command, settings) for _ in range(7))
            for command in ([*GRIDHUNT, "best", "sums", "8x8"], [sys.executable, "-c", "import numba"])
        )
    return all(
        [
            verdict("seconds of compilation in a first 8x8 search", compiling, at_most=20, goal=60),
            verdict("a worker's peak memory in MB, compilation included", peak, at_most=300, goal=500),
            verdict("seconds for best", best, at_most=0.8, goal=0.5),
            verdict("the same, over the time to import numba", best / numba, at_most=2),
        ]
    )


if __name__ == "__main__":
    sys.exit(not main())
