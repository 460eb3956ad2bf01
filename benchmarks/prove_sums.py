"""The Grid of Sums proofs, cold and with their tables: beside baselines/prove.cpp, and on simulated clusters.

prove.cpp is written for AVX-512. Without it, each vector is emulated by two of AVX2.
"""

import argparse
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.harness import HERE, build_baseline, run_cold, verdict
from benchmarks.simulated_cluster import Run, describe, simulate, time_left_holds
from gridhunt_plans.protocol import DEFAULT_MEMORY
from gridhunt_plans.request import SearchRequest


@dataclass(frozen=True)
class Case:
    optimum: int
    options: tuple[str, ...]  # the baseline's, from its header


CASES = {
    "7x7": Case(177453149747, ("table=1.2,1.06", "budget=30000")),
    "8x8": Case(641588664990199, ("table=1.18,1.05", "table=1.18,1.05,1.2,1.1,1.05,1", "budget=200000")),
}
WIDE_BOARDS = ("6x8", "8x6", "5x8")  # the largest with up to 48 cells and no side above 8
SPEED_UPS: dict[str, dict[int, float]] = {"8x8": {2: 1.8, 8: 6, 64: 20}, "9x9": {256: 100}}  # targets, by workers
MOST_SECONDS = {"9x9": 1800}  # on one worker: half of what the first release took
LITTLE_MEMORY = {"8x8": 128 * 2**20}  # so that layers outgrow it again and again, as they do on larger boards
SIMULATED_MEMORY = 24 * 2**30  # the `--memory` of all the simulated workers together, who live in this process


def prove(board: str, workers: int) -> dict[str, Any]:
    result = run_cold("prove", "sums", board, "--workers", str(workers))
    if result["status"] != "optimal" or (board in CASES and int(result["score"]) != CASES[board].optimum):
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
    case, alone, shared = CASES[board], prove(board, 1), prove(board, 2)
    met = [verdict(f"{board}: states on 2 workers over 1", states(shared) / states(alone), at_most=1.5)]
    if program is None:
        print(f"MISSED {board}: prove.cpp does not build here, so there is no comparison")
        return [*met, False]
    seconds, output = timed(program, board, str(case.optimum - 1), *case.options)
    kept = sum(map(int, re.findall(r"(\d+) kept", output)))
    print(f"{board} by prove.cpp: {output.partition(' |')[0]} in {seconds:.1f} s, {kept:,} states")
    return [*met, verdict(f"{board}: prove.cpp's time over ours", seconds / alone["seconds"], at_least=2)]


def simulated(board: str, workers: int, memory: int = DEFAULT_MEMORY) -> Run:
    memory = min(memory, SIMULATED_MEMORY // workers)
    request = SearchRequest(kind="prove", puzzle="sums", board=board, seed=1, cold=True, memory=memory)
    print(board, describe(workers, run := simulate(request, workers)), flush=True)
    return run


def scaling(board: str) -> list[bool]:
    """Two workers are real, and more are simulated. Each is set against one worker of its own kind."""
    targets, met = SPEED_UPS[board], []
    if 2 in targets:
        ratio = prove(board, 1)["seconds"] / prove(board, 2)["seconds"]
        met.append(verdict(f"{board}: speed on 2 real workers over 1", ratio, at_least=targets[2]))
    simulated("7x7", 8)  # so that no kernel is compiled in a timed run
    met.append(time_left_holds(alone := simulated(board, 1)))
    if board in LITTLE_MEMORY:
        met.append(time_left_holds(simulated(board, 1, LITTLE_MEMORY[board])))
    if board in MOST_SECONDS:
        met.append(verdict(f"{board}: seconds on one simulated worker", alone.seconds, at_most=MOST_SECONDS[board]))
    for workers in sorted(targets.keys() - {2}):
        ratio = alone.seconds / simulated(board, workers).seconds
        met.append(verdict(f"{board}: speed on {workers} simulated workers over 1", ratio, at_least=targets[workers]))
    return met


def baseline() -> Path | None:
    if program := build_baseline("prove"):
        return program
    print("prove.cpp does not build for AVX-512 here, so AVX2 stands in")
    return build_baseline("prove", "-include", str(HERE / "baselines/emulate_avx512.h"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--long", action="store_true", help="add 8x8, which takes some minutes")
    parser.add_argument("--scaling", choices=SPEED_UPS, help="only the speed-ups: 8x8 takes 5 minutes, 9x9 hours")
    options = parser.parse_args()
    if options.scaling:
        return 0 if all(scaling(options.scaling)) else 1
    boards = list(CASES) if options.long else ["7x7"]
    program = baseline()
    met = [each for board in boards for each in beside_baseline(board, program)]
    met += [verdict(f"{board}: seconds on 2 workers", prove(board, 2)["seconds"], at_most=150) for board in WIDE_BOARDS]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
