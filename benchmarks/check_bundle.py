"""The independent checker on Sums, from a fresh bundle and on 2 cores, with its compiling."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.harness import GRIDHUNT, environment, verdict

BOARD = "7x7"


def main() -> bool:
    with tempfile.TemporaryDirectory() as home:
        bundle = str(Path(home) / "bundle")
        export = [*GRIDHUNT, "export", "sums", BOARD, "--format", "bundle", "--output", bundle]
        subprocess.run(export, env=environment(home), check=True, capture_output=True)
        began = time.monotonic()
        make = ["make", "-s", "-C", bundle, "check", "OPTIONS=--jobs 2", f"XDG_CACHE_HOME={home}"]
        done = subprocess.run(make, capture_output=True, text=True)
        seconds = time.monotonic() - began
    print(*done.stdout.splitlines()[-3:], sep="\n")
    return verdict(f"seconds to confirm sums {BOARD}", seconds, at_most=30, goal=60) and done.returncode == 0


if __name__ == "__main__":
    sys.exit(not main())
