"""The order behind a plug-in's grid, by trying each legal move that writes what the grid shows."""

from collections.abc import Hashable, Iterator, Sequence

from gridhunt_families.plugins.plays import Play
from gridhunt_puzzles.boards import Order
from gridhunt_puzzles.moves import cell_of, value_of
from gridhunt_puzzles.rules import Undecided, WrongGrid, wrong_cell

_MAX_WORK = 20_000_000  # about 2 s
_MOVE_WORK = 100  # of trying one move, plus 1 for every 2 cells of the board


def find_order(start: Play, cells: Sequence[int | None], maximise: bool) -> Order:
    """The best order that produces these values. Raises WrongGrid if there is none, and Undecided if it gives up.

    Once it has one, it looks only briefly for an order with another score, since most puzzles have none.
    """
    values, work = list(cells), 0
    seen: set[Hashable] = set()

    def extensions(play: Play) -> Iterator[Play]:
        """Small numbers first, since in most puzzles they come early."""
        nonlocal work
        wanted = [(value, move) for move in play.moves() if (value := values[cell_of(move)]) is not None]
        for value, move in sorted(wanted):
            work += _MOVE_WORK + len(values) // 2
            after = play.copy().play(move)
            if after.values[cell_of(move)] == value and (key := (frozenset(after.order), after.key())) not in seen:
                seen.add(key)
                yield after

    games: dict[int, Order] = {}  # by score
    furthest, stack = start, [extensions(start)]
    while stack and work < (_MAX_WORK if len(games) != 1 else 0 if start.grid_decides else _MAX_WORK // 20):
        if (play := next(stack[-1], None)) is None:
            stack.pop()
            continue
        furthest = max(furthest, play, key=lambda each: len(each.order))
        if play.values != values:
            stack.append(extensions(play))
        elif (score := play.score()) is not None:
            games.setdefault(score, play.order)
    if games and (not stack or len(games) == 1):
        return games[(max if maximise else min)(games)]
    advice = 'add its moves, as in "order: 0,0 0,2 1,1"'
    if games:
        raise Undecided(f"too many orders give this grid to find the best: {advice}")
    fault = _fault(furthest, values)
    if stack:
        raise Undecided(f"gave up looking for an order that gives this grid (in the longest, {fault}): {advice}")
    raise fault


def _fault(furthest: Play, values: Sequence[int | None]) -> WrongGrid:
    """Why the longest order goes no further."""
    board, moves = furthest.board, {cell_of(move): move for move in furthest.moves()}
    left = [cell for cell, value in enumerate(values) if value is not None and furthest.values[cell] is None]
    if not left:
        error = WrongGrid(furthest.unfinished())
        return error.about(cell=board.cells[min(moves)]) if moves else error
    cell = min(left, key=lambda cell: (cell not in moves, values[cell]))
    if cell not in moves or value_of(moves[cell]) is not None:
        error = WrongGrid(f"cell {board.label(cell)} holds {values[cell]}, which no legal move writes", len(left))
        return error.about(cell=board.cells[cell])
    return wrong_cell(board, cell, values[cell], furthest.copy().play(cell).values[cell], len(left))
