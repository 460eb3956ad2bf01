"""Branch and bound over the paths of one case, from the ends: the first cell, the last, and then the others in order.

The sum of the differences is the total, over j, of cut j: the edges between the first j cells and the later ones.
"""

from gridhunt_kernels.cells import count, has_cells, load, lowest, no_cells, store
from gridhunt_kernels.differences.exact.routes import next_moves
from gridhunt_kernels.differences.exact.state import (
    PathCase,
    PathGraph,
    PathPrices,
    PathRules,
    PathStack,
    path_worth,
    take_caps,
)
from gridhunt_kernels.jit import helper, inline, kernel


@kernel
def search_from_ends(
    graph: PathGraph, case: PathCase, prices: PathPrices, rules: PathRules, stack: PathStack, need: int, budget: int
) -> tuple[int, bool]:
    """Visits up to `budget` nodes. Returns how many, and whether it stopped at a path worth `need` or more."""
    return _search(graph, case, prices, rules, stack, need, budget)


@helper
def _search(
    graph: PathGraph, case: PathCase, prices: PathPrices, rules: PathRules, stack: PathStack, need: int, budget: int
) -> tuple[int, bool]:
    ply, nodes, found = stack.top[0], 0, False
    while ply >= 0 and nodes < budget and not found:
        untried = load(stack.untried, ply)
        if not has_cells(untried):
            ply -= 1
            continue
        cell = lowest(untried)
        store(stack.untried, ply, untried & ~load(graph.single, cell))
        _fill(graph, case, prices, stack, ply, cell)
        nodes += 1
        moves, wanted = no_cells(), case.length - 1 - ply
        if ply == 0:
            moves = load(case.seconds, cell)
        else:
            head, last = stack.chosen[ply if ply > 1 else 0], load(graph.single, stack.chosen[1])
            if wanted == 0:
                joined = has_cells(load(graph.around, head) & last)
                found = joined and path_worth(graph, prices, stack, ply + 1) >= need
            elif not rules.bound or stack.credit[ply + 1] + prices.price * _sum_bound(case, stack, ply, wanted) >= need:
                moves = next_moves(graph, rules, stack, ply, load(graph.single, head), last, wanted)
        if has_cells(moves):
            ply += 1
            store(stack.untried, ply, moves & load(stack.allowed, ply))
    stack.top[0] = ply
    return nodes, found


@inline
def _fill(graph: PathGraph, case: PathCase, prices: PathPrices, stack: PathStack, ply: int, cell: int) -> None:
    single, filled = load(graph.single, cell), load(stack.filled, ply)
    stack.chosen[ply], stack.numbers[cell] = cell, case.length if ply == 1 else max(ply, 1)
    store(stack.free, ply + 1, load(stack.free, ply) & ~single)
    store(stack.filled, ply + 1, filled | single)
    touched = load(graph.around, cell) & filled
    stack.cut[ply + 1], stack.cuts[ply + 1] = stack.cut[ply], stack.cuts[ply]
    if ply != 1:
        stack.cuts[ply + 1] += stack.cut[ply]
        stack.cut[ply + 1] += case.degrees[cell] - 2 * count(touched & ~load(graph.single, stack.chosen[1]))
    if len(prices.fitting):
        take_caps(graph, prices, stack, ply, cell, touched)


@inline
def _sum_bound(case: PathCase, stack: PathStack, ply: int, wanted: int) -> int:
    """Bounds the next `ahead` cuts from the present one, and the others from the last.

    Each cell added to either side raises its cut by at most its degree - 2. The nearer it is to its end, the more
    cuts it raises, so the total is greatest with the cells of highest degree nearest the ends.
    """
    ahead = max(0, case.length // 2 - ply)
    behind = wanted - 1 - ahead
    bound = stack.cuts[ply + 1] + (ahead + 1) * stack.cut[ply + 1] + (behind + 1) * case.degrees[stack.chosen[1]]
    bound += (case.least_degree - 2) * _cuts_raised(ahead, behind, wanted)
    for row in range(len(case.by_degree)):
        bound += _cuts_raised(ahead, behind, min(wanted, count(load(stack.free, ply + 1) & load(case.by_degree, row))))
    return bound


@inline
def _cuts_raised(ahead: int, behind: int, cells: int) -> int:
    """The total of the `cells` largest of 0, 1, ..., ahead and 1, ..., behind."""
    one = min(max((cells + ahead - behind) >> 1, 0), cells)
    other = cells - one
    return (one * (2 * ahead + 1 - one) + other * (2 * behind + 1 - other)) >> 1
