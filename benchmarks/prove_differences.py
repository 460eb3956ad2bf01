"""The proofs of both Differences puzzles, cold, on 2 workers."""

import argparse
import json
import sys

from benchmarks.harness import HERE, run_cold, verdict

BOARDS = ("8x8", "9x9")
LIMIT = 60  # seconds


def prove(puzzle: str, board: str, yardstick: int) -> bool:
    result = run_cold("prove", puzzle, board, "--workers", "2")
    print(f"{puzzle} {board}: {result['status']} after {result['nodes']:,} nodes")
    proved = result["status"] == "optimal" and int(result["score"]) >= yardstick
    return verdict(f"seconds to prove {puzzle} {board}", result["seconds"], at_most=LIMIT) and proved


def main() -> int:
    argparse.ArgumentParser(description=__doc__).parse_args()
    met = [
        prove(entry["puzzle"], entry["board"], int(entry["score"]))
        for entry in json.loads((HERE / "yardsticks.json").read_text())
        if entry["puzzle"].startswith("differences") and entry["board"] in BOARDS
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
