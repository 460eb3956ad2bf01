"""The 2x2 squares of a torus, on which the four forms of NZ differ."""

from collections import deque
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import product

from gridhunt_families.games.winding import N, Stones, Z
from gridhunt_puzzles.boards import Board
from gridhunt_puzzles.game_rules import Pair, pair
from gridhunt_puzzles.rules import Values

Fills = dict[int, int]  # cell to stone, in the order made


def other(stone: int) -> int:
    return N + Z - stone


@lru_cache(maxsize=16)
def corners(board: Board) -> list[list[tuple[int, int, int]]]:
    """The rest of each of a cell's four squares: the two cells beside it, and the one opposite."""

    def at(row: int, column: int) -> int:
        return board.index[row % board.rows, column % board.columns]

    return [
        [(at(r + down, c), at(r, c + across), at(r + down, c + across)) for down, across in product((-1, 1), repeat=2)]
        for r, c in board.cells
    ]


def calls_for(board: Board, stones: Stones, cell: int, stone: int) -> bool:
    """Whether the other colour here would make a square whose diagonals cross, this colour's being already there."""
    return any(
        stones[a] == stone == stones[b] and stones[opposite] == other(stone) for a, b, opposite in corners(board)[cell]
    )


def swaps_at(board: Board, stones: Stones, cell: int) -> tuple[Pair, ...]:
    """The sides of the crossed squares that hold this cell. Swapping the two stones of a side uncrosses its square."""
    stone, sides = stones[cell], set[Pair]()
    for a, b, opposite in corners(board)[cell]:
        if stone and stones[opposite] == stone and stones[a] == stones[b] == other(stone):
            sides.update(pair(end, beside) for end in (cell, opposite) for beside in (a, b))
    return tuple(sorted(sides))


def cascade(board: Board, stones: Values, placed: Iterable[int], only: Mapping[int, int] | None = None) -> Fills:
    """Makes the fills that newly placed stones set off, or those of them that are in `only`.

    Stones are taken in the order placed, and the empty cells round each in reading order.
    """
    fills: Fills = {}
    pending = deque(placed)
    while pending:
        around = sorted({cell for corner in corners(board)[pending.popleft()] for cell in corner})
        for cell, stone in product(around, (N, Z)):
            allowed = only is None or only.get(cell) == stone
            if stones[cell] is None and allowed and calls_for(board, stones, cell, stone):
                stones[cell] = fills[cell] = stone
                pending.append(cell)
    return fills


def recoloured(board: Board, stones: Stones, move: int, fills: Fills, cell: int) -> tuple[Values, Fills] | None:
    """The stones and the fills of `move` if one of its fills waits for the other colour. None if it waits in vain.

    The fills that do not depend on that cell stay, then it is filled, and the cascade goes on from there. Any order
    of fills can be reached so, by naming again and again its first fill that has the wrong colour.
    """
    stone = other(fills[cell])
    if not calls_for(board, stones, cell, stone):
        return None
    changed = [None if at in fills else value for at, value in enumerate(stones)]
    kept = cascade(board, changed, [move], only={at: fill for at, fill in fills.items() if at != cell})
    if not calls_for(board, changed, cell, stone):
        return None
    changed[cell] = kept[cell] = stone
    return changed, kept | cascade(board, changed, [move, *kept])
