"""A family of solitaires that is proved by a depth-first search."""

from abc import abstractmethod

from gridhunt_plans.family import SolitaireFamily
from gridhunt_plans.protocol import Checker, ExactPlan, Json, Listing
from gridhunt_plans.request import SearchRequest
from gridhunt_plans.tree_proof.specs import TreeSpec
from gridhunt_puzzles.digits import to_text
from gridhunt_puzzles.referee import Problem


class TreeFamily(SolitaireFamily):
    @abstractmethod
    def tree(self, problem: Problem) -> TreeSpec:
        """Raises InputError for a board that is too large."""

    def proof(self, request: SearchRequest) -> ExactPlan:
        from gridhunt_plans.tree_proof.plan import ProofPlan

        return ProofPlan(request, self.tree(request.problem))

    def estimate(self, request: SearchRequest) -> ExactPlan:
        from gridhunt_plans.tree_proof.estimate import EstimatePlan

        return EstimatePlan(request, self.tree(request.problem))

    def checker(self) -> Checker:
        from gridhunt_plans.tree_proof.checker import ProofChecker

        return ProofChecker(self.tree)

    def listing(self, problem: Problem, memo: Json, optimum: int) -> Listing:
        """Aims just short of the optimum, and never raises the aim."""
        from gridhunt_plans.tree_proof.intervals import Interval
        from gridhunt_plans.tree_proof.walk import TreeArgs

        aim = optimum - 1 if problem.rules.maximise else optimum + 1
        return Listing(self.exact, TreeArgs(aim=to_text(aim), order=self.tree(problem).order, ties=True), Interval())
