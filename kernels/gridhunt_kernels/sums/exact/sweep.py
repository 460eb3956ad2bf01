"""Drives the kernel through the layers of one search."""

import math
from collections.abc import Iterator

import numpy as np

from gridhunt_families.sums.proof.terms import ENTRY_UNIT, SCALE_UNIT, Question
from gridhunt_kernels.bits import Array
from gridhunt_kernels.sums.exact.expansion import INDEX_BITS, MOST_CHILDREN, SumsLayer, advance, follow
from gridhunt_kernels.sums.exact.layout import lay_out
from gridhunt_kernels.sums.exact.records import MARGIN, SCRATCH, STATE, WINDOWS
from gridhunt_puzzles.boards import Board

STEP_WORK = 400_000  # states compared and moves tried
_STEEPNESS = 6  # a state has descendants about as this power of its bound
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
        self._question = question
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
