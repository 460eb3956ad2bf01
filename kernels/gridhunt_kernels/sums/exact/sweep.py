"""Lays out a board and a question as arrays, and drives the kernel through the layers of their search."""

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from gridhunt_families.sums.proof import terms
from gridhunt_families.sums.proof.terms import ENTRY_UNIT, MAX_SUPPORT, SCALE_UNIT, Question, Table
from gridhunt_kernels.cells import pack
from gridhunt_kernels.jit import Array
from gridhunt_kernels.sums.exact.expansion import INDEX_BITS, MOST_CHILDREN, SumsLayer, advance, follow
from gridhunt_kernels.sums.exact.lanes import LANES
from gridhunt_kernels.sums.exact.records import LAYOUT, MARGIN, SCRATCH, SLOTS, STATE, WINDOWS, Record
from gridhunt_kernels.sums.exact.symmetry import SumsSymmetries, twins_and_group
from gridhunt_puzzles.boards import Board

_FLOOR = 2.0**-105  # weights are raised to this, so that no product of them underflows


def lay_out(board: Board, question: Question, lengths: range, unit: float) -> tuple[Array, SumsSymmetries]:
    fills_board = question.form is not None
    fixed_start = question.form is not None and terms.FORMS[question.form].first_cell_starts
    layouts = _shape(board, fills_board).copy()
    layout = layouts[0]
    layout["fills_board"], layout["seeds"] = fills_board, question.seeds
    layout["omission"] = not fills_board and "omission" not in question.off
    for rule in ("sorted", "dominance", "scaled", "windows", "regions"):
        layout[rule] = rule not in question.off
    layout["starts"] = (1, 0) if fixed_start else layout["board"]
    layout["fewest_moves"], layout["moves"] = lengths[0], lengths[-1]
    tables = [question.tables[lane % len(question.tables)] for lane in range(LANES)]
    _set_factors(layout, board, tables)
    _set_start_factors(layout, board, question)
    yields = np.zeros((SLOTS, LANES))
    if fills_board:
        yields[: board.size] = np.array([table.entries[::-1] for table in tables], float).T / (ENTRY_UNIT * unit)
        layout["bank_unit"] = 1 / unit
    else:
        _weigh_table(layout, yields, board, tables[0], lengths)
    yields[: board.size] = np.maximum(yields[: board.size], _FLOOR)
    with np.errstate(over="ignore"):
        layout["yields"] = yields
    falls = yields[1 : board.size + 1] / yields[: board.size]
    layout["falls"][: board.size] = [falls[max(0, d - WINDOWS) : d + 1].max(axis=0) for d in range(board.size)]
    twins, images, bits = twins_and_group(board, "symmetry" not in question.off, fixed_start)
    layout["twin"][: board.size] = twins
    return layouts, SumsSymmetries(images, bits, np.zeros((len(bits), 2, LANES), np.uint64))


def _weigh_table(layout: Record, yields: Array, board: Board, table: Table, lengths: range) -> None:
    """One search checks several entries, so each weight is the largest share of one that it can stand for."""
    entries, largest = np.array((0, *table.entries), float) / ENTRY_UNIT, float(table.bonus.largest(board))
    depths, sizes = np.arange(board.size + 1)[:, None], np.arange(board.size + 1)
    regions, bank = np.zeros((board.size + 1, board.size + 1)), np.zeros(board.size + 1)
    for moves in lengths:
        left = np.maximum(moves - depths, 0)
        inside = np.minimum(left, sizes)
        regions = np.maximum(regions, entries[inside] * largest ** (left - inside) / entries[moves])
        bank = np.maximum(bank, ((left > 0) * largest**left / entries[moves])[:, 0])
    yields[: board.size + 1] = regions[:, -1:]
    layout["region_yields"][: board.size + 1, : board.size + 1] = np.maximum(regions, _FLOOR)
    layout["bank_unit"][: board.size + 1] = np.maximum(bank, _FLOOR)


def _set_factors(layout: Record, board: Board, tables: list[Table]) -> None:
    """Cells with the same factors share their rows, which then stay in the cache."""
    factors = np.stack([_as_doubles(table.bonus, board) for table in tables], axis=-1)
    distinct, kinds = np.unique(factors, axis=0, return_inverse=True)
    layout["factors"][: len(distinct)] = distinct
    layout["first_factor"][: board.size] = kinds.ravel() * (MAX_SUPPORT + 1)  # numpy 2.0.0 gives it three axes


@lru_cache(maxsize=16)
def _as_doubles(bonus: terms.Bonus, board: Board) -> Array:
    return np.array(bonus.factors(board), float)


def _set_start_factors(layout: Record, board: Board, question: Question) -> None:
    """The tables share the least of their start factors. A table search's sums are multiples of the factors' unit."""
    factors = np.min([table.bonus.start_factors(board) for table in question.tables], axis=0) / terms.START_UNIT
    layout["discount"][: board.size] = 1 / factors
    layout["first_weight"][: board.size] = 1 if question.form else factors
    layout["exact"] = 2.0**53 if (layout["first_weight"] % 1 == 0).all() else 2.0**53 / terms.START_UNIT


@lru_cache(maxsize=8)
def _shape(board: Board, fills_board: bool) -> Array:
    layouts = np.zeros(1, LAYOUT)
    layout, triangles = layouts[0], terms.has_triangles(board)
    layout["cells"], layout["board"] = board.size, pack(np.ones((1, board.size), bool))[0]
    rows = [[other // LANES for other in (cell, *around)] for cell, around in enumerate(board.adjacency)]
    layout["band"] = band = max(max(held) - min(held) + 1 for held in rows)
    for cell, around in enumerate(board.adjacency):
        layout["first_row"][cell] = min(*rows[cell], SLOTS // LANES - band)
        layout["touch"][cell, list(around)] = layout["spread"][cell, list(around)] = 1
        layout["spread"][cell, cell] = -np.inf
    layout["around"], layout["alone"] = pack(layout["touch"] > 0), pack(np.eye(SLOTS, dtype=bool))
    for cell, around in enumerate(board.adjacency):
        if len(around) > terms.MAX_PATTERN:
            layout["may_part"][cell] = True
            continue
        layout["mark"][list(around), cell] = 1 << np.arange(len(around))
        touch = layout["touch"][np.ix_(around, around)] + np.eye(len(around), dtype=np.float32)
        filled = (np.arange(256)[:, None] >> np.arange(len(around)) & 1).astype(np.float32)
        present = 1 - filled if fills_board else filled
        count = present.sum(axis=1)
        support = ((present @ touch * present).sum(axis=1) - count) / 2 if triangles else count
        layout["supports"][cell] = np.minimum(support, MAX_SUPPORT)
        reached = (1 - filled) * ((1 - filled).cumsum(axis=1) == 1)
        for _ in around:
            reached = np.minimum(reached @ touch, 1 - filled)
        layout["may_part"][cell] = (reached != 1 - filled).any(axis=1)
    return layouts


STEP_WORK = 400_000  # states compared and moves tried
_STEEPNESS = 14  # a state has descendants about as this power of its bound
_BONUS_POWER = 12  # and on the board, of the bonus that it has collected, since what is left is then easier to fill
_LEAST_CAPACITY = 4096
_FIRST_ROOM, _ROOM_GROWTH = 32_000, 4
BYTES_A_STATE = 2 * (STATE.itemsize + 8) + 64  # two layers, and what sorting and splitting them needs


def capacity_within(memory: int, wanted: int) -> int:
    """The states that a layer may hold. A quarter of the memory is left for the rest of the worker."""
    return max(_LEAST_CAPACITY, min(wanted, memory * 3 // 4 // BYTES_A_STATE))


def _aligned(records: Array) -> Array:
    """A copy that starts on a cache line, so that no vector straddles two."""
    space = np.empty(records.nbytes + 64, np.uint8)
    start = -space.ctypes.data % 64
    space[start : start + records.nbytes] = records.view(np.uint8)
    return space[start : start + records.nbytes].view(records.dtype)


def _new_layer(room: int) -> SumsLayer:
    return SumsLayer(np.empty(room + MOST_CHILDREN, STATE), np.empty(room + MOST_CHILDREN, np.uint64))


class Sweep:
    """A layer of states, all of one depth. Between steps its owner may narrow it."""

    def __init__(self, board: Board, question: Question, capacity: int, lengths: range | None = None) -> None:
        question.check(board)
        self._board, self._question = board, question
        self.lengths = lengths or question.lengths
        self._unit = float(question.threshold + 1) if question.form else 1.0
        layouts, self._symmetries = lay_out(board, question, self.lengths, self._unit)
        self._layouts = _aligned(layouts)
        self._scratches = _aligned(np.zeros(1, SCRATCH))
        self._scratch = self._scratches[0]
        self._scratch["wanted"], self._scratch["work"] = 1, -STEP_WORK
        if "windows" not in question.off:
            turns = np.arange(1, board.size)
            self._scratch["starting"][turns, turns % WINDOWS] = 1
        depths = np.arange(board.size)[:, None]
        self._scratch["opened"][: board.size, :WINDOWS] = np.maximum(
            0, depths - (depths - np.arange(WINDOWS)) % WINDOWS
        )
        self.capacity = min(capacity, 2**INDEX_BITS - MOST_CHILDREN)  # which its layers take only as they need it
        self._layer, self._spare = (_new_layer(min(capacity, _FIRST_ROOM)) for _ in "ab")
        self._layer.states[0], self._layer.order[0] = np.zeros((), STATE), 0
        self._order = self._layer.order[:1]
        bonuses = [float(table.bonus.of_board(board)) if question.form else 1 for table in question.tables]
        self._layer.states["bonus"][0] = np.resize(bonuses, self._layer.states["bonus"].shape[1])
        self.depth = 0
        self.growth = 1.0  # of the width, from the layer before
        self.overflowed = False

    @property
    def width(self) -> int:
        return len(self._order)

    @property
    def running(self) -> bool:
        return self.width > 0 and self.depth < self.lengths[-1]

    @property
    def nodes(self) -> int:
        """The states that were kept and expanded."""
        return int(self._scratch["kept"])

    @property
    def layer_done(self) -> float:
        """The share of the layer that has been expanded."""
        return int(self._scratch["cursor"]) / max(self.width, 1)

    def scale(self, threshold: int) -> int:
        """After a table search: the millionths of the entries that no game seen exceeds, or else the threshold."""
        entries, peaks = self._question.tables[0].entries, self._scratch["peaks"]
        peak = max(peaks[moves] / entries[moves - 1] for moves in self.lengths) * ENTRY_UNIT * SCALE_UNIT
        return threshold if peak * (1 + MARGIN / 2) <= threshold else math.ceil(peak * (1 + MARGIN))

    def peaks(self) -> list[int]:
        """After a table search: for each length, the least entry that the games seen would pass."""
        return [math.ceil(self._scratch["peaks"][moves] * ENTRY_UNIT * (1 + MARGIN)) for moves in self.lengths]

    def want(self, value: float) -> None:
        """From now on, states that cannot reach this value are dropped."""
        self._scratch["wanted"] = value / self._unit

    def field(self, name: str) -> Array:
        return self._layer.states[name][self._indices()]

    def prospects(self) -> Array:
        """In proportion to the descendants that each state may be expected to have."""
        prospects = np.nan_to_num(self.field("bound").astype(float), nan=1).clip(1, 4) ** _STEEPNESS
        if self._question.form is None:
            return prospects
        left = np.log(self._layer.states["bonus"][self._indices(), 0].astype(float))
        return prospects * np.exp((left.mean() - left) * _BONUS_POWER / max(1, 9 * left.std()))

    def moves(self, places: Array) -> Array:
        return self._layer.states["moves"][self._indices()[places], : self.depth]

    def groups(self) -> Array:
        """The number of each state's group. They do not fall."""
        hashes = self._order >> np.uint64(INDEX_BITS)
        return np.concatenate([[0], (hashes[1:] != hashes[:-1]).cumsum()])

    def set_origins(self, origins: Array) -> None:
        self._layer.states["origin"][self._indices()] = origins

    def keep(self, chosen: Array | slice) -> None:
        """Narrows the layer. If it was being expanded, that begins again."""
        self._order = self._order[chosen]
        self._scratch["cursor"] = self._scratch["made"] = 0
        self.overflowed = False

    def branch(self, places: Array, capacity: int) -> "Sweep":
        """Another sweep, which goes on from a copy of these states."""
        other = Sweep(self._board, self._question, capacity, self.lengths)
        other._make_room(count := len(places))
        other._spare.states[:count] = self._layer.states[self._indices()[places]]
        other._spare.order[:count] = self._order[places] >> INDEX_BITS << INDEX_BITS | np.arange(count, dtype=np.uint64)
        other._scratch["wanted"], other._scratch["made"] = self._scratch["wanted"], count
        other._take_layer(self.depth)
        return other

    def deepen(self) -> Iterator[None]:
        """Moves on to the next layer, yielding after each step's work, unless that layer overflows."""
        self._scratch["depth"] = self.depth
        self._make_room(self.width * min(self.growth, 2))
        while self._scratch["cursor"] < self.width:
            layer = SumsLayer(self._layer.states, self._order)
            fits = advance(self._layouts, self._scratches, self._symmetries, layer, self._spare)
            self.overflowed = not (fits or self._make_room(len(self._spare.states)))
            if self.overflowed:
                return
            if self._scratch["cursor"] < self.width:
                yield from self.end_step(1)
        self.growth = int(self._scratch["made"]) / max(self.width, 1)
        self._take_layer(self.depth + 1)

    def rebuild(self, depth: int, states: int, coded: Array) -> Iterator[None]:
        """Goes from the empty board straight to a layer that another job handed over, unless it has no room for it."""
        self._make_room(states)
        if states >= self.capacity:
            return
        self._scratch["depth"] = -1
        while self._scratch["cursor"] < len(coded):
            if not follow(
                self._layouts, self._scratches, self._symmetries, coded, depth, self._layer.states, self._spare
            ):
                raise ValueError("the states that were handed over are not legal")
            yield from self.end_step(1)
        self._take_layer(depth)

    def end_step(self, share: float) -> Iterator[None]:
        """Yields once, if this share of a step's work has been done since the last time."""
        if self._scratch["work"] >= (share - 1) * STEP_WORK:
            self._scratch["work"] = -STEP_WORK
            yield

    def _make_room(self, states: float) -> bool:
        """Enlarges the next layer if it cannot hold so many and may grow. Returns whether it did."""
        old, made = self._spare, int(self._scratch["made"])
        room = len(old.states) - MOST_CHILDREN
        if room >= min(states, self.capacity):
            return False
        wanted = max(int(states), room * _ROOM_GROWTH)
        try:  # the last step is a long one too, since the old layer and the new must fit in memory together
            self._spare = _new_layer(wanted if 2 * wanted < self.capacity else self.capacity)
        except MemoryError:
            self.capacity = room
            return False
        self._spare.states[:made], self._spare.order[:made] = old.states[:made], old.order[:made]
        return True

    def _take_layer(self, depth: int) -> None:
        self._layer, self._spare, self.depth = self._spare, self._layer, depth
        self._order = self._layer.order[: self._scratch["made"]]
        self._order.sort()
        self._scratch["cursor"] = self._scratch["made"] = 0

    def _indices(self) -> Array:
        return (self._order & np.uint64(2**INDEX_BITS - 1)).astype(np.intp)
