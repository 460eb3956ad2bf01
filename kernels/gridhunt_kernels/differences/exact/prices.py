"""What a path is worth to the search: its sum, or the logarithm of its product. See "The bound on the product"."""

from gridhunt_kernels.cells import Cells, load, lowest, store
from gridhunt_kernels.differences.exact.state import PathGraph, PathPrices, PathStack
from gridhunt_kernels.jit import inline


@inline
def take_caps(graph: PathGraph, prices: PathPrices, stack: PathStack, ply: int, cell: int, touched: Cells) -> None:
    """Each new chord takes the lowest cap that fits, which leaves the others the best that they could have."""
    credit, caps = stack.credit[ply], load(stack.caps, ply)
    for other in touched:
        difference = abs(stack.numbers[cell] - stack.numbers[other])
        if difference > 1:
            cap = lowest(caps & load(prices.fitting, difference))
            caps &= ~load(graph.single, cap)
            credit += prices.worth[difference] - prices.price * difference - prices.cap_worth[cap]
    stack.credit[ply + 1] = credit
    store(stack.caps, ply + 1, caps)


@inline
def path_worth(graph: PathGraph, prices: PathPrices, stack: PathStack, length: int) -> int:
    worth = 0
    for ply in range(length):
        cell = stack.chosen[ply]
        for other in load(graph.around, cell) & load(stack.filled, ply):
            worth += prices.worth[abs(stack.numbers[cell] - stack.numbers[other])]
    return worth
