"""`gridhunt worker`, but every job is a solver that finds one game and then sleeps. IDLER names another behaviour.

It writes what it is doing to `jobs.txt`, so that a test sees which job runs where.
"""

import os
import time
from pathlib import Path

from gridhunt.cli import main
from gridhunt_kernels.compiling import compile_clock
from gridhunt_plans import registry
from gridhunt_plans.protocol import Outcome
from gridhunt_worker import runner


class Idler:
    def __init__(self, task):
        self._task, self._to_beat = task, None
        self._note("start")

    def _note(self, event):
        with Path("jobs.txt").open("a") as file:
            print(event, os.getpid(), self._task.args["seed"], file=file)

    def step(self, to_beat):
        match os.environ.get("IDLER"):
            case "raise":
                raise MemoryError("this machine is broken")
            case "slow":
                time.sleep(2)
            case "hang":
                time.sleep(1000)
            case "compile":
                with compile_clock.timing():
                    time.sleep(1000)
        if to_beat != self._to_beat:
            self._to_beat = to_beat
            self._note(f"to-beat-{to_beat}")
        time.sleep(0.05)
        return True

    def outcome(self):
        return Outcome(games=[tuple(range(self._task.problem.board.size))], nodes=1)


if __name__ == "__main__":
    registry.solver_class = lambda name, problem: Idler
    if os.environ.get("IDLER") == "hang":
        runner._STUCK_SECONDS = 1
    main()
