"""The part of an audit that needs no search."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

from pydantic import TypeAdapter, ValidationError

from gridhunt_families.sums.min_proof.questions import SOLVER, Cube, Question
from gridhunt_families.sums.min_proof.tree import clique_bound
from gridhunt_plans.protocol import Checker, Evidence, FlawedProof
from gridhunt_puzzles.errors import InputError, quoted
from gridhunt_puzzles.referee import Problem

_CUBES = TypeAdapter(list[Cube])


class ProofChecker:
    def __init__(self, depth_first: Checker) -> None:
        self._depth_first_checker, self.version = depth_first, depth_first.version  # its rounds mean the same here

    def conclude(self, problem: Problem, evidence: Sequence[Evidence]) -> int:
        bounds = [_bound_of_question(problem, goal) for goal in evidence if goal.solver == SOLVER]
        if rounds := [goal for goal in evidence if goal.solver != SOLVER]:
            bounds.append(self._depth_first_checker.conclude(problem, rounds))
        return max([clique_bound(problem), *bounds])


def _bound_of_question(problem: Problem, goal: Evidence) -> int:
    name = f"goal {quoted(goal.id)}"
    try:
        question = Question.model_validate(goal.args)
        cubes = sorted(_CUBES.validate_python([job.scope for job in goal.jobs]))
        edges = question.edges(problem.board)
    except ValidationError:
        raise FlawedProof(f"{name} must have a limit and cells, and its jobs lists of directions") from None
    except InputError as error:
        raise FlawedProof(f"{name}: {error}") from None
    if any(len(cube) > len(edges) for cube in cubes):
        raise FlawedProof(f"a job of {name} directs more edges than there are")
    if any(after[: len(cube)] == cube for cube, after in pairwise(cubes)):
        raise FlawedProof(f"two jobs of {name} overlap")
    if sum(Fraction(1, 2 ** len(cube)) for cube in cubes) != 1:
        raise FlawedProof(f"the jobs of {name} leave a gap")
    if any(job.bound > question.limit + 1 for job in goal.jobs):
        raise FlawedProof(f"a job of {name} claims more than it searched for")
    return min(job.bound for job in goal.jobs)
