"""Runs every benchmark, one at a time. Use a quiet machine."""

import subprocess
import sys
import time

from benchmarks.harness import HERE


def main() -> bool:
    names = sorted({file.stem for file in HERE.glob("[a-z]*.py") if '__name__ == "__main__"' in file.read_text()})
    failed = []
    for name in names:
        print(f"\n== {name}", flush=True)
        command = [sys.executable, "-m", f"benchmarks.{name}"]
        began = time.monotonic()
        if subprocess.run(command, cwd=HERE.parent).returncode:
            failed.append(name)
        print(f"== {name} took {time.monotonic() - began:.0f} s", flush=True)
    print(f"\nbelow a floor: {', '.join(failed)}" if failed else "\nevery figure keeps to its floor")
    return not failed


if __name__ == "__main__":
    sys.exit(not main())
