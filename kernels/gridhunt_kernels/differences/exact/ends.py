"""Branch and bound over the paths of one case, from the ends: the first cell, the last, and then the others in order.

The sum of the differences is the total, over j, of cut j: the edges between the first j cells and the later ones.
"""

from gridhunt_kernels.cells import Cells, count, has_cells, load, no_cells
from gridhunt_kernels.depth_first import expand, only
from gridhunt_kernels.differences.exact.routes import next_moves
from gridhunt_kernels.differences.exact.state import Paths, fill, path_worth
from gridhunt_kernels.jit import inline


class FromEnds(Paths):
    pass


@expand.register
def _expand(paths: FromEnds, ply: int, cell: int, need: int) -> tuple[Cells, bool]:
    touched = fill(paths, ply, cell, paths.case.length if ply == 1 else max(ply, 1))
    head, last, wanted = paths.chosen[ply if ply > 1 else 0], only(paths.chosen[1]), paths.case.length - 1 - ply
    paths.cut[ply + 1], paths.cuts[ply + 1] = paths.cut[ply], paths.cuts[ply]
    if ply != 1:
        paths.cuts[ply + 1] += paths.cut[ply]
        paths.cut[ply + 1] += paths.case.degrees[cell] - 2 * count(touched & ~last)
    if ply == 0:
        return load(paths.case.seconds, cell), False
    if wanted == 0:
        return no_cells(), has_cells(load(paths.around, head) & last) and path_worth(paths) >= need
    if paths.rules.bound and paths.credit[ply + 1] + paths.prices.price * _sum_bound(paths, ply, wanted) < need:
        return no_cells(), False
    return next_moves(paths, ply, only(head), last, wanted), False


@inline
def _sum_bound(paths: Paths, ply: int, wanted: int) -> int:
    """Bounds the next `ahead` cuts from the present one, and the others from the last.

    Each cell added to either side raises its cut by at most its degree - 2. The nearer it is to its end, the more
    cuts it raises, so the total is greatest with the cells of highest degree nearest the ends.
    """
    case = paths.case
    ahead = max(0, case.length // 2 - ply)
    behind = wanted - 1 - ahead
    bound = paths.cuts[ply + 1] + (ahead + 1) * paths.cut[ply + 1] + (behind + 1) * case.degrees[paths.chosen[1]]
    bound += (case.least_degree - 2) * _cuts_raised(ahead, behind, wanted)
    for row in range(len(case.by_degree)):
        bound += _cuts_raised(ahead, behind, min(wanted, count(load(paths.free, ply + 1) & load(case.by_degree, row))))
    return bound


@inline
def _cuts_raised(ahead: int, behind: int, cells: int) -> int:
    """The total of the `cells` largest of 0, 1, ..., ahead and 1, ..., behind."""
    one = min(max((cells + ahead - behind) >> 1, 0), cells)
    other = cells - one
    return (one * (2 * ahead + 1 - one) + other * (2 * behind + 1 - other)) >> 1
