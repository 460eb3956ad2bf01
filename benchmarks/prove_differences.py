"""Both Differences puzzles, cold, on 2 workers: the proofs, and the time to each yardstick."""

import argparse
import json
import sys

from benchmarks.harness import HERE, run_cold, verdict

LIMIT = 60  # seconds
LARGEST_MATCHED = 10  # from here down a yardstick is to be matched, and above it beaten


def prove(puzzle: str, board: str, yardstick: int) -> bool:
    result = run_cold("prove", puzzle, board, "--workers", "2")
    print(f"{puzzle} {board}: {result['status']} after {result['nodes']:,} nodes")
    proved = result["status"] == "optimal" and int(result["score"]) >= yardstick
    return verdict(f"seconds to prove {puzzle} {board}", result["seconds"], at_most=LIMIT) and proved


def search(puzzle: str, board: str, target: int) -> bool:
    result = run_cold("search", puzzle, board, "--workers", "2", "--target", str(target), "--time", f"{LIMIT}s")
    if int(result["score"]) < target:
        print(f"MISSED {puzzle} {board}: {int(result['score']) / target:.6f} of the target, and short of it")
        return False
    return verdict(f"seconds to the target of {puzzle} {board}", result["seconds_to_best"], at_most=LIMIT)


def main() -> int:
    argparse.ArgumentParser(description=__doc__).parse_args()
    met = []
    for entry in json.loads((HERE / "yardsticks.json").read_text()):
        puzzle, board, score = entry["puzzle"], entry["board"], int(entry["score"])
        if puzzle.startswith("differences"):
            side = int(board.partition("x")[0])
            met.append(search(puzzle, board, score + (side > LARGEST_MATCHED)))
            if side in (8, 9):
                met.append(prove(puzzle, board, score))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
