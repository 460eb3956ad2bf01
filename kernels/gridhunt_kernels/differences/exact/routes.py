"""Whether the rest of a path can still be laid, from its head through the free cells to its last cell."""

from gridhunt_kernels.cells import Cells, count, has_cells, load, lowest, no_cells, store
from gridhunt_kernels.depth_first import only
from gridhunt_kernels.differences.exact.state import Paths
from gridhunt_kernels.jit import inline


@inline
def next_moves(paths: Paths, ply: int, head: Cells, last: Cells, wanted: int) -> Cells:
    """The cells that may follow the head, when `wanted` more must be filled. Completes the state of ply + 1."""
    row, ends, free = (ply + 1) * len(paths.offsets), head | last, load(paths.free, ply + 1)
    once, twice, thrice = keep_edges(paths, row - len(paths.offsets), row, free, ends)
    spare = count(free) - wanted
    while spare > 0:  # some cells stay empty, and those that the path cannot pass are among them
        passable = free & twice if paths.rules.dead_ends else free
        if paths.rules.connected:
            passable = flood(paths, row, last, passable, passable)
        if not has_cells(free & ~passable):
            break
        free, spare = passable, count(passable) - wanted
        once, twice, thrice = keep_edges(paths, row, row, free, ends)
    store(paths.free, ply + 1, free)
    if spare < 0 or (spare == 0 and not _can_fill(paths, row, free, ends, once, twice, thrice)):
        return no_cells()
    if spare == 0 and paths.rules.connected and not _in_one_piece(paths, row, load(paths.around, lowest(head)), free):
        return no_cells()
    return _step(paths, row, head)


@inline
def keep_edges(paths: Paths, source: int, row: int, free: Cells, ends: Cells) -> tuple[Cells, Cells, Cells]:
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


@inline
def _step(paths: Paths, row: int, cells: Cells) -> Cells:
    """The cells one usable edge away."""
    reached = no_cells()
    for i in range(len(paths.offsets)):
        edges = load(paths.usable, row + i)
        reached |= (cells & edges) << paths.offsets[i] | (cells >> paths.offsets[i]) & edges
    return reached


@inline
def _in_one_piece(paths: Paths, row: int, around_head: Cells, free: Cells) -> bool:
    """The rest of the path joins all the free cells. Only those around the head can just have been parted."""
    beside = around_head & free
    if not has_cells(beside):
        return False
    return not has_cells(beside & ~flood(paths, row, only(lowest(beside)), free, beside))


@inline
def flood(paths: Paths, row: int, reached: Cells, within: Cells, goal: Cells) -> Cells:
    """The cells `within` that can be reached, or enough of them to cover the goal."""
    fresh = reached
    while has_cells(goal & ~reached) and has_cells(fresh):
        fresh = _step(paths, row, fresh) & within & ~reached
        reached |= fresh
    return reached & within
