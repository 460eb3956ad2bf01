"""Which positions the exact search takes on."""

from gridhunt_puzzles.games.duels import SumsDuel
from gridhunt_puzzles.games.nz import NzRules
from gridhunt_puzzles.games.positions import GameRules, Position

MAX_EMPTY_NZ_CELLS = 100
MAX_SUMS_BITS = 53


def past_limit(rules: GameRules, position: Position) -> str | None:
    """Why the position cannot be searched exactly, if it cannot."""
    empty = position.values.count(None)
    if position.mover is None:
        return None
    if isinstance(rules, NzRules) and empty > MAX_EMPTY_NZ_CELLS:
        return f"it has {empty:,} empty cells, and the limit is {MAX_EMPTY_NZ_CELLS}"
    # A move at most doubles the total of the numbers written, or adds 1 to it.
    total = sum(value or 0 for value in position.values)
    if isinstance(rules, SumsDuel) and total.bit_length() + empty > MAX_SUMS_BITS:
        return f"with {empty:,} empty cells its numbers could pass 2^{MAX_SUMS_BITS}, which is the limit"
    return None
