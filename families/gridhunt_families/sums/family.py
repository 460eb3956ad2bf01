"""The two families of the Grid of Sums: the forms that maximise, and those that minimise."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from gridhunt_families.sums.min_proof.tree import tree_of
from gridhunt_families.sums.rules import SUMS
from gridhunt_plans.family import Origin, SolitaireFamily, Step
from gridhunt_plans.protocol import Checker, ExactPlan, Json, Listing
from gridhunt_plans.request import SearchRequest
from gridhunt_plans.tree_proof.family import TreeFamily
from gridhunt_plans.tree_proof.specs import TreeSpec
from gridhunt_puzzles.referee import Game, Problem

_ANNEALING_CELLS = 100  # above it, the beam does better than annealing from nothing
_LAYOUT_CELLS = 64  # above it, layouts do better than either. Below it, the best game is often no strip
_ANNEAL, _BEAM, _LAYOUT = "sums.anneal", "sums.beam", "sums.layout"
_LAYOUT_ORIGINS: list[Origin] = ["whole", "whole", "whole", "member", *("whole", "mates", "member") * 2, "mates"]
_OEIS_FACTS = Path(__file__).with_name("oeis.json")


class _Maximising(SolitaireFamily):
    def cycle(self, request: SearchRequest) -> Sequence[Step]:
        board = request.problem.board
        has_layouts = board.is_rectangle and min(board.rows, board.columns) >= 6 and board.lattice == "king"
        is_large = board.size > (_LAYOUT_CELLS if has_layouts else _ANNEALING_CELLS)
        others = self.beam_cycle() if is_large else super().cycle(request)
        if not has_layouts or board.size < _LAYOUT_CELLS or request.opening:  # a layout keeps no prefix
            return others
        layouts = [(_LAYOUT, origin) for origin in _LAYOUT_ORIGINS]
        return [*layouts, (_ANNEAL, "best")] if is_large else [layouts[0], *others]

    def proof(self, request: SearchRequest) -> ExactPlan:
        from gridhunt_families.sums.proof.plan import ProofPlan

        return ProofPlan(request)

    def estimate(self, request: SearchRequest) -> ExactPlan:
        from gridhunt_families.sums.proof.costs import EstimatePlan

        return EstimatePlan(request)

    def checker(self) -> Checker:
        from gridhunt_families.sums.proof.checker import ProofChecker

        return ProofChecker()

    def listing(self, problem: Problem, memo: Json, optimum: int) -> Listing:
        from gridhunt_families.sums.proof.ties import listing

        return listing(problem, memo, optimum)


class _Minimising(TreeFamily):
    def cycle(self, request: SearchRequest) -> Sequence[Step]:
        """A large board gains most from reheating the games that it has."""
        if request.problem.board.size <= _ANNEALING_CELLS:
            return super().cycle(request)
        return [
            *((_ANNEAL, "whole"), (_ANNEAL, "whole"), (_ANNEAL, "best"), (_ANNEAL, "next")),
            *((_ANNEAL, "member"), (_ANNEAL, "whole"), (_ANNEAL, "best"), (_ANNEAL, "leader")),
        ]

    def tree(self, problem: Problem) -> TreeSpec:
        return tree_of(problem, self)

    def proof(self, request: SearchRequest) -> ExactPlan:
        from gridhunt_families.sums.min_proof.plan import ProofPlan

        return ProofPlan(request, self.anneal, super().proof)

    def checker(self) -> Checker:
        from gridhunt_families.sums.min_proof.checker import MinimisingChecker

        return MinimisingChecker(self.tree)

    def certificate(self, game: Game, bound: str, manifest: Json) -> Mapping[str, Json]:
        from gridhunt_families.sums.min_proof.refutation import refutation_for

        return refutation_for(game, bound, manifest)


MAXIMISING = _Maximising(
    puzzles=[rules for rules in SUMS if rules.maximise],
    solvers={
        _ANNEAL: "gridhunt_kernels.sums.anneal.maximiser:MaximisingJob",
        _BEAM: "gridhunt_kernels.sums.beam.solver:Beam",
        _LAYOUT: "gridhunt_kernels.sums.layout.solver:LayoutSearch",
        "sums.exact": "gridhunt_kernels.sums.exact.solver:ExactSearch",
        "sums.ties": "gridhunt_kernels.sums.exact.solver:Ties",
    },
    exact="sums.exact",
    oeis_facts=_OEIS_FACTS,
    anneal=_ANNEAL,
    beam=_BEAM,
)
MINIMISING = _Minimising(
    puzzles=[rules for rules in SUMS if not rules.maximise],
    solvers={
        _ANNEAL: "gridhunt_kernels.sums.anneal.minimiser:MinimisingJob",
        "sums.min": "gridhunt_kernels.sums.min_exact:ExactSearch",
        "sums.sat": "gridhunt_kernels.sums.sat:SatSearch",
    },
    exact="sums.min",
    oeis_facts=_OEIS_FACTS,
    anneal=_ANNEAL,
    beam=_ANNEAL,  # it builds greedy games, which a beam beat on no board
)
