"""The order behind a grid of the Game of Differences: its numbers are the order."""

from collections import Counter
from collections.abc import Sequence

from gridhunt_puzzles.boards import Board, Order
from gridhunt_puzzles.rules import WrongGrid, wrong_cell

_MAX_SUSPECTS = 8  # each costs a pass over the board


def find_order(board: Board, cells: Sequence[int | None]) -> Order:
    """The path 1, 2, 3, ... A 0 stands for an empty cell. Raises WrongGrid if some number is not on the path."""
    values = [value or None for value in cells]
    path = _longest_path(board, values)
    on_path = set(path)
    strays = [cell for cell, value in enumerate(values) if value and cell not in on_path]
    if not strays:
        return path

    def touches(cell: int, value: int) -> bool:
        return any(values[other] == value for other in board.adjacency[cell])

    due, counts = len(path) + 1, Counter(values)

    def suspicion(cell: int) -> tuple[bool, bool, bool]:
        value = values[cell]
        misplaced = value is not None and (counts[value] > 1 or not touches(cell, value - 1))
        return touches(cell, due + 1), misplaced, value is None or not touches(cell, value + 1)

    faults = sum(not touches(cell, (values[cell] or 0) - 1) or counts[values[cell]] > 1 for cell in strays)
    open_cells = [cell for cell in (board.adjacency[path[-1]] if path else range(board.size)) if cell not in on_path]
    if not open_cells:
        raise wrong_cell(board, strays[0], values[strays[0]], None, faults)
    suspects = sorted(open_cells, key=suspicion, reverse=True)[:_MAX_SUSPECTS]
    cell = next((cell for cell in suspects if _is_game(board, [*values[:cell], due, *values[cell + 1 :]])), suspects[0])
    error = wrong_cell(board, cell, values[cell], due, faults)
    if path and due in values:
        apart = f"the {due} at {board.label(values.index(due))} is not a neighbour of {board.label(path[-1])}"
        raise WrongGrid(f"{error}: {apart}", faults).about(**error.facts)
    raise error


def _is_game(board: Board, values: Sequence[int | None]) -> bool:
    path = _longest_path(board, values)
    return len(path) == sum(map(bool, values)) and all(values[cell] for cell in board.adjacency[path[-1]])


def _longest_path(board: Board, values: Sequence[int | None]) -> Order:
    """A wrong cell may repeat a number, so every branch is followed."""
    paths: dict[int, Order] = {cell: (cell,) for cell, value in enumerate(values) if value == 1}  # by their ends
    longest: Order = ()
    while paths:
        due = len(longest := next(iter(paths.values()))) + 1
        paths = {cell: (*paths[end], cell) for end in paths for cell in board.adjacency[end] if values[cell] == due}
    return longest
