"""Sums searches and proofs beside the last release, which is taken from this repository's history.

The two take turns, so that a change in the machine's speed meets both alike.
"""

import io
import json
import os
import subprocess
import sys
import tarfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from benchmarks.harness import HERE, import_path, run_cold, verdict
from benchmarks.time_to_record import BEST
from gridhunt_families.sums.proof.tables import table_works
from gridhunt_families.sums.proof.terms import Cut, Question, Scope
from gridhunt_kernels.sums.exact.records import BANKS
from gridhunt_kernels.sums.exact.sweep import Sweep
from gridhunt_puzzles.referee import Problem
from tests.sums_proof.helpers import keys_by_depth

RELEASE = "057a344"
PARTS, PART_DEPTHS, PART_SECONDS = 8, (4, 7, 10), 15


def time_over_release(checkout: Path, commands: Iterable[str]) -> float:
    totals = {checkout: 0.0, HERE.parent: 0.0}
    for turn, command in enumerate(commands):
        for sources in list(totals)[:: (-1) ** turn]:
            result = run_cold(*command.split(), sources=sources)
            if int(result["score"]) != BEST[8]:
                raise RuntimeError(f"{command} ended with the score {result['score']}")
            totals[sources] += result["seconds"]
    print(f"{totals[HERE.parent]:.1f} s, and {totals[checkout]:.1f} s for {RELEASE}")
    return totals[HERE.parent] / totals[checkout]


def release_is_three_times_slower_on_9x9(checkout: Path) -> bool:
    """Its whole proof takes most of a core-hour, so it is stopped at three times our time."""
    command = ("prove", "sums", "9x9", "--workers", "2", "--seed", "1")
    ours = run_cold(*command)
    if ours["status"] != "optimal":
        raise RuntimeError(f"9x9 ended as {ours['status']}")
    theirs = run_cold(*command, "--time", f"{3 * ours['seconds']:.0f}s", sources=checkout)
    print(f"9x9: {ours['seconds']:.0f} s and {ours['exact_states']:,} states")
    gap = int(theirs["bound"]) / int(ours["score"])
    return verdict(f"9x9: {RELEASE}'s bound over the optimum, after three times as long", gap, at_least=1.0001)


def parts_over_release(checkout: Path) -> float:
    """Each part of the 10x10 board goal is the games that begin like a random state of our own search.

    That favours the release, which has more such parts, and so does stopping its long jobs.
    """
    manifest = checkout / "coordinator/gridhunt_coordinator/data/proofs/sums/10x10-king.json"
    proof, problem = json.loads(manifest.read_bytes()), Problem.parse("sums", "10x10")
    tables = tuple(work.claimed for work in table_works(problem) if work.claimed)
    question = Question(tables=tables, form="sums", threshold=int(proof["score"]))
    sweep, scopes = Sweep(problem.board, question, 2_000_000), []
    while sweep.depth < PART_DEPTHS[-1]:
        list(sweep.deepen())
    for moves in (sweep.moves(np.random.default_rng(1).choice(sweep.width, PARTS)) % BANKS).tolist():
        keys = keys_by_depth(problem.board, moves)
        scopes.append(Scope(cuts=tuple(Cut(depth, keys[depth], keys[depth] + 1) for depth in PART_DEPTHS)).model_dump())

    def seconds(sources: Path, args: object, limit: float) -> float:
        command, given = [sys.executable, str(HERE / "baselines/run_jobs.py")], json.dumps([args, scopes, limit])
        return float(subprocess.check_output(command, input=given, env=os.environ | import_path(sources), text=True))

    ours = seconds(HERE.parent, question.model_dump(mode="json"), 3600)
    theirs = seconds(checkout, proof["goals"][-1]["args"] | {"threshold": proof["score"]}, PART_SECONDS)
    print(f"{ours:.1f} s, and at least {theirs:.1f} s for {RELEASE}")
    return ours / theirs


def main() -> bool:
    checkout = HERE.parent / "build" / RELEASE  # kept, and with it the release's compiled kernels
    if not checkout.exists():
        archive = subprocess.run(["git", "archive", RELEASE], cwd=HERE.parent, capture_output=True, check=True).stdout
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(checkout, filter="data")
    searches = [f"search sums 8x8 --workers 1 --time 60s --target {BEST[8]} --seed {seed}" for seed in range(1, 17)]
    proof = ["prove sums 8x8 --workers 2 --seed 1"]
    over = f"time over {RELEASE}'s"
    met = [
        verdict(f"8x8 search, {over}", time_over_release(checkout, searches), at_most=0.6, goal=1.05),
        verdict(f"8x8 proof, {over}", time_over_release(checkout, proof), at_most=0.6, goal=1.05),
        verdict(f"random parts of 10x10, CPU {over}", parts_over_release(checkout), at_most=0.05, goal=1 / 3),
        release_is_three_times_slower_on_9x9(checkout),
    ]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
