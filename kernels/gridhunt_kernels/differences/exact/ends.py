"""Branch and bound over the paths of one case, from the ends: the first cell, the last, and then the others in order.

The sum of the differences is the total, over j, of cut j: the edges between the first j cells and the later ones.
"""

from gridhunt_kernels.cells import Cells, count, has_cells, load, lowest, no_cells, store
from gridhunt_kernels.depth_first import expand, only
from gridhunt_kernels.differences.exact.state import Paths, fill, flood, path_worth, step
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
    return _next_moves(paths, ply, only(head), last, wanted), False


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


@inline
def _next_moves(paths: Paths, ply: int, head: Cells, last: Cells, wanted: int) -> Cells:
    """The cells that may follow the head, if `wanted` more must lead to the last. Completes the state of ply + 1."""
    row, ends, free = (ply + 1) * len(paths.offsets), head | last, load(paths.free, ply + 1)
    once, twice, thrice = _keep_edges(paths, row - len(paths.offsets), row, free, ends)
    spare = count(free) - wanted
    while spare > 0:  # some cells stay empty, and those that the path cannot pass are among them
        passable = free & twice if paths.rules.dead_ends else free
        if paths.rules.connected:
            passable = flood(paths, row, last, passable, passable)
        if not has_cells(free & ~passable):
            break
        free, spare = passable, count(passable) - wanted
        once, twice, thrice = _keep_edges(paths, row, row, free, ends)
    store(paths.free, ply + 1, free)
    if spare < 0 or (spare == 0 and not _can_fill(paths, row, free, ends, once, twice, thrice)):
        return no_cells()
    if spare == 0 and paths.rules.connected:  # the path joins all the free cells. Only these can just have been parted
        beside = load(paths.around, lowest(head)) & free
        if not has_cells(beside) or has_cells(beside & ~flood(paths, row, only(lowest(beside)), free, beside)):
            return no_cells()
    return step(paths, row, head)


@inline
def _keep_edges(paths: Paths, source: int, row: int, free: Cells, ends: Cells) -> tuple[Cells, Cells, Cells]:
    """Keeps the edges from a free cell to a free cell or an end. Returns the cells with at least 1, 2 and 3."""
    once = twice = thrice = no_cells()
    for i in range(len(paths.offsets)):
        offset = paths.offsets[i]
        edges = load(paths.usable, source + i) & ((free | ends) & (free >> offset) | free & (ends >> offset))
        store(paths.usable, row + i, edges)
        once, twice, thrice = _tally(once, twice, thrice, edges, offset)
    return once, twice, thrice


@inline
def _tally(once: Cells, twice: Cells, thrice: Cells, edges: Cells, offset: int) -> tuple[Cells, Cells, Cells]:
    """Adds these edges to the counts at both their cells."""
    either, both = edges | edges << offset, edges & edges << offset
    return once | either, twice | once & either | both, thrice | twice & either | once & both


@inline
def _can_fill(paths: Paths, row: int, free: Cells, ends: Cells, once: Cells, twice: Cells, thrice: Cells) -> bool:
    """The path needs exactly two edges at each free cell, and one at each end.

    So a cell with just enough must use them all, and a cell with enough of those can use no other.
    """
    while True:
        if paths.rules.dead_ends and has_cells(free & ~twice | ends & ~once):
            return False
        if not paths.rules.forced_edges:
            return True
        tight = free & ~thrice | ends & ~twice
        once = twice = thrice = no_cells()
        for i in range(len(paths.offsets)):
            forced = load(paths.usable, row + i) & _at(tight, paths.offsets[i])
            once, twice, thrice = _tally(once, twice, thrice, forced, paths.offsets[i])
        if has_cells(thrice | ends & twice):
            return False
        full = (twice | ends & once) & ~tight
        if not has_cells(full):
            return True
        once = twice = thrice = no_cells()
        for i in range(len(paths.offsets)):
            edges = load(paths.usable, row + i) & (_at(tight, paths.offsets[i]) | ~_at(full, paths.offsets[i]))
            store(paths.usable, row + i, edges)
            once, twice, thrice = _tally(once, twice, thrice, edges, paths.offsets[i])


@inline
def _at(cells: Cells, offset: int) -> Cells:
    """The edges of this offset that would touch these cells."""
    return cells | cells >> offset
