"""Runs a plan in this process, a job at a time, with no store or transport."""

import json
import time
from collections import deque
from dataclasses import dataclass, field, replace

from gridhunt_families.sums.family import MAXIMISING
from gridhunt_plans.planner import plan_for
from gridhunt_plans.protocol import Closed, Evidence, Settled, Situation, Task, as_json
from gridhunt_plans.registry import solver_for
from gridhunt_plans.request import KINDS, naming


@dataclass
class Run:
    best: object = None
    decision: object = None
    nodes: int = 0
    jobs: int = 0
    bounds: list = field(default_factory=list)
    exact_goals: dict = field(default_factory=dict)

    @property
    def evidence(self):
        return [self.exact_goals[goal] for goal in self.decision.evidence]


def request_for(kind, problem, method="auto", *, seed=0, prefix=(), **options):
    """Unvalidated, so that a test may give a job less memory than a user can."""
    cells = [problem.board.cells[cell] for cell in prefix]
    return KINDS[kind].model_construct(**naming(problem), kind=kind, method=method, seed=seed, prefix=cells, **options)


def as_sent(value):
    return json.loads(json.dumps(as_json(value)))


def run_job(solver, task, to_beat=None, max_steps=None):
    """With `max_steps`, stops early as a worker does on SIGTERM."""
    running, steps = solver_for(solver, task), 1
    while running.step(to_beat) and steps != max_steps:
        steps += 1
    return running.outcome()


def run_goal(request, goal, run, max_steps=None):
    problem, began = request.problem, time.process_time()
    scopes = deque(part.scope for part in goal.parts)
    best, nodes, data, settled = None, 0, [], []
    while scopes:
        task = Task(problem, as_sent(goal.args), as_sent(scopes.popleft()), request.memory, goal.claim)
        outcome = run_job(goal.solver, task, run.best and run.best.score, max_steps)
        for game in map(problem.replay, outcome.games):
            if problem.better(game.score, best and best.score):
                best = game
            if problem.better(game.score, run.best and run.best.score):
                run.best = game
        scopes.extend(part.scope for part in outcome.rest)
        nodes += outcome.nodes
        run.jobs += 1
        if outcome.data is not None:
            data.append(as_sent(outcome.data))
        if outcome.bound is not None:
            settled.append(Settled(as_sent(outcome.settled), outcome.bound, outcome.nodes))
    run.nodes += nodes
    if goal.exact:
        run.exact_goals[goal.id] = Evidence(goal.id, goal.solver, as_sent(goal.args), settled)
    bound = problem.loosest(job.bound for job in settled) if settled else None
    return Closed(best, bound, nodes, time.process_time() - began, data)


def run_plan(request, best=None, until=lambda run: False, slots=1, max_steps=None):
    plan, run = plan_for(request), Run(best)
    memo, closed, waiting = None, {}, {}
    while True:
        run.decision = decision = plan.decide(memo, closed, Situation(run.best, frozenset(waiting), slots))
        run.bounds.append(decision.bound)
        if decision.done or decision.failure or until(run):
            return run
        memo = as_sent(decision.memo)
        waiting = {goal.id: goal for goal in (*waiting.values(), *decision.goals) if goal.id not in decision.drop}
        goal = waiting.pop(next(iter(waiting)))
        closed = {goal.id: run_goal(request, goal, run, max_steps)}


def with_proof(plan, checker):
    """The family of `sums` alone, with another proof in place of its own."""
    family = replace(MAXIMISING, puzzles=MAXIMISING.puzzles[:1])
    vars(family).update(proof=plan, checker=checker)
    return family
