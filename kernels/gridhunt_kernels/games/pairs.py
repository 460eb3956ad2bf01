"""NZ's turns that name a pair of stones: Quax's links and Swapway's swaps.

Moves are numbered: first the cells, then two pairs for each cell. A cell's links run to the south-east and the
south-west, and its swaps to the east and the south.
"""

from gridhunt_kernels.games.model import integer
from gridhunt_kernels.games.stones import EMPTY, QUAX, NzGame, ring_of
from gridhunt_kernels.jit import inline

EAST, SOUTH_EAST, SOUTH, WEST = 2, 3, 4, 6  # places in RING


@inline
def ends(game: NzGame, move: int) -> tuple[int, int]:
    """A pair's own cell, and the direction of its other one."""
    number = move - len(game.around)
    return number >> 1, (SOUTH_EAST if game.form == QUAX else EAST) + 2 * (number & 1)


@inline
def pair_at(game: NzGame, cell: int, which: int) -> int:
    return integer(len(game.around) + 2 * cell + which)


@inline
def crossing_link(game: NzGame, move: int) -> int:
    cell, direction = ends(game, move)
    beside = integer(game.around[cell, EAST if direction == SOUTH_EAST else WEST])
    return pair_at(game, beside, integer(direction == SOUTH_EAST))


@inline
def can_link(game: NzGame, ply: int, move: int, player: int) -> bool:
    cell, direction = ends(game, move)
    return (
        game.stones[ply, cell] == player == game.stones[ply, game.around[cell, direction]]
        and game.stones[ply, move] == EMPTY == game.stones[ply, crossing_link(game, move)]
    )


@inline
def is_idle(game: NzGame, ply: int, move: int, player: int) -> bool:
    """A link in a square where the player has a third stone joins nothing new and blocks nobody, so it is a pass."""
    if move < len(game.around) or game.form != QUAX:
        return False
    cell, direction = ends(game, move)
    return ring_of(game, ply, cell, player) & 5 << (direction - 1) != 0


@inline
def open_swaps(game: NzGame, ply: int, cell: int, colour: int) -> None:
    """The four sides of each crossed square that this new stone completes."""
    own, other = ring_of(game, ply, cell, colour), ring_of(game, ply, cell, 1 - colour)
    for corner in range(1, 8, 2):
        if own >> corner & other >> (corner - 1) & other >> (corner + 1) % 8 & 1:
            top = cell if EAST < corner < WEST else integer(game.around[cell, 0])
            top_left = top if corner < SOUTH else integer(game.around[top, WEST])
            for which in range(2):
                facing = integer(game.around[top_left, SOUTH - 2 * which])
                game.stones[ply, pair_at(game, top_left, which)] = 1 - colour
                game.stones[ply, pair_at(game, facing, which)] = 1 - colour
