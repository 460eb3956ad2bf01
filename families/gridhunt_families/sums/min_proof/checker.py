"""The part of an audit that needs no search."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

from pydantic import TypeAdapter, ValidationError

from gridhunt_families.sums.min_proof.questions import SOLVER, Cube, Question, max_limit
from gridhunt_families.sums.min_proof.tree import clique_bound, directions
from gridhunt_plans.protocol import Evidence, FlawedProof, KnownAnswer
from gridhunt_plans.tree_proof.checker import ProofChecker
from gridhunt_puzzles.errors import InputError, quoted
from gridhunt_puzzles.referee import Game, Problem

_CUBES = TypeAdapter(list[Cube])
_QUICK_CELLS, _QUICK_LIMIT = 25, 16  # the formula of a question within these is built in a few milliseconds


class MinimisingChecker(ProofChecker):
    """A proof may have questions for SAT, and rounds of the depth-first search."""

    def conclude(self, problem: Problem, evidence: Sequence[Evidence]) -> int:
        bounds = [_bound_of_question(problem, goal) for goal in evidence if goal.solver == SOLVER]
        if rounds := [goal for goal in evidence if goal.solver != SOLVER]:
            bounds.append(super().conclude(problem, rounds))
        return max([clique_bound(problem), *bounds])

    def known_answers(self, problem: Problem, solver: str, best: Game | None) -> list[KnownAnswer]:
        """For SAT, the cube of one game on some of the cells. Leaving out the others raises no number."""
        if solver != SOLVER:
            return super().known_answers(problem, solver, best)
        board, game = problem.board, best or problem.replay(problem.board.distances(0))
        limit = min(game.score, max_limit(board), _QUICK_LIMIT)
        cells = [cell for cell in board.inmost_first() if (game.values[cell] or 0) <= limit][:_QUICK_CELLS]
        question = Question(limit=limit, cells=cells)
        cube = directions(game, question.edges(board))
        return [KnownAnswer(SOLVER, question, cube, limit, reports_game=len(cells) == board.size)]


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
