"""Rule 6, `regions`: the rank bound for each connected region of the empty cells, with its own size."""

from gridhunt_kernels import cells
from gridhunt_kernels.cells import has_cells, lowest
from gridhunt_kernels.jit import helper, inline
from gridhunt_kernels.sums.exact.bonuses import factor_after
from gridhunt_kernels.sums.exact.lanes import Vector, greater, least, load, singles
from gridhunt_kernels.sums.exact.position import as_set, least_hot_sum
from gridhunt_kernels.sums.exact.records import Record


@helper
def regions_bound(layout: Record, scratch: Record, move: int, passed: float, child: Record) -> float:
    """After a move that adds `passed` to its neighbours. Negative if a region must be filled and has no hot cell."""
    unseen = as_set(scratch.empty) & ~cells.load(layout.alone, move)
    floor, bound, regions = least_hot_sum(layout, scratch.pending[move]), 0.0, 0
    while has_cells(unseen):
        reached = cells.load(layout.alone, lowest(unseen))
        size, bonus, lost = 0, singles(1), singles(1)
        hottest = first = second = third = total = 0.0
        while has_cells(reached):
            cell = lowest(reached)
            unseen &= ~cells.load(layout.alone, cell)
            reached = (reached | cells.load(layout.around, cell)) & unseen
            own = factor_after(layout, scratch, cell, move)
            amount = scratch.pending[cell] + passed * layout.touch[move, cell]
            hottest, amount = max(hottest, amount), amount * layout.discount[cell]
            size, bonus, lost, total = size + 1, bonus * own, greater(lost, own), total + amount
            first, second, third = max(first, amount), max(second, min(first, amount)), max(third, min(second, amount))
        if hottest < floor:
            if layout.fills_board:
                return -1.0
            continue
        unit = singles(1) / bonus if layout.fills_board else load(child.bonus, 0)
        for rank, amount in enumerate((first, second, third, max(0.0, total - first - second - third))):
            bound += amount * least(_region_yield(layout, scratch.depth + 1 + rank, max(size - rank, 0)) * unit)
            unit *= lost
        regions += 1 + (size < layout.moves - scratch.depth - 1)
    child.parted = regions > 1
    return bound


@inline
def _region_yield(layout: Record, depth: int, size: int) -> Vector:
    if layout.fills_board:
        return load(layout.yields, layout.cells - size)
    return singles(layout.region_yields[depth, size])
