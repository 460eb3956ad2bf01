"""The bonuses and budgets that suit a board. They bear on speed alone."""

from gridhunt_plans.sums_proof.terms import SEEDS, Bonus, Table
from gridhunt_puzzles.referee import Problem

_FULL_SPEED_CELLS = 64
_MOST_FIRST_BUDGET = 600_000

# By the degree of an inner cell: the bonuses for corners and edges, and for thin cells.
_BONUSES = {
    ("king", 8): (Bonus((120, 120, 120, 120, 106, 106)), Bonus((118, 118, 118, 118, 105, 105), (115, 110, 105))),
    (None, 6): (Bonus((112, 112, 112, 112, 104)), Bonus((110, 110, 110, 110, 103), (115, 108, 103))),
    ("edge", 4): (Bonus((108, 108, 108, 103)),),
}


def blank_tables(problem: Problem) -> list[Table]:
    board = problem.board
    bonuses = _BONUSES.get((board.neighbours, max(map(len, board.adjacency))), ())
    if board.kind == "graph" or board.size < 20 or not bonuses:
        bonuses = (Bonus(),)
    return [Table(bonus, SEEDS[problem.rules.name] == 1) for bonus in bonuses]


def draft_budget(cells: int) -> int:
    """The states for a block of a draft table."""
    return 2 * cells**2


def balanced_budget(cells: int) -> int:
    """The states for a block of a table, at which the tables cost about as much as the last search."""
    return int(40_000 * 12 ** ((cells - 49) / 15))


def first_budget(cells: int) -> int:
    return min(balanced_budget(cells), _MOST_FIRST_BUDGET)


def goes_by_stages(problem: Problem) -> bool:
    """Whether to tighten the tables only as the need shows, with a bound from each stage."""
    return problem.board.size > _FULL_SPEED_CELLS or problem.board.neighbours != "king"


def last_search_nodes(cells: int) -> int:
    """A guess, by which work is shared out and progress is shown."""
    return int(1_200_000 * 40 ** ((cells - 49) / 15))


def warm_up(cells: int) -> float:
    return 0.0 if cells <= 30 else min(20.0, 0.3 * 2 ** ((cells - 49) / 5))
