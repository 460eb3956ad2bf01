"""The factors of cells, in one lane for each table. A cell's pattern, its filled neighbours, gives its support."""

from gridhunt_kernels.cells import Cells
from gridhunt_kernels.jit import helper, inline
from gridhunt_kernels.sums.exact.lanes import Vector, greater, lesser, load, load_words, singles, store, where
from gridhunt_kernels.sums.exact.position import as_set
from gridhunt_kernels.sums.exact.records import BANKS, NO_CELL, Record


@inline
def factor(layout: Record, scratch: Record, cell: int) -> Vector:
    return load(layout.factors, layout.kinds[cell, scratch.pattern[cell]])


@inline
def factor_after(layout: Record, scratch: Record, cell: int, move: int) -> Vector:
    return load(layout.factors, layout.kinds[cell, scratch.pattern[cell] | layout.mark[move, cell]])


@inline
def _among_top(factors: Vector, top: tuple[Vector, ...]) -> tuple[Vector, ...]:
    """Keeps the three largest factors so far."""
    return greater(top[0], factors), greater(top[1], lesser(top[0], factors)), greater(top[2], lesser(top[1], factors))


@helper
def find_factors(layout: Record, scratch: Record, state: Record) -> None:
    for block in range((layout.cells + 63) // 64):
        patterns = load_words(layout.mark, 2 * NO_CELL)
        for turn in range(scratch.depth):
            patterns |= load_words(layout.mark, 2 * (state.moves[turn] & (BANKS - 1)) + block)
        store(scratch.pattern, block, patterns)
    for turn in range(0 if layout.fills_board else scratch.depth):
        scratch.turn[state.moves[turn] & (BANKS - 1)] = turn
    top: tuple[Vector, ...] = (singles(1), singles(1), singles(1))
    for cell in as_set(scratch.frontier):
        top = _among_top(factor(layout, scratch, cell), top)
    for rank, factors in enumerate(top):
        store(scratch.top_factors, rank, factors)


@inline
def frontier_after(layout: Record, scratch: Record, move: int, fed: Cells, still_hot: Cells) -> tuple[Vector, ...]:
    """How a move changes the product of its empty neighbours' factors; the largest of a hot cell; the top three."""
    change = hottest = one = singles(1)
    top: tuple[Vector, ...] = (load(scratch.top_factors, 0), load(scratch.top_factors, 1), load(scratch.top_factors, 2))
    for cell in fed:
        before, now = factor(layout, scratch, cell), factor_after(layout, scratch, cell, move)
        change, hottest = change * (now / before), greater(hottest, now)
        # A cell that was on the frontier is among the top already, unless its factor has risen.
        unlisted = singles(scratch.discounted[cell]) <= singles(0)
        top = _among_top(where(unlisted | (before < now), now, one), top)
    for cell in still_hot:
        hottest = greater(hottest, factor(layout, scratch, cell))
    return change, hottest, top
