"""The part of an audit that needs no search, and a job whose answer is known."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate

from pydantic import ValidationError

from gridhunt_families.sums.proof import terms
from gridhunt_families.sums.proof.terms import MAX_CELLS, SOLVER, Cut, Question, Scope, Table, require
from gridhunt_families.sums.rules import SumsRules
from gridhunt_plans.protocol import Evidence, FlawedProof, KnownAnswer
from gridhunt_puzzles.boards import Board
from gridhunt_puzzles.referee import Game, Problem
from gridhunt_puzzles.validation import first_complaint

_ASKED = {"tables", "form", "threshold", "first"}  # any other argument of the solver must have its default


class ProofChecker:
    version = terms.VERSION

    def conclude(self, problem: Problem, evidence: Sequence[Evidence]) -> int:
        board, rules = problem.board, problem.rules_as(SumsRules)
        require(board.size <= MAX_CELLS, f"no proof covers a board of more than {MAX_CELLS} cells")
        goals = [(_question_of(goal, board), goal) for goal in evidence]
        bounds, proved = [terms.formula_bound(board)], set[Table]()
        for question, goal in sorted(goals, key=lambda pair: (pair[0].form is not None, pair[0].first)):
            bound = _bound_of(goal, question)
            if question.form is None:
                assumed = question.tables[0].head(question.first - 1)
                require(not assumed.entries or assumed in proved, f"{goal.id!r} assumes entries that no goal proves")
                proved.add(question.proved_table(bound, board))
            else:
                require(question.form in (rules.name, rules.bounded_by), f"{goal.id!r} is about another puzzle")
                require(proved.issuperset(question.tables), f"{goal.id!r} assumes a table that no goals prove")
                bounds.append(bound)
        for table in proved:
            if len(table.entries) == board.size and (rules.seeds == 1 or not table.one_sink):
                bounds.append(table.board_bound(board))
        return min(bounds)

    def known_answers(self, problem: Problem, solver: str, best: Game | None) -> list[KnownAnswer]:
        return [known_answer(problem, best)] if solver == SOLVER else []


def _question_of(goal: Evidence, board: Board) -> Question:
    try:
        question = Question.model_validate(goal.args)
    except ValidationError as error:
        raise FlawedProof(f"the args of {goal.id!r} are malformed: {first_complaint(error.errors())}") from None
    require(not question.model_dump(exclude=_ASKED, exclude_defaults=True), f"{goal.id!r} changes how it is searched")
    question.check(board)
    return question


def _bound_of(goal: Evidence, question: Question) -> int:
    require(goal.solver == SOLVER, f"{goal.id!r} is not an exact search of the Grid of Sums")
    require(all(isinstance(job.scope, str) for job in goal.jobs), f"a scope of {goal.id!r} is more than its cuts")
    scopes = [Scope.model_validate(job.scope).cuts for job in goal.jobs]
    require(tiles(scopes), f"the jobs of {goal.id!r} do not cover its space exactly once")
    require(
        all(job.bound >= question.threshold for job in goal.jobs),
        f"a job of {goal.id!r} reports a bound below its threshold",
    )
    return max(job.bound for job in goal.jobs)


def tiles(scopes: Sequence[tuple[Cut, ...]]) -> bool:
    """Whether the scopes are the leaves of a tree in which each node is cut, at one depth, into adjoining ranges."""
    pending = [list(scopes)]
    while pending:
        node = pending.pop()
        if node == [()]:
            continue
        if not node or () in node:
            return False
        children, reached = defaultdict(list), 0
        for scope in node:
            children[scope[0]].append(scope[1:])
        for cut in sorted(children):
            if cut.depth != node[0][0].depth or cut.low != reached or cut.high <= cut.low:
                return False
            reached = cut.high
        if reached != terms.KEY_END:
            return False
        pending.extend(children.values())
    return True


_FOR_CHAMPIONS_ONLY: tuple[terms.Rule, ...] = ("symmetry", "dominance", "scaled")  # the game may be a poor one


def known_answer(problem: Problem, best: Game | None) -> KnownAnswer:
    """With no symmetry a key is the filled cells, so a cut at every depth leaves one order."""
    board = problem.board
    game = best or problem.replay(board.distances(0))
    keys = accumulate(1 << cell for cell in _search_order(game))
    scope = Scope(cuts=tuple(Cut(depth, key, key + 1) for depth, key in enumerate(keys, start=1)))
    tables = (terms.doubling_table(board),)
    question = Question(tables=tables, form=problem.rules.name, threshold=game.score - 1, off=_FOR_CHAMPIONS_ONLY)
    return KnownAnswer(SOLVER, question, scope, game.score)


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
