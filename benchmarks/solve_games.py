"""Solves the games for two through the command line, cold: the reference boards, and then the larger ones."""

import json
import sys

from benchmarks.harness import HERE, run_cold, verdict
from gridhunt_families.games.family import GAMES

REFERENCE = HERE.parent / "tests" / "data" / "exact-values.json"
LARGER = [("sums-duel", "4x4"), ("differences-duel", "7x7"), ("nz-crossway", "5x5"), ("nz-quadrex", "5x5")]
REFERENCE_SECONDS = 30


def solve(game: str, board: str, seconds: int) -> tuple[str | None, float]:
    """The value, if it was found in time, and the seconds taken."""
    result = run_cold("solve", game, board, "--workers", "2", "--time", f"{seconds}s")
    value = result["score"] if result.get("status") == "optimal" else None
    print(f"{game} {board}: {value or 'not solved'}, {result['nodes']:,} nodes, {result['seconds']:.2f} s", flush=True)
    return value, result["seconds"]


def main() -> bool:
    cases = [case for case in json.loads(REFERENCE.read_text()) if case["puzzle"] in {game.name for game in GAMES}]
    results = [solve(case["puzzle"], case["board"], 2 * REFERENCE_SECONDS) for case in cases]
    right = sum(value == case["score"] for case, (value, _) in zip(cases, results, strict=True))
    solved = sum(solve(*larger, 300)[0] is not None for larger in LARGER)
    met = [
        verdict("reference values found", right, at_least=len(cases)),
        verdict("seconds for the slowest", max(seconds for _, seconds in results), at_most=3, goal=REFERENCE_SECONDS),
        verdict("larger boards solved", solved, at_least=len(LARGER)),
    ]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
