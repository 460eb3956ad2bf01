"""The kernel's data. Each is a record of fixed size, so compiled code reaches every field through one pointer."""

from typing import Any

import numpy as np

from gridhunt_families.sums.proof.terms import MAX_CELLS, MAX_SUPPORT
from gridhunt_kernels.sums.exact.lanes import LANES

Record = Any

SLOTS = 128  # of an array by cell
NO_CELL = SLOTS - 1  # it is never empty, and has no neighbours
BANKS = 128  # added to a move whose cell banks its weight
WINDOWS = LANES - 1  # the last lane holds no window, so it gives the plain rank bound
RANKS = 6  # the largest sums that the rank bound tells apart
RIVAL_BLOCKS = 32

MARGIN = 3e-4  # above the relative error of any bound in single precision
TOLERANCE = 2.0**-36  # above the relative error of any sum in double precision
ROUND_UP = 1 + 2.0**-20


def _record(*fields: tuple[Any, ...]) -> np.dtype[Any]:
    return np.dtype(list(fields), align=True)


# A game played backwards, as far as the present layer. Its sums are rebuilt from its moves.
STATE = _record(
    ("key", "u8", 2),  # the greatest symmetric image of the filled cells
    ("outflow", "f8"),  # the sinks and all the pending sums: a state can dominate only weaker ones
    ("origin", "i4"),  # inherited from its parent: whether it is outside the scope, or its ancestor in a sample
    ("symmetry", "u2"),  # the one that gives the key
    ("parted", "?"),  # the empty cells may be in several regions
    ("bonus", "f4", LANES),  # by table: of the empty cells on the whole board, of the filled ones in a table search
    ("window_yields", "f4", LANES),  # by window: the most that a game which starts there can yield
    ("rank_steps", "f4", RANKS + 1),  # the rank weights, each less the next
    ("bank_unit", "f4"),  # what a weight of 1 in the bank adds to a bound
    ("bound", "f4"),  # on its value, for sampling and for sharing out work
    ("moves", "u1", MAX_CELLS),
)

# What stays the same throughout a search. On the whole board, bounds are in units of the score first wanted.
LAYOUT = _record(
    ("factors", "f4", (SLOTS, MAX_SUPPORT + 1, LANES)),  # by kind of cell, support and table
    ("yields", "f4", (SLOTS, LANES)),  # by cells used up, and table: what a game on the others can yield
    ("falls", "f4", (SLOTS, LANES)),  # by depth and table: the most of `yields` left after one more cell is lost
    ("bank_unit", "f4", SLOTS),  # by depth
    ("region_yields", "f4", (SLOTS, SLOTS)),  # by depth and size, in a table search
    ("first_weight", "f8", SLOTS),  # by cell: its start factor in a table search, and 1 on the whole board
    ("discount", "f4", SLOTS),  # by cell: the reciprocal of its start factor, on what a game that starts there yields
    ("exact", "f8"),  # a sum below this has no error
    ("touch", "f4", (SLOTS, SLOTS)),  # 1 for neighbours
    ("spread", "f4", (SLOTS, SLOTS)),  # the same, with minus infinity for a cell and itself, which marks it as filled
    ("mark", "u1", (SLOTS, SLOTS)),  # the first cell's bit in the second one's pattern
    ("first_factor", "u2", SLOTS),  # by cell: the row of `factors` for its kind and no support
    ("supports", "u1", (SLOTS, 256)),  # by cell and pattern of filled neighbours
    ("may_part", "u1", (SLOTS, 256)),  # whether the empty neighbours fail to hang together without the cell
    ("around", "u8", (SLOTS, 2)),  # the neighbours
    ("alone", "u8", (SLOTS, 2)),  # the cell itself
    ("twin", "u1", SLOTS),  # a cell that must be filled first
    ("first_row", "u1", SLOTS),  # of eight cells, that holds a neighbour
    ("band", "i8"),  # the rows from there that may hold one
    ("board", "u8", 2),
    ("starts", "u8", 2),
    ("cells", "i8"),
    ("fewest_moves", "i8"),  # of the games in question
    ("moves", "i8"),  # and the most
    ("seeds", "i8"),  # how many sinks count, or 0 for all
    ("fills_board", "?"),  # the search fills the board; otherwise it checks a table
    *((rule, "?") for rule in ("sorted", "dominance", "scaled", "windows", "regions", "omission")),
)

# The kernel's place in its layer, and what it knows of the state in hand.
SCRATCH = _record(
    ("pending", "f8", SLOTS),
    ("discounted", "f4", SLOTS),  # the same, discounted and rounded up
    ("lane_sums", "f4", (SLOTS, LANES)),  # by near cell and window: the discounted sums of a game that starts there
    ("hot_sums", "f4", SLOTS),  # a list of hot sums, discounted
    ("hot_lanes", "f4", (SLOTS, LANES)),  # and beside each, the lanes' sums on its cell
    ("pattern", "u1", SLOTS),  # by cell: a bit for each filled neighbour
    ("turn", "u1", SLOTS),  # by filled cell, in a table search
    ("opened", "f4", (SLOTS, LANES)),  # by depth and window: the turn at which it starts
    ("starting", "f4", (SLOTS, LANES)),  # by turn: 1 in the lane of the window that starts then
    ("passed", "f4", (WINDOWS, LANES)),  # by recent move and window: its weight
    ("top_factors", "f4", (3, LANES)),  # by rank and table: the largest factors on the frontier
    ("recent", "u1", LANES),  # the latest moves that passed their weight on
    ("empty", "u8", 2),
    ("frontier", "u8", 2),  # the cells with a pending sum
    ("near", "u8", 2),  # those whose sum is not tiny
    ("hot", "u8", 2),  # those that may be filled next
    ("tail", "f8"),  # the total of the tiny sums, discounted and rounded up
    ("total", "f8"),  # of all the pending sums
    ("bank", "f8"),
    ("sink_weight", "f8"),  # the weight of all the sinks, whether or not they count
    ("last", "f8"),  # the latest move's weight
    ("wanted", "f8"),  # a state that cannot reach this is dropped
    *((name, "i8") for name in ("depth", "cursor", "made", "kept", "work", "rival_count", "followed")),
    ("peaks", "f8", SLOTS),  # by number of moves: the best value seen in a table search
    ("rivals", "f8", (RIVAL_BLOCKS * SLOTS, LANES)),  # by block and cell
)
