"""Rebuilds a state's sums from its moves."""

import numpy as np

from gridhunt_kernels.engines.sums_exact.lanes import LANES, doubles, greater, load, load_words, singles, store
from gridhunt_kernels.engines.sums_exact.records import BANKS, EMPTY, SLOTS, TOLERANCE, WINDOWS, Record
from gridhunt_kernels.jit import helper, inline

TINY = 1 / 64  # of the last weight. Smaller sums are bounded together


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


@helper
def replay(ground: Record, desk: Record, state: Record) -> None:
    pending, turns = desk.pending, desk.turn
    for row in range(SLOTS // LANES):
        store(pending, row, doubles(0.0))
    for cell in range(ground.cells):
        turns[cell] = EMPTY
    bank = spilt = weight = 0.0
    for turn in range(desk.depth):
        cell = state.moves[turn] & (BANKS - 1)
        weight = max(pending[cell], 1.0)
        turns[cell] = turn
        if state.moves[turn] & BANKS:
            bank, spilt = banked(ground, bank, weight), spilt + weight
        else:
            around = ground.neighbours[cell]
            for octet in range(ground.octets[cell]):
                for i in range(8):
                    pending[around[8 * octet + i]] += weight
    desk.bank, desk.spilt, desk.last = bank, spilt, weight
    _list_frontier(ground, desk)


@inline
def _list_frontier(ground: Record, desk: Record) -> None:
    """Each list is written without a branch: the count moves on only if the cell belongs."""
    pending, frontier, near = desk.pending, desk.frontier, desk.near
    count = np.uint32(0)
    for cell in range(ground.cells):
        frontier[count] = cell
        count = np.uint32(count + ((desk.turn[cell] == EMPTY) & (pending[cell] > 0)))
    floor, tiny = least_next(ground, desk.last), desk.last * TINY
    listed, total, tail = np.uint32(0), 0.0, 0.0
    for i in range(count):
        near[listed] = frontier[i]
        listed = np.uint32(listed + (pending[frontier[i]] >= floor))
        total += pending[frontier[i]]
    desk.hot_count = listed
    for i in range(count):
        amount = pending[frontier[i]]
        near[listed] = frontier[i]
        listed = np.uint32(listed + ((amount < floor) & (amount >= tiny)))
        tail += amount * (amount < min(floor, tiny))
    desk.frontier_count, desk.near_count, desk.total, desk.tail = count, listed, total, tail


@helper
def survey(ground: Record, desk: Record, state: Record) -> None:
    """Finds what only a state that is to be expanded needs: the patterns, the factors and the windows."""
    for block in range((ground.cells + 63) // 64):
        patterns = load_words(ground.mark, 2 * (SLOTS - 1))
        for turn in range(desk.depth):
            patterns |= load_words(ground.mark, 2 * (state.moves[turn] & (BANKS - 1)) + block)
        store(desk.pattern, block, patterns)
    richest = singles(1)
    for i in range(desk.frontier_count):
        cell = desk.frontier[i]
        richest = greater(richest, load(ground.factors, ground.kinds[cell, desk.pattern[cell]]))
    store(desk.richest, 0, richest)
    if ground.windows:
        _open_windows(ground, desk, state)


@inline
def _open_windows(ground: Record, desk: Record, state: Record) -> None:
    """Plays, one in each lane, the fresh games that start at the latest moves. The first move starts none."""
    fresh = desk.fresh
    for cell in range(ground.cells):
        store(fresh, cell, singles(0))
    for turn in range(max(1, desk.depth - WINDOWS + 1), desk.depth):
        cell = state.moves[turn]
        if cell < BANKS:
            weights = load(fresh, cell) + load(desk.starting, turn)
            around = ground.neighbours[cell]
            for octet in range(ground.octets[cell]):
                for i in range(8):
                    store(fresh, around[8 * octet + i], load(fresh, around[8 * octet + i]) + weights)
