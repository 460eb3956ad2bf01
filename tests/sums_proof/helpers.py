"""Plain twins of the exact search, and short ways to run it."""

from fractions import Fraction
from functools import cache
from math import prod
from operator import mul

from gridhunt_families.sums.proof.checker import ProofChecker
from gridhunt_families.sums.proof.terms import (
    ENTRY_UNIT,
    MAX_SUPPORT,
    SOLVER,
    START_UNIT,
    Scope,
    Table,
    has_triangles,
    support,
)
from gridhunt_plans.planner import plan_for
from gridhunt_plans.protocol import Goal, Part, Situation, Task
from gridhunt_plans.registry import solver_for
from gridhunt_plans.symmetry import symmetries
from tests.inline import Run, as_sent, request_for, run_goal, run_plan


def plain_optimum(problem):
    """Plays every order forwards. Only positions with the same values are merged."""
    rules, adjacency, best = problem.rules, problem.board.adjacency, 0
    layer = {(None,) * problem.board.size}
    for move in range(problem.board.size):
        following = set()
        for values in layer:
            for cell in (0,) if rules.first_cell_starts and not move else range(len(values)):
                if values[cell] is None:
                    filled = [values[other] for other in adjacency[cell] if values[other] is not None]
                    value = 1 if move < rules.seeds else sum(filled) if filled else rules.isolated
                    following.add((*values[:cell], value, *values[cell + 1 :]))
                    if move == len(values) - 1 or not rules.scores_last:
                        best = max(best, value)
        layer = following
    return best


def plain_peaks(board, bonus, one_sink):
    """For each number of moves, the best score times bonus on any set of cells, by playing every order forwards.

    The search starts at the cell that holds the score, so that cell's start factor counts.
    """
    triangles, peaks, layer = has_triangles(board), [], {(0,) * board.size}
    starts = [Fraction(factor, START_UNIT) for factor in bonus.start_factors(board)]

    by_cell = bonus.factors(board)

    def value_of(values):
        return max(map(mul, values, starts)) * bonus_of(frozenset(cell for cell, value in enumerate(values) if value))

    @cache
    def bonus_of(cells):
        near = {cell: [other for other in board.adjacency[cell] if other in cells] for cell in cells}
        factors = (by_cell[cell][min(support(board, near[cell], triangles), MAX_SUPPORT)] for cell in cells)
        return prod(factors, start=Fraction(1))

    for move in range(board.size):
        following = set()
        for values in layer:
            for cell in (cell for cell, value in enumerate(values) if not value):
                value = sum(values[other] for other in board.adjacency[cell])
                if value or not (one_sink and move):
                    following.add((*values[:cell], value or 1, *values[cell + 1 :]))
        layer = following
        peaks.append(max(map(value_of, layer)))
    return peaks


def table_of(board, bonus, one_sink, peaks):
    return Table(bonus=bonus, one_sink=one_sink).extended((-(-peak * ENTRY_UNIT // 1) for peak in peaks), board)


def cuts_of(scope):
    return Scope.model_validate(scope).cuts


def keys_by_depth(board, cells):
    images = symmetries(board)
    return [max(sum(1 << image[cell] for cell in cells[:depth]) for image in images) for depth in range(len(cells) + 1)]


def answer(problem, question, scope=""):
    """Runs one goal, and returns what closed and the run."""
    run = Run()
    goal = Goal("goal", SOLVER, question, [Part(scope)], exact=True)
    return run_goal(request_for("prove", problem), goal, run), run


def prove(problem, **options):
    return run_plan(request_for("prove", problem, warm_start=False), **options)


def answer_by_sharing(problem, question, rng, parts=3, faults=0.0):
    """Runs one goal, asking for a split after every step. Returns the jobs' last outcomes.

    With the chance `faults`, a worker is lost after its split, or a part loses the states that came with it.
    """
    scopes, outcomes = [""], []
    while scopes:
        solver = solver_for(SOLVER, Task(problem, as_sent(question), scopes.pop()))
        while solver.step(None):
            if split := solver.split(parts):
                assert split.bound is None and sum(part.share for part in split.rest) <= 1 + 1e-9
                own, *others = (part.scope for part in split.rest)
                scopes += [as_sent(Scope(cuts=scope.cuts) if rng.random() < faults else scope) for scope in others]
                if rng.random() < faults:
                    scopes.append(as_sent(own))
                    break
        else:
            outcomes.append(solver.outcome())
            scopes += [as_sent(part.scope) for part in outcomes[-1].rest]
    return outcomes


def finish_in_any_order(request, rng, run, memo=None, goals=()):
    """Closes the open goals in a random order, and yields each decision. Every bound must have its evidence."""
    plan, waiting, closed = plan_for(request), {goal.id: goal for goal in goals}, {}
    while True:
        run.decision = decision = plan.decide(memo, closed, Situation(run.best, frozenset(waiting)))
        assert ProofChecker().conclude(request.problem, run.evidence) == decision.bound
        yield decision
        if decision.done:
            return
        memo = as_sent(decision.memo)
        waiting = {goal.id: goal for goal in (*waiting.values(), *decision.goals) if goal.id not in decision.drop}
        goal = waiting.pop(rng.choice(sorted(waiting)))
        closed = {goal.id: run_goal(request, goal, run)}
