"""Every game, in the order `start`: from its first cell on. With few loops on the board, no bound repays its cost."""

from gridhunt_kernels.bits import Array
from gridhunt_kernels.cells import has_cells, load, lowest, store
from gridhunt_kernels.differences.exact.state import PathGraph, PathStack
from gridhunt_kernels.jit import helper, kernel


@kernel
def list_games(graph: PathGraph, worth: Array, stack: PathStack, need: int, budget: int) -> tuple[int, int]:
    """Visits up to `budget` nodes. Returns how many, and the length of a game worth `need` if it stopped at one."""
    return _list(graph, worth, stack, need, budget)


@helper
def _list(graph: PathGraph, worth: Array, stack: PathStack, need: int, budget: int) -> tuple[int, int]:
    ply, nodes, found = stack.top[0], 0, 0
    while ply >= 0 and nodes < budget and not found:
        untried = load(stack.untried, ply)
        if not has_cells(untried):
            ply -= 1
            continue
        cell, filled, credit = lowest(untried), load(stack.filled, ply), stack.credit[ply]
        store(stack.untried, ply, untried & ~load(graph.single, cell))
        stack.chosen[ply], stack.numbers[cell] = cell, ply
        nodes += 1
        for other in load(graph.around, cell) & filled:
            credit += worth[ply - stack.numbers[other]]
        moves = load(graph.around, cell) & ~filled
        if has_cells(moves):
            ply += 1
            stack.credit[ply] = credit
            store(stack.filled, ply, filled | load(graph.single, cell))
            store(stack.untried, ply, moves & load(stack.allowed, ply))
        elif credit >= need:
            found = ply + 1
    stack.top[0] = ply
    return nodes, found
