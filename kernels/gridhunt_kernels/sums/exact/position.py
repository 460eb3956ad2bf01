"""What the kernel knows of the state in hand: its sums, rebuilt from its moves, and its cells' factors."""

from gridhunt_kernels import cells
from gridhunt_kernels.cells import Cells, placed
from gridhunt_kernels.jit import Array, helper, inline
from gridhunt_kernels.sums.exact import lanes
from gridhunt_kernels.sums.exact.lanes import (
    LANES,
    Vector,
    doubles,
    greater,
    lesser,
    load,
    load_words,
    singles,
    store,
    true_lanes,
    where,
)
from gridhunt_kernels.sums.exact.records import BANKS, NO_CELL, ROUND_UP, SLOTS, TOLERANCE, Record

TINY = 1 / 32  # of the last weight. Smaller sums are bounded together
_ROWS = SLOTS // LANES


@inline
def as_set(words: Array) -> Cells:
    return cells.load(words, 0)


@inline
def banked(layout: Record, bank: float, weight: float) -> float:
    """The bank after a sink that is not the last move. The last move is a seed, so one fewer are left."""
    if layout.seeds == 0:
        return bank + weight
    return max(bank, weight) if layout.seeds == 2 else 0.0


@inline
def least_hot_sum(layout: Record, last: float) -> float:
    """Rule 2, `sorted`: weights never fall along an edge, so a champion may be played in order of weight."""
    return max(0.5, last * (1 - TOLERANCE)) if layout.sorted else 0.5


@inline
def weight_of(layout: Record, scratch: Record, cell: int) -> float:
    return scratch.pending[cell] if scratch.depth else layout.first_weight[cell]


@helper
def replay(layout: Record, scratch: Record, state: Record) -> None:
    pending = scratch.pending
    for row in range(_ROWS):
        store(pending, row, doubles(0.0))
    bank = sink_weight = weight = 0.0
    for turn in range(scratch.depth):
        cell = state.moves[turn] & (BANKS - 1)
        weight = pending[cell] if turn else layout.first_weight[cell]
        if state.moves[turn] & BANKS:
            bank, sink_weight = banked(layout, bank, weight), sink_weight + weight
            pending[cell] = layout.spread[cell, cell]
        else:
            for row in range(layout.first_row[cell], layout.first_row[cell] + layout.band):
                passed = doubles(weight) * doubles(load(layout.spread, cell * _ROWS + row))
                store(pending, row, load(pending, row) + passed)
    scratch.bank, scratch.sink_weight, scratch.last = bank, sink_weight, weight
    _classify(layout, scratch)


@inline
def sums_from(layout: Record, scratch: Record, least: float) -> Cells:
    """The cells whose pending sum is at least this. A filled cell's is minus infinity."""
    found = placed(_word_from(scratch, least, 0), 0)
    return found | placed(_word_from(scratch, least, LANES), 64) if layout.cells > 64 else found


@inline
def _word_from(scratch: Record, least: float, first_row: int) -> int:
    word = 0
    for row in range(LANES):
        word |= true_lanes(doubles(least) <= load(scratch.pending, first_row + row)) << row * LANES
    return word


@inline
def _classify(layout: Record, scratch: Record) -> None:
    """Sorts the cells by the size of their sums, which it also rounds up to single precision."""
    floor, zero = least_hot_sum(layout, scratch.last), doubles(0.0)
    tiny = max(0.5, min(floor, scratch.last * TINY))
    all_sums = tail = zero
    for row in range((layout.cells + LANES - 1) // LANES):
        sums = lanes.greater(load(scratch.pending, row), zero)
        discounted = sums * doubles(load(layout.discount, row))
        store(scratch.discounted, row, singles(discounted * doubles(ROUND_UP)))
        all_sums, tail = all_sums + sums, tail + where(sums < doubles(tiny), discounted, zero)
    cells.store(scratch.empty, 0, as_set(layout.board) & sums_from(layout, scratch, 0.0))
    cells.store(scratch.frontier, 0, sums_from(layout, scratch, 0.5))
    cells.store(scratch.near, 0, sums_from(layout, scratch, tiny))
    cells.store(scratch.hot, 0, sums_from(layout, scratch, floor))
    scratch.total, scratch.tail = lanes.total(all_sums), lanes.total(tail) * ROUND_UP


@inline
def factor(layout: Record, scratch: Record, cell: int) -> Vector:
    """In one lane for each table. A cell's pattern, its filled neighbours, gives its support."""
    return load(layout.factors, layout.first_factor[cell] + layout.supports[cell, scratch.pattern[cell]])


@inline
def factor_after(layout: Record, scratch: Record, cell: int, move: int) -> Vector:
    support = layout.supports[cell, scratch.pattern[cell] | layout.mark[move, cell]]
    return load(layout.factors, layout.first_factor[cell] + support)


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
