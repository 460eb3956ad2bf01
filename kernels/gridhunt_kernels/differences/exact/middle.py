"""Branch and bound over the paths of one case, in the order `middle`: from the middle outwards, the halves in turn.

A cell's weight is twice its distance from the middle of the path. Twice the sum is the total of weight times degree,
less twice the lower weight of each edge within one half. See "The bound from the middle" in docs/proofs/differences.md.
"""

from gridhunt_kernels.cells import CAPACITY, Cells, count, load, no_cells, store
from gridhunt_kernels.depth_first import expand, only
from gridhunt_kernels.differences.exact.state import Paths, fill, flood, path_worth
from gridhunt_kernels.jit import inline


class FromMiddle(Paths):
    """Even plies grow one half of the path, and odd plies the other."""


@expand.register
def _expand(paths: FromMiddle, ply: int, cell: int, need: int) -> tuple[Cells, bool]:
    _fill(paths, ply, cell)
    wanted = paths.case.length - 1 - ply
    if ply == 0:
        return load(paths.case.seconds, cell), False
    if wanted == 0:
        return no_cells(), path_worth(paths) >= need
    if paths.rules.bound and paths.credit[ply + 1] + paths.prices.price * _sum_bound(paths, ply) < need:
        return no_cells(), False
    free, head = load(paths.free, ply + 1), paths.chosen[ply - 1]  # of the half whose turn is next
    if paths.rules.connected:
        reached, other_reached = flood(paths, 0, only(head), free, free), flood(paths, 0, only(cell), free, free)
        free = reached | other_reached
        if count(reached) < (wanted + 1) // 2 or count(other_reached) < wanted // 2 or count(free) < wanted:
            return no_cells(), False
        store(paths.free, ply + 1, free)
    moves = load(paths.around, head) & free
    if ply == 1 and paths.case.length % 2 and paths.rules.symmetry:  # reversal swaps the middle cell's two neighbours
        moves &= ~no_cells() << cell + 1 if cell + 1 < CAPACITY else no_cells()
    return moves, False


@inline
def _weight(length: int, ply: int) -> int:
    """0, 2, 2, 4, 4, ... in a path of odd length, and 1, 1, 3, 3, ... in one of even length."""
    return ply + ((ply + length + 1) & 1)


@inline
def _weights(length: int, plies: int) -> int:
    """The total of the first so many."""
    return (plies * plies + 1 - (length & 1)) >> 1


@inline
def _fill(paths: Paths, ply: int, cell: int) -> None:
    length, weight = paths.case.length, _weight(paths.case.length, ply)
    touched = fill(paths, ply, cell, (length + 1 + (weight if ply & 1 else -weight)) >> 1)
    doubled = paths.doubled[ply] + weight * paths.case.degrees[cell]
    for other in touched:
        if (paths.plies[other] ^ ply) & 1 == 0:
            doubled -= 2 * _weight(length, paths.plies[other])
    paths.plies[cell], paths.doubled[ply + 1] = ply, doubled
    if len(paths.turn):
        _count_open_edges(paths, ply, touched)


@inline
def _count_open_edges(paths: Paths, ply: int, touched: Cells) -> None:
    """The new cell closes its edges to inner cells, and makes the cell that it follows an inner one."""
    totals, length = paths.open_edges, paths.case.length
    for half in range(2):
        totals[ply + 1, half, 0], totals[ply + 1, half, 1] = totals[ply, half, 0], totals[ply, half, 1]
    for other in touched:
        inner = paths.plies[other]
        if inner < ply - 2:
            totals[ply + 1, inner & 1, _side(paths, inner, paths.chosen[ply])] -= _weight(length, inner)
    if ply >= 2:
        for other in load(paths.around, paths.chosen[ply - 2]) & load(paths.free, 0) & ~load(paths.filled, ply + 1):
            totals[ply + 1, ply & 1, _side(paths, ply - 2, other)] += _weight(length, ply - 2)


@inline
def _side(paths: Paths, ply: int, other: int) -> int:
    """On which side of the path, walked from one end to the other, the edge from this ply's cell leaves it."""
    cell = paths.chosen[ply]
    inwards = paths.turn[cell, paths.chosen[ply - 2 if ply >= 2 else 1 - ply]]
    outwards, edge = paths.turn[cell, paths.chosen[ply + 2]], paths.turn[cell, other]
    return int((outwards < edge) ^ (edge < inwards) ^ (inwards < outwards)) ^ (ply & 1)


@inline
def _sum_bound(paths: Paths, ply: int) -> int:
    """The total of weight times degree is greatest with the free cells of highest degree farthest from the middle."""
    length, wanted = paths.case.length, paths.case.length - 1 - ply
    all_weights = _weights(length, length)
    doubled = paths.doubled[ply + 1] + paths.case.least_degree * (all_weights - _weights(length, ply + 1))
    for row in range(len(paths.case.by_degree)):
        higher = min(wanted, count(load(paths.free, ply + 1) & load(paths.case.by_degree, row)))
        doubled += all_weights - _weights(length, length - higher)
    doubled -= 2 * (_weights(length, length - 2) - _weights(length, ply - 1))  # the path's own edges still to come
    return int(doubled - _loss_at_sides(paths, ply)) >> 1


@inline
def _loss_at_sides(paths: Paths, ply: int) -> int:
    """Rule `sides`: on each side of the path, one half or the other has no open edge that reaches the opposite half.

    Such an edge loses twice its weight if it ends in its own half, and its weight if it ends in an empty cell.
    """
    totals = paths.open_edges
    weights = min(totals[ply + 1, 0, 0], totals[ply + 1, 1, 0]) + min(totals[ply + 1, 0, 1], totals[ply + 1, 1, 1])
    return int(2 * weights if count(load(paths.free, 0)) == paths.case.length else weights)
