"""How to list the best games of the maximising forms of Sums. docs/proofs/optima.md has the argument."""

from collections.abc import Iterable, Iterator

from gridhunt_families.sums.proof.memo import Memo
from gridhunt_families.sums.proof.terms import Question, Rule, Scope, doubling_table
from gridhunt_families.sums.rules import SumsRules
from gridhunt_plans.optima import MAX_OPTIMA
from gridhunt_plans.protocol import Json, Listing
from gridhunt_puzzles.boards import Board, Order
from gridhunt_puzzles.referee import Game, Problem

_MOST_PARTIAL_GRIDS = 20 * MAX_OPTIMA


def listing(problem: Problem, memo: Json, optimum: int) -> Listing:
    board = problem.board
    tables = tuple(work.table for work in Memo.model_validate(memo).tables if work.finished(board))
    off: tuple[Rule, ...] = ("dominance", "symmetry") if _has_twins(board) else ("dominance",)
    question = Question(
        tables=tables or (doubling_table(board),), form=problem.rules.name, threshold=optimum - 1, off=off
    )
    return Listing("sums.ties", question, Scope())


def _has_twins(board: Board) -> bool:
    closed = {frozenset((cell, *around)) for cell, around in enumerate(board.adjacency)}
    return min(len(closed), len(set(board.adjacency))) < board.size


def completions(games: Iterable[Game]) -> list[Order]:
    """One order for each grid that has the same score as one of these games, and the same numbers on its paths."""
    cores = {(game.problem, game.score, core) for game in games for core in _cores(game)}
    return [order for problem, score, core in cores for order in _games_with(problem, dict(core), score)]


def _cores(game: Game) -> Iterator[frozenset[tuple[int, int]]]:
    """For each cell that holds the score: the cells that feed it and hold more than 1, with their numbers."""
    values, turn = [value or 0 for value in game.values], {cell: i for i, cell in enumerate(game.order)}
    for last in (cell for cell in game.order if values[cell] == game.score):
        feeding = {last}
        for cell in reversed(game.order[: turn[last]]):
            if any(other in feeding and turn[other] > turn[cell] for other in game.problem.board.adjacency[cell]):
                feeding.add(cell)
        yield frozenset((cell, values[cell]) for cell in feeding if values[cell] > 1)


def _games_with(problem: Problem, core: dict[int, int], score: int) -> list[Order]:
    """By plain search over the partial grids in which the core's cells hold their numbers, or still can."""
    board, seen = problem.board, 0
    orders: dict[object, Order] = {(): ()}
    for move in range(board.size):
        grown: dict[object, Order] = {}
        for order in orders.values():
            for longer, values in _moves(problem, order, core):
                if move + 1 < board.size or problem.rules.score(board, longer, values) == score:
                    grown[tuple(values)] = longer
        orders = grown
        if (seen := seen + len(orders)) > _MOST_PARTIAL_GRIDS:
            raise OverflowError("too many cells of the best games are free to list them all")
    return list(orders.values())


def _moves(problem: Problem, order: Order, core: dict[int, int]) -> Iterator[tuple[Order, list[int | None]]]:
    adjacency, before = problem.board.adjacency, problem.rules.play(problem.board, order)
    seeding = len(order) < problem.rules_as(SumsRules).seeds

    def pending(cell: int, values: list[int | None]) -> int:
        return sum(values[other] or 0 for other in adjacency[cell])

    for cell in range(problem.board.size):
        if before[cell] is not None or (cell in core and (seeding or pending(cell, before) != core[cell])):
            continue
        if cell and not order and problem.rules_as(SumsRules).first_cell_starts:
            return
        values = problem.rules.play(problem.board, longer := (*order, cell))
        waiting = (other for other in adjacency[cell] if other in core and values[other] is None)
        if all(pending(other, values) <= core[other] for other in waiting):
            yield longer, values
