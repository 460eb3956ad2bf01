"""A plug-in's class as a family of one puzzle, which the general engines serve."""

from gridhunt_families.plugins.adapters import PluginSolitaire, as_rules
from gridhunt_plans.family import Family
from gridhunt_plans.minimax.family import GameFamily
from gridhunt_plans.protocol import ONE_GAME
from gridhunt_plans.tree_proof.family import TreeFamily
from gridhunt_plans.tree_proof.specs import TreeSpec, check_size
from gridhunt_puzzles.referee import Problem

_SOLITAIRE_SOLVERS = {
    "general.anneal": "gridhunt_kernels.general.anneal:Annealer",
    "general.own": "gridhunt_kernels.general.own:OwnSearch",
    "general.exact": "gridhunt_kernels.general.exact:ExactSearch",
}
_GAME_SOLVERS = {
    "general.minimax": "gridhunt_kernels.general.minimax:Minimax",
    "general.opponent": "gridhunt_kernels.general.opponent:Opponent",
    "games.audit": "gridhunt_kernels.games.audit.solver:Audit",
}


class _Solitaire(TreeFamily):
    def tree(self, problem: Problem) -> TreeSpec:
        """A plug-in's scores may have any sign or scale, so it gets one round."""
        check_size(problem)
        board = problem.board
        labels = [((cell,), board.moves_text([cell])) for cell in range(board.size)]
        warm_up = ONE_GAME if board.size <= 12 else min(board.size / 20, 3.0)
        return TreeSpec(problem, self, _first_bound, None, warm_up, labels)


def _first_bound(problem: Problem) -> int | None:
    rules = problem.rules_as(PluginSolitaire)
    return rules.bound(rules.stepper.start(problem.board))


def as_family(name: str, definition: object) -> Family:
    """Raises TypeError or InputError if it is not a whole puzzle."""
    rules = as_rules(name, definition)
    if not isinstance(rules, PluginSolitaire):
        return GameFamily(puzzles=[rules], solvers=_GAME_SOLVERS, exact="general.minimax", opponent="general.opponent")
    search = "general.own" if rules.stepper.overrides("search") else "general.anneal"
    return _Solitaire(puzzles=[rules], solvers=_SOLITAIRE_SOLVERS, exact="general.exact", anneal=search, beam=search)
