"""Judges one move from the state in hand."""

from gridhunt_kernels.bits import popcount
from gridhunt_kernels.engines.sums_exact.bounds import cover, regions_bound, weigh_ranks
from gridhunt_kernels.engines.sums_exact.lanes import Vector, greater, least, load, most, singles, store, where
from gridhunt_kernels.engines.sums_exact.masks import Mask, both, either, has_any, placed, read, take, without
from gridhunt_kernels.engines.sums_exact.position import among_richest, banked, factor, least_next, received, weight_of
from gridhunt_kernels.engines.sums_exact.records import MARGIN, RANKS, ROUND_UP, WINDOWS, Record
from gridhunt_kernels.jit import helper, inline


@helper
def is_promising(ground: Record, desk: Record, state: Record, cell: int, banks: bool, child: Record) -> bool:
    """Whether a champion may go on by this move, which either banks its weight or passes it to an empty neighbour."""
    depth, weight, around = desk.depth + 1, weight_of(ground, desk, cell), read(ground.around[cell])
    if depth == ground.moves:
        child.strength = desk.bank + weight
        return True
    # A champion fills no neighbour of a sink later, so a sink's neighbours yield nothing.
    fed = placed(0, 0) if banks else both(around, read(desk.empty))
    others = without(read(desk.near), either(around, placed(1, cell)))
    still_hot = _still_hot(ground, desk, both(others, read(desk.hot)), weight)
    if not has_any(either(fed, still_hot)):
        return False
    newest_worth = _price(ground, desk, state, cell, fed, still_hot, child)
    fed_count = popcount(fed[0]) + popcount(fed[1])
    saved = (banked(ground, desk.bank, weight) if banks else desk.bank) * child.bank_worth
    goal = desk.wanted * (1 - MARGIN) - saved
    if ground.omission and desk.depth:
        through = weight * min(newest_worth, _ranks_of_ones(child, fed_count))
        # The paths that miss the cell belong to a game with one move fewer, which the table bounds.
        if through + least(load(ground.ahead, 1) * factor(ground, cell, desk.pattern[cell])) < goal:
            return False
    hot = _list_hot(ground, desk, cell, weight, fed, still_hot)
    bound = cover(desk, child, hot, without(others, still_hot), load(child.worth, 0))
    if bound < goal:
        return False
    child.promise = saved + bound
    child.strength, child.parted = desk.total + desk.spilt + weight * max(fed_count - 1, 0), False
    if ground.regions and (state.parted or ground.may_part[cell, desk.pattern[cell]]):
        by_regions = regions_bound(ground, desk, cell, 0.0 if banks else weight, child)
        child.promise = saved + min(bound, by_regions)
        return not by_regions < max(goal, 0.0)
    return True


@inline
def note_game(ground: Record, desk: Record, state: Record, cell: int) -> None:
    """In a table search, the game may end with this move."""
    change = _thickening(ground, desk, cell, singles(1))[0]
    bonus = least(load(state.bonus, 0) * change * factor(ground, cell, desk.pattern[cell]))
    depth = desk.depth + 1
    desk.peaks[depth] = max(desk.peaks[depth], (desk.bank + weight_of(ground, desk, cell)) * bonus)


@inline
def _still_hot(ground: Record, desk: Record, cells: Mask, weight: float) -> Mask:
    floor, found = least_next(ground, weight), placed(0, 0)
    while has_any(cells):
        cell, cells = take(cells)
        found = either(found, placed(desk.pending[cell] >= floor, cell))
    return found


@inline
def _ranks_of_ones(child: Record, count: int) -> float:
    """The rank bound of so many sums of 1."""
    bound = child.steps[RANKS] * count
    for rank in range(RANKS):
        bound += child.steps[rank] * min(rank + 1, count)
    return bound


@inline
def _list_hot(ground: Record, desk: Record, cell: int, weight: float, fed: Mask, still_hot: Mask) -> int:
    """Lists the sums that may be filled after the move, beside the windows' own, and returns their number."""
    through, count = load(desk.starting, desk.depth), 0
    if desk.depth:
        through += received(ground, desk, cell, WINDOWS - 1)
    while has_any(fed):
        other, fed = take(fed)
        is_near = singles(0) < singles(has_any(both(read(desk.near), placed(1, other))))
        discount = ground.discount[other]
        desk.amounts[count] = (desk.pending[other] + weight) * discount * ROUND_UP
        store(desk.rows, count, where(is_near, load(desk.fresh, other), singles(0)) + through * singles(discount))
        count += 1
    while has_any(still_hot):
        other, still_hot = take(still_hot)
        desk.amounts[count] = desk.rough[other]
        store(desk.rows, count, load(desk.fresh, other))
        count += 1
    return count


@inline
def _price(ground: Record, desk: Record, state: Record, cell: int, fed: Mask, still_hot: Mask, child: Record) -> float:
    """Gives the child its bonus, its windows' worth and its rank weights. Returns the worth of the newest window."""
    depth, one = desk.depth, singles(1)
    own, bonus, worth = factor(ground, cell, desk.pattern[cell]), load(state.bonus, 0), load(state.worth, 0)
    thinning, first, richest = one, one, (load(desk.richest, 0), load(desk.richest, 1), load(desk.richest, 2))
    while has_any(fed):
        other, fed = take(fed)
        before = factor(ground, other, desk.pattern[other])
        now = factor(ground, other, desk.pattern[other] | ground.mark[cell, other])
        thinning, first = thinning * (now / before), greater(first, now)
        # A cell that was on the frontier is among the richest already, unless its factor has risen.
        unlisted = singles(desk.rough[other]) <= singles(0)
        richest = among_richest(where(unlisted | (before < now), now, one), richest)
    while has_any(still_hot):
        other, still_hot = take(still_hot)
        first = greater(first, factor(ground, other, desk.pattern[other]))
    if ground.whole:
        opening, bonus = load(ground.ahead, depth) / bonus, bonus * thinning / own
        unit, child.bank_worth = one / bonus, ground.bank_worth[depth + 1]
    else:
        change, worth = _thickening(ground, desk, cell, worth)
        opening, bonus = load(ground.ahead, depth) * bonus * change, bonus * change * own
        unit, child.bank_worth = bonus, ground.bank_worth[depth + 1] * least(bonus)
    store(child.bonus, 0, bonus)
    # A window that does not reach this cell has one cell fewer to play with.
    worth *= where(singles(0) < load(desk.fresh, cell), one, singles(most(own * load(ground.skip, depth))))
    newest = least(opening) * ground.discount[cell]
    store(child.worth, 0, where(singles(0) < load(desk.starting, depth), singles(newest), worth))
    weigh_ranks(ground, depth + 1, unit, first, richest, child)
    return newest


@inline
def _thickening(ground: Record, desk: Record, cell: int, worth: Vector) -> tuple[Vector, Vector]:
    """In a table search a move lowers its filled neighbours' factors, and so the worth of windows that follow them."""
    change, opened = singles(1), load(desk.opened, 0)
    filled = without(read(ground.around[cell]), read(desk.empty))
    while has_any(filled):
        other, filled = take(filled)
        pattern = desk.pattern[other]
        ratio = factor(ground, other, pattern | ground.mark[cell, other]) / factor(ground, other, pattern)
        change, worth = change * ratio, where(singles(desk.turn[other]) < opened, worth * ratio, worth)
    return change, worth
