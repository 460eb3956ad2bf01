"""The part of an audit that needs no search."""

from collections.abc import Callable, Sequence

from pydantic import ValidationError

from gridhunt_plans.protocol import Evidence, FlawedProof, KnownAnswer
from gridhunt_plans.registry import family_of
from gridhunt_plans.tree_proof.intervals import Interval, check_tiling
from gridhunt_plans.tree_proof.specs import TreeSpec
from gridhunt_plans.tree_proof.walk import RoundArgs, TreeArgs
from gridhunt_puzzles.digits import from_text, to_text
from gridhunt_puzzles.errors import InputError, quoted
from gridhunt_puzzles.referee import Game, Problem


class ProofChecker:
    version = "tree-1"

    def __init__(self, tree: Callable[[Problem], TreeSpec]) -> None:
        self._tree = tree

    def conclude(self, problem: Problem, evidence: Sequence[Evidence]) -> int:
        try:
            spec = self._tree(problem)
            bounds = [_bound_of_round(spec, goal) for goal in evidence]
        except InputError as error:
            raise FlawedProof(str(error)) from error
        bound = problem.tightest(spec.first_bound, *bounds)
        if bound is None:
            raise FlawedProof("it has no goal, and the puzzle has no bound without one")
        return bound

    def known_answers(self, problem: Problem, solver: str, best: Game | None) -> list[KnownAnswer]:
        """The scope of one game, aimed just short of its score."""
        if solver != family_of(problem.rules).exact:
            return []
        spec = self._tree(problem)
        game = best or (problem.replay(spec.any_game) if spec.any_game else None)
        if game is None or (aim := game.score + (-1 if problem.rules.maximise else 1)) > spec.max_aim:
            return []
        key, args = spec.key_of(game), TreeArgs(aim=to_text(aim), order=spec.order, off=("symmetry",))
        return [KnownAnswer(solver, args, Interval(key, (*key, 0)), game.score)]


def _bound_of_round(spec: TreeSpec, goal: Evidence) -> int:
    name, problem = f"goal {quoted(goal.id)}", spec.problem
    if goal.solver != spec.family.exact:
        raise FlawedProof(f"{name} was not run by {spec.family.exact}")
    try:
        aim = from_text(RoundArgs.model_validate(goal.args).aim)
    except ValidationError:
        raise FlawedProof(f"{name} must have an aim, and no other argument") from None
    check_tiling(Interval.from_json(job.scope) for job in goal.jobs)
    if any(problem.better(aim, job.bound) for job in goal.jobs):
        raise FlawedProof(f"a job of {name} claims more than it searched for")
    if aim > spec.max_aim:
        raise FlawedProof(f"{name} aims above the exact search's limit")
    return problem.loosest(job.bound for job in goal.jobs)
