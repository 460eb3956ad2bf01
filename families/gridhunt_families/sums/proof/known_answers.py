"""A board goal's job that must find a given game, or a better one."""

from collections import Counter
from itertools import accumulate

from gridhunt_families.distances import by_distance
from gridhunt_families.sums.proof.scopes import Cut, Scope
from gridhunt_families.sums.proof.terms import SOLVER, Question, Rule, doubling_table
from gridhunt_families.sums.rules import SumsRules
from gridhunt_plans.known_answers import KnownAnswer
from gridhunt_puzzles.referee import Game, Problem

_FOR_CHAMPIONS_ONLY: tuple[Rule, ...] = ("symmetry", "dominance", "scaled")  # the game may be a poor one


def known_answer(problem: Problem, best: Game | None) -> KnownAnswer:
    """With no symmetry a key is the filled cells, so a cut at every depth leaves one order."""
    board = problem.board
    game = best or problem.replay(by_distance(board, [0]))
    keys = accumulate(1 << cell for cell in _search_order(game))
    scope = Scope(cuts=tuple(Cut(depth, key, key + 1) for depth, key in enumerate(keys, start=1)))
    tables = (doubling_table(board),)
    question = Question(tables=tables, form=problem.rules.name, threshold=game.score - 1, off=_FOR_CHAMPIONS_ONLY)
    return KnownAnswer.of(SOLVER, question, scope, game.score)


def _search_order(game: Game) -> list[int]:
    """The game as the search plays it.

    A cell waits until it is next to a filled one, which loses no counted path.
    Then the cells are sorted by weight, which keeps every edge's direction.
    """
    waiting = list(game.order)
    if not (rules := game.problem.rules_as(SumsRules)).first_cell_starts:
        last = max(turn for turn, cell in enumerate(waiting) if game.values[cell] == game.score or rules.scores_last)
        waiting = waiting[last::-1] + waiting[last + 1 :]
    weights: dict[int, int] = {}
    pending = Counter(waiting[:1])
    while waiting:
        waiting.remove(cell := next(cell for cell in waiting if pending[cell]))
        weights[cell] = pending[cell]
        pending.update(dict.fromkeys(game.problem.board.adjacency[cell], weights[cell]))
    return sorted(weights, key=weights.__getitem__)
