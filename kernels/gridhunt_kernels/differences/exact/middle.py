"""Branch and bound over the paths of one case, in the order `middle`: from the middle outwards, the halves in turn.

A cell's weight is twice its distance from the middle of the path. Twice the sum is the total of weight times degree,
less twice the lower weight of each edge within one half. See "The bound from the middle" in docs/proofs/differences.md.
"""

from gridhunt_kernels.cells import CAPACITY, Cells, count, has_cells, load, lowest, no_cells, store
from gridhunt_kernels.differences.exact.routes import flood, keep_edges
from gridhunt_kernels.differences.exact.state import (
    PathCase,
    PathGraph,
    PathHalves,
    PathPrices,
    PathRules,
    PathStack,
    path_worth,
    take_caps,
)
from gridhunt_kernels.jit import helper, inline, kernel


@kernel
def search_from_middle(
    graph: PathGraph,
    case: PathCase,
    prices: PathPrices,
    rules: PathRules,
    stack: PathStack,
    halves: PathHalves,
    need: int,
    budget: int,
) -> tuple[int, bool]:
    """Visits up to `budget` nodes. Returns how many, and whether it stopped at a path worth `need` or more."""
    return _search(graph, case, prices, rules, stack, halves, need, budget)


@helper
def _search(
    graph: PathGraph,
    case: PathCase,
    prices: PathPrices,
    rules: PathRules,
    stack: PathStack,
    halves: PathHalves,
    need: int,
    budget: int,
) -> tuple[int, bool]:
    ply, nodes, found = stack.top[0], 0, False
    while ply >= 0 and nodes < budget and not found:
        untried = load(stack.untried, ply)
        if not has_cells(untried):
            ply -= 1
            continue
        cell = lowest(untried)
        store(stack.untried, ply, untried & ~load(graph.single, cell))
        _fill(graph, case, prices, stack, halves, ply, cell)
        nodes += 1
        moves, wanted = no_cells(), case.length - 1 - ply
        if ply == 0:
            moves = load(case.seconds, cell)
        elif wanted == 0:
            found = path_worth(graph, prices, stack, ply + 1) >= need
        elif not rules.bound or stack.credit[ply + 1] + prices.price * _sum_bound(case, stack, halves, ply) >= need:
            moves = _next_moves(graph, rules, stack, ply, wanted)
            if ply == 1 and case.length % 2 and rules.symmetry:  # reversal swaps the middle cell's two neighbours
                moves &= ~no_cells() << cell + 1 if cell + 1 < CAPACITY else no_cells()
        if has_cells(moves):
            ply += 1
            store(stack.untried, ply, moves & load(stack.allowed, ply))
    stack.top[0] = ply
    return nodes, found


@inline
def _weight(length: int, ply: int) -> int:
    """0, 2, 2, 4, 4, ... in a path of odd length, and 1, 1, 3, 3, ... in one of even length."""
    return ply + ((ply + length + 1) & 1)


@inline
def _weights(length: int, plies: int) -> int:
    """The total of the first so many."""
    return (plies * plies + 1 - (length & 1)) >> 1


@inline
def _fill(
    graph: PathGraph, case: PathCase, prices: PathPrices, stack: PathStack, halves: PathHalves, ply: int, cell: int
) -> None:
    single, filled, weight = load(graph.single, cell), load(stack.filled, ply), _weight(case.length, ply)
    stack.chosen[ply], halves.plies[cell] = cell, ply
    stack.numbers[cell] = (case.length + 1 + (weight if ply & 1 else -weight)) >> 1
    store(stack.free, ply + 1, load(stack.free, ply) & ~single)
    store(stack.filled, ply + 1, filled | single)
    touched = load(graph.around, cell) & filled
    doubled = halves.doubled[ply] + weight * case.degrees[cell]
    for other in touched:
        if (halves.plies[other] ^ ply) & 1 == 0:
            doubled -= 2 * _weight(case.length, halves.plies[other])
    halves.doubled[ply + 1] = doubled
    if len(halves.turn):
        _count_open_edges(graph, case, stack, halves, ply, touched)
    if len(prices.fitting):
        take_caps(graph, prices, stack, ply, cell, touched)


@inline
def _count_open_edges(
    graph: PathGraph, case: PathCase, stack: PathStack, halves: PathHalves, ply: int, touched: Cells
) -> None:
    """The new cell closes its edges to inner cells, and makes the cell that it follows an inner one."""
    totals = halves.open_edges
    for half in range(2):
        for side in range(2):
            totals[ply + 1, half, side] = totals[ply, half, side]
    for other in touched:
        inner = halves.plies[other]
        if inner < ply - 2:
            totals[ply + 1, inner & 1, _side(stack, halves, inner, stack.chosen[ply])] -= _weight(case.length, inner)
    if ply >= 2:
        for other in load(graph.around, stack.chosen[ply - 2]) & load(stack.free, 0) & ~load(stack.filled, ply + 1):
            totals[ply + 1, ply & 1, _side(stack, halves, ply - 2, other)] += _weight(case.length, ply - 2)


@inline
def _side(stack: PathStack, halves: PathHalves, ply: int, other: int) -> int:
    """On which side of the path, walked from one end to the other, the edge from this ply's cell leaves it."""
    cell = stack.chosen[ply]
    inwards = halves.turn[cell, stack.chosen[ply - 2 if ply >= 2 else 1 - ply]]
    outwards, edge = halves.turn[cell, stack.chosen[ply + 2]], halves.turn[cell, other]
    return int((outwards < edge) ^ (edge < inwards) ^ (inwards < outwards)) ^ (ply & 1)


@inline
def _sum_bound(case: PathCase, stack: PathStack, halves: PathHalves, ply: int) -> int:
    """The total of weight times degree is greatest with the free cells of highest degree farthest from the middle."""
    length, wanted = case.length, case.length - 1 - ply
    all_weights = _weights(length, length)
    doubled = halves.doubled[ply + 1] + case.least_degree * (all_weights - _weights(length, ply + 1))
    for row in range(len(case.by_degree)):
        higher = min(wanted, count(load(stack.free, ply + 1) & load(case.by_degree, row)))
        doubled += all_weights - _weights(length, length - higher)
    doubled -= 2 * (_weights(length, length - 2) - _weights(length, ply - 1))  # the path's own edges still to come
    return int(doubled - _loss_at_sides(case, stack, halves, ply)) >> 1


@inline
def _loss_at_sides(case: PathCase, stack: PathStack, halves: PathHalves, ply: int) -> int:
    """Rule `sides`: on each side of the path, one half or the other has no open edge that reaches the opposite half.

    Such an edge loses twice its weight if it ends in its own half, and its weight if it ends in an empty cell.
    """
    totals = halves.open_edges
    weights = min(totals[ply + 1, 0, 0], totals[ply + 1, 1, 0]) + min(totals[ply + 1, 0, 1], totals[ply + 1, 1, 1])
    return int(2 * weights if count(load(stack.free, 0)) == case.length else weights)


@inline
def _next_moves(graph: PathGraph, rules: PathRules, stack: PathStack, ply: int, wanted: int) -> Cells:
    """The cells that may follow the head of the half whose turn it is, when `wanted` more must be filled."""
    row, free = (ply + 1) * len(graph.offsets), load(stack.free, ply + 1)
    head, other_head = load(graph.single, stack.chosen[ply - 1]), load(graph.single, stack.chosen[ply])
    once, twice, _ = keep_edges(graph, stack, row - len(graph.offsets), row, free, head | other_head)
    if rules.dead_ends and count(free & twice) + min(2, count(free & once & ~twice)) < wanted:
        return no_cells()
    if rules.connected:
        reached = flood(graph, stack, row, head, free, free)
        other_reached = flood(graph, stack, row, other_head, free, free)
        free = reached | other_reached
        if count(reached) < (wanted + 1) // 2 or count(other_reached) < wanted // 2 or count(free) < wanted:
            return no_cells()
        store(stack.free, ply + 1, free)
    return load(graph.around, stack.chosen[ply - 1]) & free
