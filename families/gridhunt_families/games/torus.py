"""The torus of NZ: its loops and their directions, and the 2x2 squares on which the four forms differ."""

from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import product

from gridhunt_puzzles.boards import Board
from gridhunt_puzzles.game_rules import Pair, pair
from gridhunt_puzzles.rules import Values

N, Z = 1, 2  # the stones, as a cell's value
LETTERS = {N: "N", Z: "Z"}

Stones = Sequence[int | None]
Winding = tuple[int, int]  # the rows down and the columns right that a closed walk moves in all


def owner(winding: Winding) -> int:
    """N has north-south and north-west to south-east. Z has every other direction."""
    down, across = winding
    return N if across == 0 or down * across > 0 else Z


def winning_loop(board: Board, stones: Stones, start: int, links: Collection[Pair] = ()) -> tuple[int, ...]:
    """The cells of a walk that wins for the group at `start`, or none.

    Every closed walk in the group is a sum of the loops that its spanning tree leaves. If these are all parallel, so
    is every walk. If two are not, their sums run in both players' directions, and the cells of both are returned.
    """
    parents: dict[int, int] = {}
    useless = None
    for winding, ends in _loops(board, stones, start, links, parents):
        if owner(winding) == stones[start]:
            return tuple(sorted(_cycle(parents, *ends)))
        useless = useless or (winding, ends)
        (down, across), other_ends = useless
        if down * winding[1] != across * winding[0]:
            return tuple(sorted(_cycle(parents, *ends) | _cycle(parents, *other_ends)))
    return ()


def _loops(
    board: Board, stones: Stones, start: int, links: Collection[Pair], parents: dict[int, int]
) -> Iterator[tuple[Winding, tuple[int, int]]]:
    """Lays the group out on flat paper, filling `parents`. A step that does not fit there closes a loop that winds."""
    places, pending = {start: board.cells[start]}, deque([start])
    linked: dict[int, tuple[int, ...]] = {}
    for a, b in sorted(links):
        linked[a], linked[b] = (*linked.get(a, ()), b), (*linked.get(b, ()), a)
    while pending:
        cell = pending.popleft()
        row, column = places[cell]
        for other in board.adjacency[cell] + linked.get(cell, ()):
            if stones[other] != stones[start]:
                continue
            to_row, to_column = board.cells[other]
            place = (
                row + (to_row - row + 1) % board.rows - 1,
                column + (to_column - column + 1) % board.columns - 1,
            )
            if other not in places:
                places[other], parents[other] = place, cell
                pending.append(other)
            elif place != places[other]:
                yield (place[0] - places[other][0], place[1] - places[other][1]), (cell, other)


def _cycle(parents: dict[int, int], a: int, b: int) -> set[int]:
    """The cells on the tree's path from one cell to another."""
    up_a, up_b = [a], [b]
    for path in (up_a, up_b):
        while path[-1] in parents:
            path.append(parents[path[-1]])
    fork = next(cell for cell in up_a if cell in up_b)
    return {fork} | set(up_a) ^ set(up_b)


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
