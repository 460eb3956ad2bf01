"""Rebuilds a state's sums from its moves."""

from gridhunt_kernels.engines.sums_exact.lanes import (
    LANES,
    Vector,
    doubles,
    greater,
    lesser,
    load,
    load_words,
    singles,
    store,
    total,
    true_lanes,
    where,
)
from gridhunt_kernels.engines.sums_exact.masks import either, has_any, placed, read, take, without, write
from gridhunt_kernels.engines.sums_exact.records import BANKS, ROUND_UP, SLOTS, TOLERANCE, WINDOWS, Record
from gridhunt_kernels.jit import helper, inline

TINY = 1 / 32  # of the last weight. Smaller sums are bounded together
_ROWS = SLOTS // LANES


@inline
def banked(ground: Record, bank: float, weight: float) -> float:
    """The bank after a sink that is not the last move. The last move is a seed, so one fewer are left."""
    if ground.seeds == 0:
        return bank + weight
    return max(bank, weight) if ground.seeds == 2 else 0.0


@inline
def least_next(ground: Record, last: float) -> float:
    """Sorted order: weights never fall along an edge, so a champion may be played in order of weight."""
    return max(0.5, last * (1 - TOLERANCE)) if ground.sorted else 0.5


@inline
def weight_of(ground: Record, desk: Record, cell: int) -> float:
    return desk.pending[cell] if desk.depth else ground.first_weight[cell]


@inline
def factor(ground: Record, cell: int, pattern: int) -> Vector:
    return load(ground.factors, ground.kinds[cell, pattern])


@inline
def among_richest(factors: Vector, richest: tuple[Vector, ...]) -> tuple[Vector, ...]:
    """Keeps, for each table, the three largest factors so far."""
    first, second, third = richest
    return greater(first, factors), greater(second, lesser(first, factors)), greater(third, lesser(second, factors))


@helper
def replay(ground: Record, desk: Record, state: Record) -> None:
    pending = desk.pending
    for row in range(_ROWS):
        store(pending, row, doubles(0.0))
    bank = spilt = weight = 0.0
    for turn in range(desk.depth):
        cell = state.moves[turn] & (BANKS - 1)
        weight = pending[cell] if turn else ground.first_weight[cell]
        if state.moves[turn] & BANKS:
            bank, spilt = banked(ground, bank, weight), spilt + weight
            pending[cell] = ground.spread[cell, cell]
        else:
            for row in range(ground.first_row[cell], ground.first_row[cell] + ground.band):
                store(
                    pending,
                    row,
                    load(pending, row) + doubles(weight) * doubles(load(ground.spread, cell * _ROWS + row)),
                )
    desk.bank, desk.spilt, desk.last = bank, spilt, weight
    _classify(ground, desk)


@inline
def _classify(ground: Record, desk: Record) -> None:
    """Sorts the cells by the size of their sums, which it also rounds up to single precision."""
    floor, zero = least_next(ground, desk.last), doubles(0.0)
    tiny = doubles(max(0.5, min(floor, desk.last * TINY)))
    filled = frontier = near = hot = placed(0, 0)
    all_sums = tail = zero
    for row in range((ground.cells + LANES - 1) // LANES):
        sums = load(desk.pending, row)
        filled = either(filled, placed(true_lanes(sums < zero), row * LANES))
        frontier = either(frontier, placed(true_lanes(zero < sums), row * LANES))
        near = either(near, placed(true_lanes(tiny <= sums), row * LANES))
        hot = either(hot, placed(true_lanes(doubles(floor) <= sums), row * LANES))
        sums = greater(sums, zero)
        discounted = sums * doubles(load(ground.discount, row))
        store(desk.rough, row, singles(discounted * doubles(ROUND_UP)))
        all_sums, tail = all_sums + sums, tail + where(sums < tiny, discounted, zero)
    write(desk.empty, without(read(ground.board), filled))
    write(desk.frontier, frontier)
    write(desk.near, near)
    write(desk.hot, hot)
    desk.total, desk.tail = total(all_sums), total(tail) * ROUND_UP


@helper
def survey(ground: Record, desk: Record, state: Record) -> None:
    """Finds what only a state that is to be expanded needs: the patterns, the factors and the windows."""
    for block in range((ground.cells + 63) // 64):
        patterns = load_words(ground.mark, 2 * (SLOTS - 1))
        for turn in range(desk.depth):
            patterns |= load_words(ground.mark, 2 * (state.moves[turn] & (BANKS - 1)) + block)
        store(desk.pattern, block, patterns)
    for turn in range(0 if ground.whole else desk.depth):
        desk.turn[state.moves[turn] & (BANKS - 1)] = turn
    richest, cells = (singles(1), singles(1), singles(1)), read(desk.frontier)
    while has_any(cells):
        cell, cells = take(cells)
        richest = among_richest(factor(ground, cell, desk.pattern[cell]), richest)
    for rank, factors in enumerate(richest):
        store(desk.richest, rank, factors)
    _open_windows(ground, desk, state)


@inline
def _open_windows(ground: Record, desk: Record, state: Record) -> None:
    """Plays, one in each lane, the fresh games that start at the latest moves. The first move starts none."""
    first = desk.depth - (WINDOWS - 1)
    for i in range(WINDOWS - 1):
        passes = ground.windows and first + i > 0 and state.moves[first + i] < BANKS
        desk.recent[i] = state.moves[first + i] if passes else SLOTS - 1
        store(desk.passed, i, received(ground, desk, desk.recent[i], i) + load(desk.starting, max(0, first + i)))
    cells = read(desk.near)
    while has_any(cells):
        cell, cells = take(cells)
        store(desk.fresh, cell, received(ground, desk, cell, WINDOWS - 1) * singles(ground.discount[cell]))


@inline
def received(ground: Record, desk: Record, cell: int, moves: int) -> Vector:
    """By window: what so many of the recent moves pass to the cell."""
    sums = singles(0)
    for i in range(moves):
        sums += load(desk.passed, i) * singles(ground.touch[desk.recent[i], cell])
    return sums
