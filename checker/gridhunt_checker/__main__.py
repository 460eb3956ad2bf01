"""Checks the claims in a bundle's folder. Exits with 0 if they are confirmed, 1 if one is refuted, 2 if one cannot be
checked, and 3 if the check is unfinished."""

import argparse
import sys
from importlib import import_module
from pathlib import Path

from gridhunt_checker.bundles import read_bundle
from gridhunt_checker.errors import Refuted, Unusable
from gridhunt_checker.runner import Limits, Runner, private_cache


def show_progress(line: str) -> None:
    if sys.stderr.isatty():
        print(f"\r{line}\x1b[K", end="", file=sys.stderr, flush=True)


def check(folder: Path, rules: Path | None, limits: Limits) -> bool:
    sys.path[:0] = [str(rules)] if rules else []
    entries, notes = read_bundle(folder, import_module("referee").replay if rules else None)
    runner, confirmed = Runner(private_cache(), limits, show_progress), True
    for claim, words, tasks in entries:
        print(*words.replace(" below", "").splitlines()[:2], sep="\n")
        print("Checking that." if tasks else "That holds.", flush=True)
        for stage in runner.run(tasks, claim.board):
            cost = f"{stage.states:,} states, {stage.seconds:,.1f} CPU seconds"
            print(f"{stage.name}: {stage.done} of {stage.tasks} searches hold ({cost})")
            confirmed &= stage.done == stage.tasks
        print()
    for note in notes:
        print(note)
    return confirmed


def main() -> int:
    parser, usual = argparse.ArgumentParser("gridhunt_checker", description=__doc__), Limits()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rules", type=Path, help="the folder of a plug-in's rules, whose code is then run")
    parser.add_argument("--jobs", type=int, default=usual.jobs, help="searches at once (default: one a core)")
    parser.add_argument("--memory", type=int, default=usual.memory // 10**6, help="MB in all (default: 2000)")
    parser.add_argument("--time", type=float, default=usual.seconds, help="start nothing after these CPU seconds")
    options = parser.parse_args()
    if min(options.jobs, options.memory) < 1:
        parser.error("--jobs and --memory must be at least 1")
    try:
        confirmed = check(options.folder, options.rules, Limits(options.jobs, options.memory * 10**6, options.time))
    except Refuted as error:
        print(f"REFUTED: {error}")
        return 1
    except (Unusable, OSError, ImportError) as error:
        print(f"CANNOT CHECK: {error}")
        return 2
    except KeyboardInterrupt:
        confirmed = False
    print("CONFIRMED" if confirmed else "UNFINISHED: the same command goes on from here")
    return 0 if confirmed else 3


if __name__ == "__main__":
    sys.exit(main())
