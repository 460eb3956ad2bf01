"""Runs the independent checker on the shipped proofs, cheapest first, and ships how far each got. Run it in a checkout.

It writes data/checks and the table in docs/results.md. It may be stopped at any time: the same command goes on from
the answers that it keeps in the user's cache.
"""

import argparse
import json
import re
import sys
from collections import defaultdict
from dataclasses import asdict
from math import inf
from pathlib import Path

from gridhunt import arguments
from gridhunt_checker.claims import Claim
from gridhunt_checker.errors import Refuted
from gridhunt_checker.families import FAMILIES, tasks_for
from gridhunt_checker.runner import Limits, Runner, private_cache, source_digest
from gridhunt_coordinator.results import checks, shipped
from gridhunt_coordinator.schemas.views import now
from gridhunt_plans.registry import family_of

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "docs" / "results.md"
TABLE_HEAD = "| Puzzle | Checked | Boards |\n|---|---|---|\n"


def certificate_of(entry: shipped.AtlasEntry) -> bytes:
    return checks.certificate_file(entry.problem).read_bytes()


def cost(entry: shipped.AtlasEntry) -> int:
    """The nodes that gridhunt needed."""
    goals = json.loads(certificate_of(entry)).get("goals", ())
    return sum(job.get("nodes", 0) for goal in goals for job in goal["jobs"])


def confirm(entry: shipped.AtlasEntry, runner: Runner) -> str:
    """Checks the atlas's own game and bound. Raises Refuted, and then no check is left on record."""
    claim, certificate = Claim.read(entry.model_dump() | {"bound": entry.bound or entry.score}), certificate_of(entry)
    file, old = shipped.path("checks", entry.problem), checks.shipped_check(entry.problem, claim.bound)
    try:
        manifest = json.loads(certificate)
        manifest |= family_of(entry.problem.rules).certificate(entry.game, claim.bound, manifest)
        tasks = tasks_for(claim, manifest)
        stages = runner.run(tasks, claim.board)
    except Refuted:
        file.unlink(missing_ok=True)
        raise
    check = checks.Check(
        bound=claim.bound,
        certificate=checks.digest(certificate),
        programs={task.program: source_digest(f"{task.program}.cpp") for task in tasks},
        checked_at=now(),
        stages=[
            checks.CheckedStage(**{**asdict(stage), "share": round(stage.share, 4), "seconds": round(stage.seconds, 1)})
            for stage in stages
        ],
    )
    done, done_before = (sum(stage.done for stage in each.stages) if each else 0 for each in (check, old))
    if done > done_before or (check.confirmed and not (old and old.confirmed and old.programs == check.programs)):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(check.model_dump_json() + "\n")
    reports = (f"{s.name} {s.done} of {s.tasks} ({s.states:,} states, {s.seconds:.0f} s)" for s in stages)
    return ", ".join(["confirmed" if check.confirmed else "unfinished", *reports])


def _place(entry: shipped.AtlasEntry) -> tuple[bool, bool, int]:
    """Squares, then hexagons, then oblong boards."""
    board = entry.problem.board
    return board.rows != board.columns, entry.board.startswith("hex"), board.size


def results_page() -> str:
    """docs/results.md, with its table of checks made from the shipped data."""
    boards = defaultdict(list)
    for entry in sorted(shipped.entries(), key=_place):
        if check := checks.shipped_check(entry.problem, entry.bound or entry.score):
            puzzle = str(entry.problem).replace(f"{entry.puzzle} {entry.board}", f"`{entry.puzzle}`")
            level = "confirmed" if check.confirmed else f"in part: {check.progress}"
            boards[puzzle, level].append(entry.board + ("" if entry.bound in (None, entry.score) else " (a bound)"))
    order = sorted(boards, key=lambda row: (row[0].replace("`", ""), row[1]))
    rows = "".join(f"| {puzzle} | {level} | {', '.join(boards[puzzle, level])} |\n" for puzzle, level in order)
    return re.sub(re.escape(TABLE_HEAD) + r"(\|.*\n)*", lambda _: TABLE_HEAD + rows, RESULTS.read_text("utf-8"))


def main() -> None:
    parser, usual = argparse.ArgumentParser("python -m scripts.confirm", description=__doc__), Limits()
    parser.add_argument("puzzle", nargs="?")
    parser.add_argument("board", nargs="?")
    parser.add_argument("--jobs", type=int, default=usual.jobs, help="searches at once (default: one a core)")
    parser.add_argument("--time", type=float, default=inf, help="for each proof: start nothing after these CPU seconds")
    parser.add_argument("--missing", action="store_true", help="leave out the proofs that are shipped as confirmed")
    options = parser.parse_args()
    name = options.board and arguments.problem(options.puzzle, options.board, None).board.name
    puzzles = {puzzle for puzzle in FAMILIES if options.puzzle in (None, puzzle)}
    entries = [
        entry
        for entry in shipped.entries()
        if entry.puzzle in puzzles and name in (None, entry.board) and checks.certificate_file(entry.problem).exists()
    ]
    if not entries:
        sys.exit("no shipped proof of that has an independent check")
    for entry in sorted(entries, key=cost):
        old = checks.shipped_check(entry.problem, entry.bound or entry.score)
        if options.missing and old and old.confirmed:
            continue
        try:
            outcome = confirm(entry, Runner(private_cache(), Limits(options.jobs, seconds=options.time)))
        except Refuted as error:
            sys.exit(f"{entry.problem}: REFUTED: {error}")
        finally:
            RESULTS.write_text(results_page(), "utf-8")
        print(f"{entry.problem}: {outcome}", flush=True)


if __name__ == "__main__":
    main()
