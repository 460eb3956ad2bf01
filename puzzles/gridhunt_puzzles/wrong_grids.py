"""What is wrong with a grid that no order produces."""

from gridhunt_puzzles.boards import Board
from gridhunt_puzzles.digits import to_text
from gridhunt_puzzles.errors import IllegalGame, InputError


class WrongGrid(IllegalGame):
    def __init__(self, message: str, faults: int = 1, slip: tuple[int, int] | None = None) -> None:
        super().__init__(message)
        self.faults = faults  # about how many cells are wrong: the reading with fewest is the one to report
        self.slip = slip  # what the cell holds and what it should


class Undecided(InputError):
    """The search for an order gave up, so the grid may or may not be legal."""


def wrong_cell(board: Board, cell: int, held: int | None, due: int | None, faults: int = 1) -> WrongGrid:
    holds = "is empty" if held is None else f"holds {to_text(held)}"
    should = "be empty" if due is None else f"hold {to_text(due)}"
    slip = None if held is None or due is None else (held, due)
    error = WrongGrid(f"cell {board.label(cell)} {holds}, but should {should}", faults, slip)
    return error.about(cell=board.cells[cell], due=None if due is None else to_text(due))
