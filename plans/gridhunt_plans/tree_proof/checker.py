"""The part of an audit that needs no search."""

from collections.abc import Sequence

from gridhunt_plans.protocol import Evidence, FlawedProof
from gridhunt_plans.tree_proof.families import MAX_SUMS_AIM, Family, family_of
from gridhunt_plans.tree_proof.intervals import Interval, check_tiling
from gridhunt_puzzles.digits import from_text
from gridhunt_puzzles.errors import InputError, quoted
from gridhunt_puzzles.referee import Problem


class ProofChecker:
    version = "tree-1"

    def conclude(self, problem: Problem, evidence: Sequence[Evidence]) -> int:
        try:
            family = family_of(problem)
            bounds = [_bound_of_round(family, goal) for goal in evidence]
        except InputError as error:
            raise FlawedProof(str(error)) from error
        bound = problem.tightest(family.first_bound, *bounds)
        assert bound is not None
        return bound


def _bound_of_round(family: Family, goal: Evidence) -> int:
    name, problem = f"goal {quoted(goal.id)}", family.problem
    if goal.solver != family.solver:
        raise FlawedProof(f"{name} was not run by {family.solver}")
    if not (isinstance(goal.args, dict) and set(goal.args) == {"aim"} and isinstance(goal.args["aim"], str)):
        raise FlawedProof(f"{name} must have an aim, and no other argument")
    check_tiling(Interval.from_json(job.scope) for job in goal.jobs)
    aim = from_text(goal.args["aim"])
    if any(problem.better(aim, job.bound) for job in goal.jobs):
        raise FlawedProof(f"a job of {name} claims more than it searched for")
    if not problem.rules.maximise and aim > MAX_SUMS_AIM:
        raise FlawedProof(f"{name} aims above the exact search's limit")
    return problem.loosest(job.bound for job in goal.jobs)
