"""The solver `sums.layout`: grows a layout from a small one, or reads it from a game, and refills band after band."""

import math
from collections.abc import Generator, Iterator, Sequence
from functools import lru_cache

import numpy as np

from gridhunt_kernels.jit import Array
from gridhunt_kernels.records import STEP
from gridhunt_kernels.sums.layout.frontier import MAX_COLUMNS, new_frontiers
from gridhunt_kernels.sums.layout.layouts import TRANSPOSED, UNKNOWN, UNTRANSPOSED, along, game_of, image, layout_of
from gridhunt_kernels.sums.layout.pieces import BLOCK, ENDS, FINISH, PIECES, START, STEPS, as_set
from gridhunt_kernels.sums.layout.scan import Choices, fill
from gridhunt_kernels.sums.layout.weights import ROW_START, Weights, shipped_forecast, shipped_weights
from gridhunt_kernels.sums.record_search import SumsSearch
from gridhunt_puzzles.boards import MAX_CELLS, Cell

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
    """Frees a part of a layout, and fills it anew in the best way that keeps the whole one path."""

    def __init__(self, weights: Weights, forecast: Array, one_seed: bool, rng: np.random.Generator) -> None:
        self._weights, self._forecast, self._one_seed, self._rng = weights, forecast, one_seed, rng
        self.frontiers = new_frontiers(MAX_WIDTH, MAX_CELLS)  # of the latest scan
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
        found, scan = np.zeros(len(choices.weight), np.uint8), self.frontiers
        scan.rings[0, 0], scan.states[0], scan.states["context"][0] = 0, 0, ROW_START
        self.states += fill(self._weights, choices, scan, width, found)
        return found.reshape(-1, choices.columns) if found.any() else None


_STATE, _PLACE = 7e-8, 5e-6  # the effort of making a state, and of each place of a layout that is scanned and scored
_LEAST_PLACES = 5  # each way
_BANDS = 9, 20  # places across a band: at least the first, and fewer than the second
_WIDTHS = 300, 3000  # of the scan
_NOISE, _AVERSION = 0.002, 0.005
_TEMPERATURE = 0.02  # the typical share of its score that a refilled layout may lose and still be kept
_GROWING = 0.3  # the share of a job that goes on improving smaller boards
_CROSSING = 0.45  # the share of refills that take one side from an image of a mate, or of the layout itself
_SHIFTING = 0.05  # and of those that take columns out in one place and put them back in another
_TRIES, _MOST_STARTS = 12, 1000  # the steps of a resizing that may find no layout, and the resizings that may fail

Found = Generator[None, None, Array | None]


class LayoutSearch(SumsSearch):
    """For a rectangle of kings, at least 6 cells each way. It keeps no prefix."""

    def run(self) -> Iterator[None]:
        """A start is improved with the help of the mates. Without one, the first mate is resized to be the start."""
        self._one_seed, self._shape = self.rules.first_cell_starts, (self.board.rows - 1, self.board.columns - 1)
        self._refiller = Refiller(shipped_weights(), shipped_forecast(), self._one_seed, self.random)
        games, layouts = [[self.board.cells[cell] for cell in self.args.start]] if self.args.start else [], []
        for game in [*games, *(mate for mate in self.args.mates if min(np.max(mate, axis=0)) >= _LEAST_PLACES)]:
            layout = yield from self._read(game)
            if layout is not None and (layout := (yield from self._resized(layout, 0))) is not None:
                layouts.append(layout)
        if not layouts:
            if self.best is None and self.effort * _GROWING > STEP:  # a game for the first step, in case it is the last
                self._consider_layout((yield from self._grown(0)))
            layouts.append((yield from self._grown(self.effort * _GROWING)))
        self._consider_layout(layouts[0])
        yield from self._improved(layouts[0], layouts[1:], self.effort)
        yield from self.polish()

    def _consider_layout(self, layout: Array) -> None:
        if self._one_seed:
            layout = next(each for each in (image(layout, k) for k in UNTRANSPOSED) if next(along(each))[:2] == (0, 0))
        order = game_of(layout)[0].tolist()
        self.consider((0, *filter(None, order)) if self._one_seed else order)

    def _refill(self, layout: Array, free: Array, aversion: float = 0) -> Array | None:
        width, noise = int(self.between(*_WIDTHS)), _NOISE * self.random.exponential()
        found = self._refiller.refill(layout, free, width, noise, aversion)
        self.spent += (self._refiller.states - self.nodes) * _STATE + (layout.size + 50) * _PLACE
        self.nodes = self._refiller.states
        return found

    def _grown(self, effort: float) -> Generator[None, None, Array]:
        for _ in range(_MOST_STARTS):
            shape = np.minimum(self._shape, self.random.integers(_LEAST_PLACES + 1, _BANDS[1] - 1, 2))
            small = self._refill(np.full(shape, UNKNOWN, np.uint8), np.ones(shape, np.bool_))
            if small is not None and (layout := (yield from self._resized(small, effort))) is not None:
                return layout
        raise RuntimeError(f"no layout of {self.board.name} was found")

    def _read(self, game: Sequence[Cell]) -> Found:
        """A game's layout, refilled ever more widely around the places where it has none, or an end of another form."""
        layout = layout_of(game)
        free = allowed_pieces(*layout.shape, self._one_seed) >> np.minimum(layout, 63).astype(np.uint64) & 1 == 0
        for _ in range(5):
            if (found := self._refill(layout, free)) is not None or free.mean() > 0.6:
                return found
            free = np.lib.stride_tricks.sliding_window_view(np.pad(free, 1), (3, 3)).any(axis=(2, 3))
            yield
        return None

    def _resized(self, layout: Array, effort: float) -> Found:
        """Widens or narrows it a few places at a time, by a seam, and spreads the effort over improving each size."""
        if (layout.shape[0] < layout.shape[1]) != (self._shape[0] < self._shape[1]) and layout.shape != self._shape:
            layout = image(layout, TRANSPOSED)
        began, failures = self.spent, 0
        while layout.shape != self._shape:
            lacking = np.subtract(self._shape, layout.shape)
            axis = self._axis_to_change(lacking)
            most = int(self.random.integers(2, 7))
            turned = layout if axis else image(layout, TRANSPOSED)
            found = self._joined(turned, turned, turned.shape[1] + int(np.clip(lacking[axis], -most, most)))
            if found is None and (failures := failures + 1) > _TRIES + max(self._shape) // 4:
                return None
            if found is not None:
                layout = found if axis else image(found, TRANSPOSED)
                share = layout.size / math.prod(self._shape)
                layout = yield from self._improved(layout, (), began + effort * share * (share < 1))
            yield
        return layout

    def _axis_to_change(self, lacking: Array) -> int:
        """Shrinking comes first, to bound the size. A side too long to scan across grows while the other is short."""
        urgency = np.minimum(lacking, 0) if min(lacking) < 0 else lacking
        if (too_long := urgency * (np.array(self._shape) >= MAX_COLUMNS)).any():
            urgency = too_long
        return int(self.random.choice(2, p=urgency / urgency.sum()))

    def _joined(self, left: Array, right: Array, columns: int) -> Array | None:
        """The left of one layout and the right of another, which have the same rows, with a new band between them."""
        band = min(columns, max(int(self.random.integers(*_BANDS)), columns - left.shape[1] + 3))
        first = self._offset(columns, band)
        rest = columns - first - band
        gap = np.full((len(left), band), UNKNOWN, np.uint8)
        kept = left[:, :first], right[:, right.shape[1] - rest :]
        if any(sum(np.count_nonzero(ENDS[side] == end) for side in kept) > 1 for end in (START, FINISH)):
            return None
        layout = np.hstack([kept[0], gap, kept[1]])
        return self._refill(layout, layout == UNKNOWN)

    def _offset(self, length: int, part: int) -> int:
        """Where a part begins. It often lies against an edge, since few other parts reach the places there."""
        return int(np.clip(self.random.integers(-2, max(length - part, 0) + 3), 0, max(length - part, 0)))

    def _varied(self, layout: Array, mates: Sequence[Array]) -> Array | None:
        """Some image of the layout, with a band refilled."""
        symmetry = int(self.random.integers(8))
        turned, keeps_shape = image(layout, symmetry), symmetry in UNTRANSPOSED
        rows, columns = turned.shape
        if (chance := self.random.random()) < _SHIFTING:
            found = self._joined(turned, turned, max(columns - int(self.random.integers(1, 6)), _LEAST_PLACES))
            found = None if found is None else self._joined(found, found, columns)
        elif chance < _SHIFTING + _CROSSING:
            mate = (layout, *mates)[int(self.random.integers(1 + len(mates)))]
            images = (image(mate, int(k)) for k in self.random.permutation(8))
            found = self._joined(turned, next(each for each in images if each.shape == turned.shape), columns)
        else:
            band, length = int(self.random.integers(*_BANDS)), int(self.random.integers(8, 16))
            top, first, free = self._offset(rows, length), self._offset(columns, band), np.zeros(turned.shape, np.bool_)
            free[top : top + length, first : first + band] = True
            found = self._refill(turned, free, _AVERSION * self.random.random())
        return found if found is None or keeps_shape else image(found, TRANSPOSED)

    def _improved(self, layout: Array, mates: Sequence[Array], until: float) -> Generator[None, None, Array]:
        """Walks from layout to layout, and returns the best."""
        best = layout
        best_score = score = game_of(layout)[1]
        while self.spent < until:
            found = self._varied(layout, mates)
            found_score = 0.0 if found is None else game_of(found)[1]
            if found is not None and found_score >= score * math.exp(-_TEMPERATURE * self.random.exponential()):
                layout, score = found, found_score
            if score > best_score * (1 + 1e-9):
                best, best_score = layout, score
                if layout.shape == self._shape:
                    self._consider_layout(layout)
            yield
        return best
