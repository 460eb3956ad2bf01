"""The torus of NZ: its loops and their directions, and the 2x2 squares on which the four forms differ."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import product

from gridhunt_puzzles.boards import Board
from gridhunt_puzzles.game_rules import Pair, pair
from gridhunt_puzzles.rules import Values

N, Z = 1, 2  # the stones, as a cell's value
LETTERS = {N: "N", Z: "Z"}

Stones = Sequence[int | None]
Fills = Mapping[int, int]  # cell to stone, in the order made


def winning_loop(board: Board, stones: Stones, start: int, links: Collection[Pair] = ()) -> tuple[int, ...]:
    """The cells of a walk that wins for the group at `start`, or none.

    The group is laid out on flat paper along a spanning tree, and a step that does not fit there closes a loop that
    winds. Every closed walk in the group is a sum of these loops. If they are all parallel, so is every walk. If two
    are not, their sums run in both players' directions, and the cells of both are returned.
    """
    places, routes, queue, useless = {start: board.cells[start]}, {start: [start]}, [start], None
    for cell in queue:
        row, column = places[cell]
        linked = [far for _, _, far in corners(board)[cell] if pair(cell, far) in links] if links else []
        for near in (near for near in (*board.adjacency[cell], *linked) if stones[near] == stones[start]):
            to_row, to_column = board.cells[near]
            place = row + (to_row - row + 1) % board.rows - 1, column + (to_column - column + 1) % board.columns - 1
            if near not in places:
                places[near], routes[near] = place, [*routes[cell], near]
                queue.append(near)
            elif place != places[near]:
                down, across = place[0] - places[near][0], place[1] - places[near][1]
                fork = len(set(routes[cell]) & set(routes[near])) - 1
                loop = {*routes[cell][fork:], *routes[near][fork:]}
                owner = N if across == 0 or down * across > 0 else Z  # N has north-south and north-west to south-east
                if owner == stones[start]:
                    return tuple(sorted(loop))
                first_down, first_across, first_loop = useless = useless or (down, across, loop)
                if first_down * across != first_across * down:
                    return tuple(sorted(loop | first_loop))
    return ()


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


def cascade(board: Board, stones: Values, placed: Iterable[int], only: Fills | None = None) -> Fills:
    """Makes the fills that newly placed stones set off, or those of them that are in `only`.

    Stones are taken in the order placed, and the empty cells round each in reading order.
    """
    fills, pending = dict[int, int](), list(placed)
    for last in pending:
        around = sorted({cell for corner in corners(board)[last] for cell in corner})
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
    changed[cell] = stone
    return changed, {**kept, cell: stone, **cascade(board, changed, [move, *kept, cell])}
