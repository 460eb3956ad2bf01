"""Prints the CPU seconds of some jobs of a Sums 10x10 goal, with whichever release of gridhunt is on the path.

It reads the goal's args, the jobs' scopes and a limit in seconds for each job, as a JSON list.
"""

import json
import sys
import time

from gridhunt_plans.protocol import Task
from gridhunt_plans.registry import solver_for
from gridhunt_puzzles.referee import Problem

import gridhunt_coordinator  # isort: skip  # noqa: F401  It registers the families

args, scopes, limit = json.load(sys.stdin)
seconds = []
for scope in ["1:0-1", *scopes]:  # the first holds no game, and loads the kernel
    began, solver = time.process_time(), solver_for("sums.exact", Task(Problem.parse("sums", "10x10"), args, scope))
    while solver.step(None) and time.process_time() - began < limit:
        pass
    seconds.append(time.process_time() - began)
print(sum(seconds[1:]))
