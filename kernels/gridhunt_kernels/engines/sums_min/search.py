"""Depth-first search for a game whose numbers are all at most `most`.

Only the order of neighbours matters, so each game is played in one standard order: of the cells that wait for no
neighbour, the one with the lowest number goes next, and of those the lowest cell. A cell that is passed over must
therefore be waiting. It sleeps until a neighbour is filled.
"""

from typing import NamedTuple

from gridhunt_kernels.bits import Array
from gridhunt_kernels.jit import helper, inline, kernel

AWAKE, ASLEEP, FILLED = 0, 1, 2


class MinBoard(NamedTuple):
    neighbours: Array
    degrees: Array
    least_images: Array  # by cell: the lowest cell that a symmetry takes it to
    connected: bool  # only the first cell may have no filled neighbour
    floors: bool  # the rules that are on
    peeling: bool


class MinStack(NamedTuple):
    """By ply: the state before its choice."""

    top: Array  # one number: the ply being chosen, or -1 when the search is over
    forced: Array  # the prefix's cell, or -1
    cursor: Array  # the lowest cell not yet tried
    pending: Array  # and by cell: the sum of its filled neighbours
    status: Array  # and by cell


class MinScratch(NamedTuple):
    """By cell."""

    floor: Array  # the least that it can get; 0 if it is filled
    load: Array
    queue: Array


@kernel
def search(board: MinBoard, stack: MinStack, scratch: MinScratch, most: int, budget: int) -> tuple[int, bool]:
    """Visits up to `budget` nodes. Returns how many, and whether it stopped at a full board."""
    return _search(board, stack, scratch, most, budget)


@helper
def _search(board: MinBoard, stack: MinStack, scratch: MinScratch, most: int, budget: int) -> tuple[int, bool]:
    size = len(board.degrees)
    ply, nodes, found = stack.top[0], 0, False
    while ply >= 0 and nodes < budget and not found:
        cell = stack.cursor[ply]
        while cell < size and (stack.status[ply, cell] != AWAKE or stack.forced[ply] not in (-1, cell)):
            cell += 1
        if cell == size:
            ply -= 1
            continue
        stack.cursor[ply] = cell + 1
        nodes += 1
        if stack.pending[ply, cell] > most or (ply == 0 and board.least_images[cell] < cell):
            continue
        _fill(board, stack, ply, cell)
        found = ply + 1 == size
        if not found and _may_finish(board, stack.pending[ply + 1], stack.status[ply + 1], scratch, most):
            ply += 1
            stack.cursor[ply] = 0
    stack.top[0] = ply
    return nodes, found


@inline
def _fill(board: MinBoard, stack: MinStack, ply: int, cell: int) -> None:
    before, pending, was, status = stack.pending[ply], stack.pending[ply + 1], stack.status[ply], stack.status[ply + 1]
    number = max(before[cell], 1)
    for other in range(len(pending)):
        pending[other] = before[other]
        passed_over = max(before[other], 1) < number + (other < cell)
        status[other] = max(was[other], passed_over)
    if ply == 0:  # of a game's images, take one whose first cell is lowest. Then no other can start lower
        for other in range(len(pending)):
            if board.connected or board.least_images[other] < cell:
                status[other] = ASLEEP
    status[cell] = FILLED
    for other in board.neighbours[cell, : board.degrees[cell]]:
        if status[other] != FILLED:
            pending[other] += number
            status[other] = AWAKE


@inline
def _may_finish(board: MinBoard, pending: Array, status: Array, scratch: MinScratch, most: int) -> bool:
    if not board.floors:
        return True
    return _find_floors(board, pending, status, scratch.floor, most) and (
        not board.peeling or _peel(board, pending, status, scratch, most)
    )


@inline
def _find_floors(board: MinBoard, pending: Array, status: Array, floor: Array, most: int) -> bool:
    """Numbers never fall in the standard order, and a sleeping cell still gets an empty neighbour's."""
    level = most + 1
    for cell in range(len(floor)):
        level = min(level, max(pending[cell], 1) if status[cell] == AWAKE else level)
    highest = level
    for cell in range(len(floor)):
        floor[cell] = 0 if status[cell] == FILLED else max(pending[cell] + level * status[cell], 1)
        highest = max(highest, floor[cell])
    if highest > most:
        return False
    for cell in range(len(floor)):
        if status[cell] == ASLEEP:
            least = most + 1
            for other in board.neighbours[cell, : board.degrees[cell]]:
                least = min(least, floor[other] if floor[other] else least)
            floor[cell] = pending[cell] + least
            if floor[cell] > most:
                return False
    return True


@inline
def _peel(board: MinBoard, pending: Array, status: Array, scratch: MinScratch, most: int) -> bool:
    """The last of any set of empty cells gets at least the floors of its neighbours in the set.

    Take away, again and again, a cell that could be last. If some are left, none of them can be.
    """
    floor, load, queue = scratch
    empty = queued = 0
    for cell in range(len(floor)):
        if status[cell] != FILLED:
            total = pending[cell]
            for other in board.neighbours[cell, : board.degrees[cell]]:
                total += floor[other]
            load[cell], queue[queued] = total, cell
            queued += total <= most
            empty += 1
    done = 0
    while done < queued < empty:
        cell = queue[done]
        for other in board.neighbours[cell, : board.degrees[cell]]:
            if floor[other] and load[other] > most:
                load[other] -= floor[cell]
                queue[queued] = other
                queued += load[other] <= most
        done += 1
    return queued == empty
