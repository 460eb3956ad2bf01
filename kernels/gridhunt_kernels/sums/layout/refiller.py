"""Frees a part of a layout, and fills it anew in the best way that keeps the whole one path."""

from functools import lru_cache

import numpy as np

from gridhunt_kernels.bits import Array
from gridhunt_kernels.sums.layout.frontier import MAX_COLUMNS, new_frontiers, new_successors, piece_tables
from gridhunt_kernels.sums.layout.layouts import TRANSPOSED, UNKNOWN, image
from gridhunt_kernels.sums.layout.pieces import BLOCK, ENDS, FINISH, PIECES, START, STEPS, as_set
from gridhunt_kernels.sums.layout.scan import Choices, scan
from gridhunt_kernels.sums.layout.weights import Weights
from gridhunt_puzzles.boards import MAX_CELLS

MAX_WIDTH = 8_000  # states
_END_SETS = {end: as_set(piece.end == end for piece in PIECES) for end in (START, FINISH)}


@lru_cache(maxsize=64)
def allowed_pieces(rows: int, columns: int, one_seed: bool) -> Array:
    """A set for each place of a layout of this shape. With one seed, the strip starts with a block in any corner."""
    starts = as_set(piece.end == START and (piece.cells == BLOCK) == one_seed for piece in PIECES)
    allowed = np.full((rows, columns), as_set(ENDS != START))
    if one_seed:
        allowed[:: rows - 1, :: columns - 1] |= starts
    else:
        allowed |= starts
    for axis, lines in enumerate((allowed, allowed.T)):
        for edge, outwards in ((0, -1), (-1, 1)):
            lines[edge] &= as_set(all(STEPS[link][axis] != outwards for link in piece.links) for piece in PIECES)
    return allowed


class Refiller:
    """Holds the scan's arrays."""

    def __init__(self, weights: Weights, forecast: Array, one_seed: bool, rng: np.random.Generator) -> None:
        self._weights, self._forecast, self._one_seed, self._rng = weights, forecast, one_seed, rng
        self._arrays = new_frontiers(MAX_WIDTH), new_successors(MAX_WIDTH, MAX_CELLS)
        self.history = self._arrays[1].history  # of the latest scan
        self.states = 0  # made so far

    def refill(self, layout: Array, free: Array, width: int, noise: float = 0, aversion: float = 0) -> Array | None:
        """None if it finds no layout. The weights get random `noise`, and the present pieces lose `aversion`."""
        rows, columns = layout.shape
        is_wide = free.any(0).sum() > free.any(1).sum()
        turn = columns >= MAX_COLUMNS or (is_wide and rows < MAX_COLUMNS)  # a narrow frontier has fewer states
        layout, free = (image(layout, TRANSPOSED), free.T) if turn else (layout, free)
        if (found := self.scan(self.choices(layout, free, noise, aversion), width)) is None:
            return None
        return image(found[:-1, :-1], TRANSPOSED) if turn else found[:-1, :-1]

    def choices(self, layout: Array, free: Array, noise: float, aversion: float) -> Choices:
        rows, columns = layout.shape
        fixed, allowed = layout[~free], np.ones((rows + 4, columns + 1), np.uint64)
        inner = allowed[:rows, :columns]
        inner[:] = allowed_pieces(rows, columns, self._one_seed)
        inner[~free] &= np.uint64(1) << fixed.astype(np.uint64)
        for end, pieces in _END_SETS.items():
            if end in ENDS[fixed]:
                inner[free] &= ~pieces
        weight = np.tile(self._weights.piece, (rows + 1, columns + 1, 1))
        by_place, everywhere = self._rng.normal(size=(int(free.sum()), len(PIECES))), self._rng.normal(size=len(PIECES))
        weight[:rows, :columns][free] += noise * (by_place + everywhere / 2)
        known = free & (layout != UNKNOWN)
        weight[(*np.nonzero(known), layout[known])] -= aversion
        return Choices(allowed.ravel(), weight.reshape(-1, len(PIECES)), columns + 1, self._forecast)

    def scan(self, choices: Choices, width: int) -> Array | None:
        """A layout with an empty last row and column."""
        found = np.zeros(len(choices.weight), np.uint8)
        succeeded, states = scan(piece_tables(), self._weights, choices, *self._arrays, width, found)
        self.states += states
        return found.reshape(-1, choices.columns) if succeeded else None
