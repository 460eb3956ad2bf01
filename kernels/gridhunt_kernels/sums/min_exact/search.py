"""Depth-first search for a game whose numbers are all at most `most`.

A game's numbers depend only on which cell of each edge comes first. So the search directs the edges one by one, never
closing a loop, and works out the numbers over the edges directed so far. Another edge can only raise them.
"""

from typing import NamedTuple

from gridhunt_kernels.bits import Array
from gridhunt_kernels.jit import helper, inline, kernel


class MinBoard(NamedTuple):
    edges: Array  # by ply: its two cells. Choice 0 leads from the first to the second, and choice 1 back
    degrees: Array
    most_sources: int  # cells that may come before all their neighbours
    early: bool  # the rule that a number too high, or a source too many, ends the branch at once


class MinStack(NamedTuple):
    """By ply: the state before its choice."""

    top: Array  # one number: the ply being chosen, or -1 when the search is over
    cursor: Array  # the next choice to try
    allowed: Array  # and by choice: how the prefix limits it
    sums: Array  # and by cell: the total of its earlier neighbours
    fans: Array  # and by cell: how many later neighbours it has
    sources: Array
    later: Array  # not by ply but by cell: those neighbours


class MinScratch(NamedTuple):
    reached: Array  # the cells downstream of a new edge, each after all that it leads to
    trail: Array  # the cells being explored
    explored: Array  # by cell: how many of its later neighbours
    seen: Array  # by cell: the last node that reached it
    node: Array  # one number


@kernel
def search(board: MinBoard, stack: MinStack, scratch: MinScratch, most: int, budget: int) -> tuple[int, bool]:
    """Visits up to `budget` nodes. Returns how many, and whether it stopped at a game."""
    return _search(board, stack, scratch, most, budget)


@helper
def _search(board: MinBoard, stack: MinStack, scratch: MinScratch, most: int, budget: int) -> tuple[int, bool]:
    ply, nodes, found = stack.top[0], 0, False
    while ply >= 0 and nodes < budget and not found:
        choice = stack.cursor[ply]
        if choice == 2:
            ply -= 1
            continue
        stack.cursor[ply] = choice + 1
        if not stack.allowed[ply, choice]:
            continue
        nodes += 1
        first, second = board.edges[ply, choice], board.edges[ply, 1 - choice]
        downstream = _list_downstream(stack, scratch, ply, second)
        if scratch.seen[first] == scratch.node[0]:  # a loop
            continue
        highest = _direct(board, stack, scratch, ply, first, second, downstream, most)
        fits = highest <= most and stack.sources[ply + 1] <= board.most_sources
        if ply + 1 == len(board.edges):
            found = fits
        elif fits or not board.early:
            ply += 1
            stack.cursor[ply] = 0
    stack.top[0] = ply
    return nodes, found


@inline
def _list_downstream(stack: MinStack, scratch: MinScratch, ply: int, start: int) -> int:
    """Fills `scratch.reached` from this cell, and returns how many there are."""
    scratch.node[0] += 1
    node, depth, count = scratch.node[0], 0, 0
    scratch.trail[0], scratch.seen[start], scratch.explored[start] = start, node, 0
    while depth >= 0:
        cell = scratch.trail[depth]
        if scratch.explored[cell] == stack.fans[ply, cell]:
            scratch.reached[count] = cell
            count, depth = count + 1, depth - 1
            continue
        other = stack.later[cell, scratch.explored[cell]]
        scratch.explored[cell] += 1
        if scratch.seen[other] != node:
            depth += 1
            scratch.trail[depth], scratch.seen[other], scratch.explored[other] = other, node, 0
    return count


@inline
def _direct(
    board: MinBoard, stack: MinStack, scratch: MinScratch, ply: int, first: int, second: int, downstream: int, most: int
) -> int:
    """Makes the next ply's state. Returns its highest sum. A number above `most` is passed on as most + 1."""
    before, sums, fans = stack.sums[ply], stack.sums[ply + 1], stack.fans[ply + 1]
    for cell in range(len(sums)):
        sums[cell] = before[cell]
    for cell in range(len(fans)):
        fans[cell] = stack.fans[ply, cell]
    stack.later[first, fans[first]] = second
    fans[first] += 1
    stack.sources[ply + 1] = stack.sources[ply] + (fans[first] == board.degrees[first])
    sums[second] += _number(sums[first], most)
    for index in range(downstream - 1, -1, -1):
        cell = scratch.reached[index]
        rise = _number(sums[cell], most) - _number(before[cell], most)
        for fan in range(fans[cell]):
            sums[stack.later[cell, fan]] += rise
    highest = 0
    for cell in range(len(sums)):
        highest = max(highest, sums[cell])
    return highest


@inline
def _number(total: int, most: int) -> int:
    return min(max(total, 1), most + 1)
