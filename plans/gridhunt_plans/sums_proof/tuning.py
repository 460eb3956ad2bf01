"""The bonuses and budgets that suit a board. They bear on speed alone."""

from gridhunt_plans.sums_proof.terms import SEEDS, Bonus, Table
from gridhunt_plans.warm_start import ONE_GAME
from gridhunt_puzzles.boards import Board
from gridhunt_puzzles.referee import Problem

_FULL_SPEED_CELLS = 64
_MOST_FIRST_BUDGET = 1_000_000

# By the neighbours, and the degree of an inner cell.
_BONUSES: dict[tuple[str | None, int], tuple[Bonus, ...]] = {
    ("king", 8): (
        Bonus((116, 116, 116, 116, 102, 102), (113, 107, 103), ((32,), (32, 33), (34, 34, 36), (36, 34, 36, 37))),
    ),
    (None, 6): (Bonus((112, 112, 112, 112, 104)), Bonus((110, 110, 110, 110, 103), (115, 108, 103))),
    ("edge", 4): (Bonus((123, 123, 123, 118)), Bonus((116, 116, 116, 115))),
}


def blank_tables(problem: Problem) -> list[Table]:
    board = problem.board
    bonuses = _BONUSES.get((board.neighbours, max(map(len, board.adjacency))), ())
    if board.kind == "graph" or board.size < 20 or not bonuses:
        bonuses = (Bonus(),)
    return [Table(bonus, SEEDS[problem.rules.name] == 1) for bonus in bonuses]


def _weight(board: Board) -> float:
    """The cells of a king board that is as hard. With edge neighbours, far more games are nearly best."""
    return board.size * (1.18 if board.neighbours == "edge" else 1)


def goes_by_stages(board: Board) -> bool:
    """Whether to tighten the tables only as the need shows, with a bound from each stage."""
    return board.neighbours is None or _weight(board) > _FULL_SPEED_CELLS


def draft_budget(board: Board) -> int:
    """The states for a block of a draft table."""
    return 2 * board.size**2


def balanced_budget(board: Board) -> int:
    """The states for a block of a table, beyond which a tighter table does not repay its cost."""
    return int(130_000 * 6.2 ** ((_weight(board) - 49) / 15))


def first_budget(board: Board) -> int:
    return min(balanced_budget(board), _MOST_FIRST_BUDGET)


def last_search_nodes(board: Board) -> int:
    """A guess, by which work is shared out and progress is shown."""
    return int(800_000 * 22 ** ((_weight(board) - 49) / 15))


def warm_up(board: Board) -> float:
    most = 10.0 if min(board.rows, board.columns) > 4 else 0.5  # narrow boards are easy
    return ONE_GAME if board.size <= 30 else min(most, 0.3 * 2 ** ((_weight(board) - 49) / 5))
