"""A plug-in's rules as a family of one puzzle, which the general engines serve."""

from collections.abc import Sequence

from gridhunt_families.plugins.api import Solitaire
from gridhunt_families.plugins.plays import defines
from gridhunt_families.plugins.rules import PluginSolitaire, samples
from gridhunt_plans.family import Family, Step
from gridhunt_plans.minimax.family import GameFamily
from gridhunt_plans.protocol import ONE_GAME
from gridhunt_plans.request import SearchRequest
from gridhunt_plans.tree_proof.family import TreeFamily
from gridhunt_plans.tree_proof.intervals import Key, key_of
from gridhunt_plans.tree_proof.specs import TreeSpec
from gridhunt_puzzles.referee import Game, Problem
from gridhunt_puzzles.rules import Rules

_SOLITAIRE_SOLVERS = {
    "general.beam": "gridhunt_kernels.general.beam:Beam",
    "general.anneal": "gridhunt_kernels.general.anneal:Annealer",
    "general.exchange": "gridhunt_kernels.general.exchange:Exchanger",
    "general.own": "gridhunt_kernels.general.own:OwnSearch",
    "general.exact": "gridhunt_kernels.general.exact:ExactSearch",
}
_ANALYSIS = "gridhunt_kernels.general.minimax:PluginAnalysis"
_GAME_SOLVERS = {
    "general.minimax": "gridhunt_kernels.minimax:ExactSolver",
    "minimax.opponent": "gridhunt_kernels.minimax:Opponent",
    "games.audit": "gridhunt_kernels.minimax:Audit",
}


class _Solitaire(TreeFamily):
    def cycle(self, request: SearchRequest) -> Sequence[Step]:
        """A beam needs a guess or a bound to rank by. Without one, annealing gets most of the time."""
        rules, anneal, beam = request.problem.rules_as(PluginSolitaire), self.anneal, self.beam
        if rules.is_placement:
            annealing: list[Step] = [(anneal, "whole"), (anneal, "best"), (anneal, "whole"), (anneal, "member")]
            return [*annealing, *annealing, (beam, "whole")]
        if isinstance(rules.puzzle, Solitaire) or not any(defines(rules.puzzle, name) for name in ("guess", "bound")):
            return super().cycle(request)
        return [
            *((beam, "whole"), (beam, "next"), (beam, "best"), (beam, "whole"), (beam, "member"), (anneal, "best")),
            *((beam, "whole"), (beam, "leader"), (beam, "member"), (beam, "next"), (anneal, "whole")),
        ]

    def tree(self, problem: Problem) -> TreeSpec:
        """A plug-in's scores may have any sign or scale, so it gets one round."""
        board, moves = problem.board, problem.rules.next_moves(problem.board, ())
        labels = [(key_of((move,)), board.moves_text([move])) for move in moves]
        warm_up = ONE_GAME if board.size <= 12 else min(board.size / 100, 3.0)
        return TreeSpec(problem, self, _first_bound, _key_of, None, warm_up, labels)


def _key_of(game: Game) -> Key:
    return key_of(tuple(sorted(game.order)) if game.problem.rules.is_placement else game.order)


def _first_bound(problem: Problem) -> int | None:
    rules = problem.rules_as(PluginSolitaire)
    samples(rules, problem.board)  # which test it
    return rules.begin(problem.board).bound()


def family_for(rules: Rules) -> Family:
    if not isinstance(rules, PluginSolitaire):
        return GameFamily(puzzles=[rules], solvers=_GAME_SOLVERS, exact="general.minimax", analysis=_ANALYSIS)
    own = "general.own" if isinstance(rules.puzzle, Solitaire) and defines(rules.puzzle, "search") else None
    return _Solitaire(
        puzzles=[rules],
        solvers=_SOLITAIRE_SOLVERS,
        exact="general.exact",
        anneal=own or ("general.exchange" if rules.is_placement else "general.anneal"),
        beam=own or "general.beam",
        last_effort=4.0 if own else 300.0,
    )
