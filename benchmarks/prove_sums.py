"""The Grid of Sums proofs, cold and with their tables: beside baselines/prove.cpp, and on simulated clusters.

prove.cpp is written for AVX-512. Without it, each vector is emulated by two of AVX2.
"""

import re
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from benchmarks.harness import HERE, build_baseline, run_cold, verdict
from benchmarks.simulated_cluster import Run, describe, simulate, time_left_holds
from benchmarks.time_to_record import BEST
from gridhunt_plans.protocol import DEFAULT_MEMORY
from gridhunt_plans.request import request_of

RACED, RACE_OPTIONS = "7x7", ("table=1.2,1.06", "budget=30000")  # the baseline's options, from its header
WIDE_BOARDS = ("6x8", "8x6", "5x8")  # the largest with up to 48 cells and no side above 8
SCALED = "8x8"
SPEED_UPS = {8: (5, 6), 64: (15, 20)}  # by simulated workers: the floor and the goal
SIMULATED_MEMORY = 24 * 2**30  # the `--memory` of all the simulated workers together, who live in this process


def prove(board: str, workers: int) -> dict[str, Any]:
    result = run_cold("prove", "sums", board, "--workers", str(workers))
    if result["status"] != "optimal" or (board == RACED and int(result["score"]) != BEST[7]):
        raise RuntimeError(f"{board} ended as {result['status']} with the score {result['score']}")
    print(
        f"{board} on {workers}: {result['score']} in {result['seconds']:.1f} s, {states(result):,} states", flush=True
    )
    return result


def states(result: dict[str, Any]) -> int:
    """Those of the exact search. `nodes` also counts the warm start's moves."""
    return int(result["exact_states"])


def timed(program: Path, *arguments: str) -> tuple[float, str]:
    began = time.perf_counter()
    output = subprocess.run([program, *arguments], capture_output=True, text=True, check=True).stdout
    return time.perf_counter() - began, output


def beside_baseline(board: str, program: Path | None) -> list[bool]:
    alone, shared = prove(board, 1), prove(board, 2)
    met = [verdict(f"{board}: states on 2 workers over 1", states(shared) / states(alone), at_most=1.5)]
    if program is None:
        print(f"FAILED {board}: prove.cpp does not build here, so there is no comparison")
        return [*met, False]
    seconds, output = timed(program, board, str(BEST[7] - 1), *RACE_OPTIONS)
    kept = sum(map(int, re.findall(r"(\d+) kept", output)))
    print(f"{board} by prove.cpp: {output.partition(' |')[0]} in {seconds:.1f} s, {kept:,} states")
    return [*met, verdict(f"{board}: prove.cpp's time over ours", seconds / alone["seconds"], at_least=4, goal=2)]


def simulated(board: str, workers: int) -> Run:
    memory = min(DEFAULT_MEMORY, SIMULATED_MEMORY // workers)
    request = request_of(kind="prove", puzzle="sums", board=board, seed=1, cold=True, memory=memory)
    print(board, describe(workers, run := simulate(request, workers)), flush=True)
    return run


def scaling(board: str) -> list[bool]:
    simulated(RACED, 8)  # so that no kernel is compiled in a timed run
    met = [time_left_holds(alone := simulated(board, 1))]
    for workers, (floor, goal) in SPEED_UPS.items():
        ratio = alone.seconds / simulated(board, workers).seconds
        met.append(verdict(f"{board}: speed on {workers} simulated workers over 1", ratio, at_least=floor, goal=goal))
    return met


def baseline() -> Path | None:
    if program := build_baseline("prove"):
        return program
    print("prove.cpp does not build for AVX-512 here, so AVX2 stands in")
    return build_baseline("prove", "-include", str(HERE / "baselines/emulate_avx512.h"))


def main() -> int:
    met = beside_baseline(RACED, baseline()) + scaling(SCALED)
    for board in WIDE_BOARDS:
        met.append(verdict(f"{board}: seconds on 2 workers", prove(board, 2)["seconds"], at_most=8, goal=150))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
