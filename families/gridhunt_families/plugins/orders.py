"""The order behind a plug-in's grid, by trying each legal move that writes what the grid shows."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from gridhunt_families.plugins.api import Position
from gridhunt_puzzles.boards import Board, Order
from gridhunt_puzzles.wrong_grids import Undecided, WrongGrid, wrong_cell

if TYPE_CHECKING:
    from gridhunt_families.plugins.adapters import PluginSolitaire

_MAX_WORK = 30_000_000  # about 2 s
_MOVE_WORK = 100  # of trying one move, plus 1 for every 2 cells of the board


def find_order(rules: "PluginSolitaire", board: Board, cells: Sequence[int | None]) -> Order:
    """The best order that produces these values. Raises WrongGrid if there is none, and Undecided if it gives up."""
    stepper, values, work = rules.stepper, tuple(cells), 0
    seen: set[frozenset[int]] = set()

    def extensions(order: Order, position: Position) -> Iterator[tuple[Order, Position]]:
        """Small numbers first, since in most puzzles they come early."""
        nonlocal work
        for cell in sorted(stepper.moves(position), key=lambda cell: values[cell] or 0):
            work += _MOVE_WORK + board.size // 2
            if (after := stepper.after(position, cell)).values[cell] == values[cell]:
                if not stepper.puzzle.uses_order:
                    if (filled := frozenset((*order, cell))) in seen:
                        continue
                    seen.add(filled)
                yield (*order, cell), after

    games: list[tuple[int, Order]] = []
    furthest = stepper.start(board)
    stack = [extensions((), furthest)]
    while stack and work < _MAX_WORK:
        if (step := next(stack[-1], None)) is None:
            stack.pop()
            continue
        order, position = step
        furthest = max(furthest, position, key=lambda each: each.played)
        if position.values != values:
            stack.append(extensions(order, position))
        elif not stepper.moves(position):
            if not stepper.puzzle.uses_order:
                return order
            games.append((rules.final_score(position), order))
    if games and not stack:
        return (max if rules.maximise else min)(games)[1]
    advice = 'add its moves, as in "order: 0,0 0,2 1,1"'
    if games:
        raise Undecided(f"too many orders give this grid to find the best: {advice}")
    fault = _fault(rules, furthest, values)
    if stack:
        raise Undecided(f"gave up looking for an order that gives this grid (in the longest, {fault}): {advice}")
    raise fault


def _fault(rules: "PluginSolitaire", furthest: Position, values: Sequence[int | None]) -> WrongGrid:
    """Why the longest order goes no further."""
    board, moves = furthest.board, rules.stepper.moves(furthest)
    left = [cell for cell in furthest.empty if values[cell] is not None]
    if not left:
        error = WrongGrid(f"the game is unfinished: cell {board.label(moves[0])} can still be filled")
        return error.about(cell=board.cells[moves[0]])
    cell = min(left, key=lambda cell: (cell not in moves, values[cell]))
    due = rules.stepper.after(furthest, cell).values[cell] if cell in moves else None
    return wrong_cell(board, cell, values[cell], due, len(left))
