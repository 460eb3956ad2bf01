"""The arrays of the search, and what both its orders do with them. A ply is one choice of a cell."""

from typing import NamedTuple

from gridhunt_kernels.cells import Cells, has_cells, load, lowest, no_cells, store
from gridhunt_kernels.depth_first import only
from gridhunt_kernels.jit import Array, inline


class PathCase(NamedTuple):
    """The paths of one length through the cells that are not known to be empty."""

    length: int
    seconds: Array  # sets, by the cell chosen first: the cells to try as the second choice
    degrees: Array
    by_degree: Array  # sets: row i has the cells whose degree is above i + least_degree
    least_degree: int


class PathPrices(NamedTuple):
    """A score is steered in integers: no game's total `worth` is above its `credit` + price * its sum."""

    worth: Array  # by difference: itself for the sum, and its logarithm, scaled and rounded up, for the product
    price: int
    cap_worth: Array  # by cap: the most that worth - price * difference can be under it. The last stands for all above
    fitting: Array  # sets, by difference: the caps that are no lower. It has no rows for the sum


class PathRules(NamedTuple):
    bound: bool
    dead_ends: bool
    forced_edges: bool
    connected: bool
    symmetry: bool


class Paths(NamedTuple):
    """An edge is known by its offset, the higher cell less the lower, and by its lower cell."""

    case: PathCase
    prices: PathPrices
    rules: PathRules
    around: Array  # sets, by cell: its neighbours
    offsets: Array
    turn: Array  # by cell and neighbour: its place in the order round the cell. No rows, unless `sides` applies
    numbers: Array  # by cell: the number written in it
    plies: Array  # by cell

    # By ply: the state before its choice.
    chosen: Array
    free: Array  # sets: the cells that may still be filled
    filled: Array  # sets
    caps: Array  # sets: the caps that no chord has taken
    credit: Array
    usable: Array  # sets, then by offset: the edges that the rest of the path may use. At ply 0, all of them
    cut: Array  # from the ends: the edges that leave the front part of the path
    cuts: Array  # the total of the cuts before that one
    doubled: Array  # from the middle: twice the sum, as far as the cells chosen account for it
    open_edges: Array  # then by half and side: the total weight of the edges from inner cells to cells not yet filled


@inline
def fill(paths: Paths, ply: int, cell: int, number: int) -> Cells:
    """Returns the cell's filled neighbours."""
    paths.numbers[cell] = number
    store(paths.free, ply + 1, load(paths.free, ply) & ~only(cell))
    store(paths.filled, ply + 1, load(paths.filled, ply) | only(cell))
    touched = load(paths.around, cell) & load(paths.filled, ply)
    if len(paths.prices.fitting):
        _take_caps(paths, ply, number, touched)
    return touched


@inline
def _take_caps(paths: Paths, ply: int, number: int, touched: Cells) -> None:
    """Each new chord takes the lowest cap that fits, which leaves the others the best that they could have."""
    prices, credit, caps = paths.prices, paths.credit[ply], load(paths.caps, ply)
    for other in touched:
        difference = abs(number - paths.numbers[other])
        if difference > 1:
            cap = lowest(caps & load(prices.fitting, difference))
            caps &= ~only(cap)
            credit += prices.worth[difference] - prices.price * difference - prices.cap_worth[cap]
    paths.credit[ply + 1] = credit
    store(paths.caps, ply + 1, caps)


@inline
def path_worth(paths: Paths) -> int:
    worth = 0
    for ply in range(paths.case.length):
        cell = paths.chosen[ply]
        for other in load(paths.around, cell) & load(paths.filled, ply):
            worth += paths.prices.worth[abs(paths.numbers[cell] - paths.numbers[other])]
    return worth


@inline
def step(paths: Paths, row: int, cells: Cells) -> Cells:
    """The cells one usable edge away."""
    reached = no_cells()
    for i in range(len(paths.offsets)):
        edges = load(paths.usable, row + i)
        reached |= (cells & edges) << paths.offsets[i] | (cells >> paths.offsets[i]) & edges
    return reached


@inline
def flood(paths: Paths, row: int, reached: Cells, within: Cells, goal: Cells) -> Cells:
    """The cells `within` that can be reached, or enough of them to cover the goal."""
    fresh = reached
    while has_cells(goal & ~reached) and has_cells(fresh):
        fresh = step(paths, row, fresh) & within & ~reached
        reached |= fresh
    return reached & within
