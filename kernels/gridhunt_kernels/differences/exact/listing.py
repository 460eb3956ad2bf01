"""Every game, in the order `start`: from its first cell on. With few loops on the board, no bound repays its cost."""

from typing import NamedTuple

from gridhunt_kernels.cells import Cells, has_cells, load, store
from gridhunt_kernels.depth_first import expand, only
from gridhunt_kernels.jit import Array


class FromStart(NamedTuple):
    """Its arrays mean what they do in `Paths` and `PathPrices`."""

    around: Array
    worth: Array
    filled: Array
    credit: Array
    numbers: Array


@expand.register
def _expand(paths: FromStart, ply: int, cell: int, need: int) -> tuple[Cells, bool]:
    filled, credit = load(paths.filled, ply), paths.credit[ply]
    for other in load(paths.around, cell) & filled:
        credit += paths.worth[ply - paths.numbers[other]]
    paths.numbers[cell], paths.credit[ply + 1] = ply, credit
    store(paths.filled, ply + 1, filled | only(cell))
    moves = load(paths.around, cell) & ~filled
    return moves, credit >= need and not has_cells(moves)
