"""The arrays of the search. A ply is one choice of a cell."""

from typing import NamedTuple

from gridhunt_kernels.bits import Array
from gridhunt_kernels.cells import Cells, load, lowest, store
from gridhunt_kernels.jit import inline


class PathGraph(NamedTuple):
    """The board. An edge is known by its offset, the higher cell less the lower, and by its lower cell."""

    single: Array  # sets, by cell: the cell alone
    around: Array  # sets, by cell: its neighbours
    offsets: Array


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


class PathStack(NamedTuple):
    """By ply: the state before its choice."""

    top: Array  # one number: the ply being chosen, or -1 when the search is over
    allowed: Array  # sets: how the prefix limits the choice
    untried: Array  # sets
    chosen: Array
    free: Array  # sets: the cells that may still be filled
    filled: Array  # sets
    usable: Array  # sets, by ply and then offset: the edges that the rest of the path may use
    cut: Array  # from the ends: the edges that leave the front part of the path
    cuts: Array  # the total of the cuts before that one
    credit: Array
    caps: Array  # sets: the caps that no chord has taken
    numbers: Array  # not by ply but by cell: the number written in it


class PathHalves(NamedTuple):
    """What the search from the middle adds. Even plies grow one half of the path, and odd plies the other."""

    turn: Array  # by cell and neighbour: its place in the order round the cell. No rows, unless the board lies flat
    plies: Array  # by cell
    doubled: Array  # by ply: twice the sum, as far as the cells chosen account for it
    open_edges: Array  # by ply, half and side: the total weight of the edges from inner cells to cells not yet filled


@inline
def take_caps(graph: PathGraph, prices: PathPrices, stack: PathStack, ply: int, cell: int, touched: Cells) -> None:
    """Each new chord takes the lowest cap that fits, which leaves the others the best that they could have."""
    credit, caps = stack.credit[ply], load(stack.caps, ply)
    for other in touched:
        difference = abs(stack.numbers[cell] - stack.numbers[other])
        if difference > 1:
            cap = lowest(caps & load(prices.fitting, difference))
            caps &= ~load(graph.single, cap)
            credit += prices.worth[difference] - prices.price * difference - prices.cap_worth[cap]
    stack.credit[ply + 1] = credit
    store(stack.caps, ply + 1, caps)


@inline
def path_worth(graph: PathGraph, prices: PathPrices, stack: PathStack, length: int) -> int:
    worth = 0
    for ply in range(length):
        cell = stack.chosen[ply]
        for other in load(graph.around, cell) & load(stack.filled, ply):
            worth += prices.worth[abs(stack.numbers[cell] - stack.numbers[other])]
    return worth
