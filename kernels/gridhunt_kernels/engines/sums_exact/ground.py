"""Lays out a board and a question as the arrays that the kernel takes."""

from functools import lru_cache

import numpy as np

from gridhunt_kernels.bits import Array
from gridhunt_kernels.engines.sums_exact.expansion import SumsSymmetries
from gridhunt_kernels.engines.sums_exact.lanes import LANES
from gridhunt_kernels.engines.sums_exact.records import GROUND, SLOTS, WINDOWS, Record
from gridhunt_plans.sums_proof.terms import (
    ENTRY_UNIT,
    MAX_PATTERN,
    MAX_SUPPORT,
    START_UNIT,
    Question,
    Table,
    has_triangles,
)
from gridhunt_plans.symmetry import symmetries
from gridhunt_puzzles.boards import Board

NO_CELL = SLOTS - 1
_FLOOR = 2.0**-105  # weights are raised to this, so that no product of them underflows


def lay_out(board: Board, question: Question, lengths: range, unit: float) -> tuple[Array, SumsSymmetries]:
    whole, fixed_start = question.form is not None, question.form == "sums-one-seed"
    grounds = _shape(board, whole).copy()
    ground = grounds[0]
    ground["whole"], ground["seeds"], ground["regions"] = whole, question.seeds, "regions" not in question.off
    ground["omission"] = not whole and "omission" not in question.off
    for rule in ("sorted", "dominance", "scaled", "windows"):
        ground[rule] = rule not in question.off
    ground["starts"] = _words(1) if fixed_start else ground["board"]
    ground["fewest_moves"], ground["moves"] = lengths[0], lengths[-1]
    tables = [question.tables[lane % len(question.tables)] for lane in range(LANES)]
    _price_kinds(ground, question)
    _price_starts(ground, board, question)
    ahead = np.zeros((SLOTS, LANES))
    if whole:
        ahead[: board.size] = np.array([table.entries[::-1] for table in tables], float).T / (ENTRY_UNIT * unit)
        ground["bank_worth"] = 1 / unit
    else:
        _weigh_table(ground, ahead, board, tables[0], lengths)
    ahead[: board.size] = np.maximum(ahead[: board.size], _FLOOR)
    with np.errstate(over="ignore"):
        ground["ahead"] = ahead
    falls = ahead[1 : board.size + 1] / ahead[: board.size]
    ground["skip"][: board.size] = [falls[max(0, d - WINDOWS) : d + 1].max(axis=0) for d in range(board.size)]
    twins, images, bits = _symmetry(board, "symmetry" not in question.off, fixed_start)
    ground["twin"][: board.size] = twins
    return grounds, SumsSymmetries(images, bits, np.zeros((len(bits), 2, LANES), np.uint64))


def _weigh_table(ground: Record, ahead: Array, board: Board, table: Table, lengths: range) -> None:
    """One search checks several entries, so each weight is the largest share of one that it can stand for."""
    entries, largest = np.array((0, *table.entries), float) / ENTRY_UNIT, float(table.bonus.largest(board))
    depths, sizes = np.arange(board.size + 1)[:, None], np.arange(board.size + 1)
    room, bank = np.zeros((board.size + 1, board.size + 1)), np.zeros(board.size + 1)
    for moves in lengths:
        left = np.maximum(moves - depths, 0)
        inside = np.minimum(left, sizes)
        room = np.maximum(room, entries[inside] * largest ** (left - inside) / entries[moves])
        bank = np.maximum(bank, ((left > 0) * largest**left / entries[moves])[:, 0])
    ahead[: board.size + 1] = room[:, -1:]
    ground["room"][: board.size + 1, : board.size + 1] = np.maximum(room, _FLOOR)
    ground["bank_worth"][: board.size + 1] = np.maximum(bank, _FLOOR)


def _price_kinds(ground: Record, question: Question) -> None:
    ground["factors"] = 1
    for kind in np.unique(ground["kinds"])[1:]:
        degree, support = divmod(int(kind) - 1, MAX_SUPPORT + 1)
        factors = [float(table.bonus.factor(degree, support)) for table in question.tables]
        ground["factors"][kind] = np.resize(factors, LANES)


def _price_starts(ground: Record, board: Board, question: Question) -> None:
    """The tables share the least of their start factors. A table search's sums are multiples of the factors' unit."""
    factors = np.min([table.bonus.start_factors(board) for table in question.tables], axis=0) / START_UNIT
    ground["discount"][: board.size] = 1 / factors
    ground["first_weight"][: board.size] = 1 if question.form else factors
    ground["exact"] = 2.0**53 if (ground["first_weight"] % 1 == 0).all() else 2.0**53 / START_UNIT


@lru_cache(maxsize=8)
def _shape(board: Board, whole: bool) -> Array:
    grounds = np.zeros(1, GROUND)
    ground, triangles = grounds[0], has_triangles(board)
    ground["cells"], ground["board"] = board.size, _words(2**board.size - 1)
    rows = [[other // LANES for other in (cell, *around)] for cell, around in enumerate(board.adjacency)]
    ground["band"] = band = max(max(held) - min(held) + 1 for held in rows)
    for cell, around in enumerate(board.adjacency):
        ground["first_row"][cell] = min(*rows[cell], SLOTS // LANES - band)
        ground["touch"][cell, list(around)] = ground["spread"][cell, list(around)] = 1
        ground["spread"][cell, cell] = -np.inf
        ground["around"][cell] = _words(sum(1 << other for other in around))
    for cell, around in enumerate(board.adjacency):
        if len(around) > MAX_PATTERN:
            ground["may_part"][cell] = True
            continue
        ground["mark"][list(around), cell] = 1 << np.arange(len(around))
        touch = ground["touch"][np.ix_(around, around)] + np.eye(len(around), dtype=np.float32)
        filled = (np.arange(256)[:, None] >> np.arange(len(around)) & 1).astype(np.float32)
        present = 1 - filled if whole else filled
        count = present.sum(axis=1)
        support = ((present @ touch * present).sum(axis=1) - count) / 2 if triangles else count
        ground["kinds"][cell] = 1 + len(around) * (MAX_SUPPORT + 1) + np.minimum(support, MAX_SUPPORT)
        reached = (1 - filled) * ((1 - filled).cumsum(axis=1) == 1)
        for _ in around:
            reached = np.minimum(reached @ touch, 1 - filled)
        ground["may_part"][cell] = (reached != 1 - filled).any(axis=1)
    return grounds


def _words(mask: int) -> tuple[int, int]:
    return mask % 2**64, mask >> 64


@lru_cache(maxsize=8)
def _symmetry(board: Board, used: bool, fixed_start: bool) -> tuple[list[int], Array, Array]:
    """Twins, which have the same neighbours, are filled in order. The symmetries are those that keep that order."""
    twins, latest = [NO_CELL] * board.size, dict[frozenset[int], int]()
    for cell in range(int(fixed_start), board.size if used else 0):
        for around in (frozenset(board.adjacency[cell]), frozenset((cell, *board.adjacency[cell]))):
            twins[cell] = latest.get(around, twins[cell])
            latest[around] = cell
    # A graph with twins may have a vast group, of which they are the better part.
    used &= board.kind != "graph" or set(twins) == {NO_CELL}
    group = [
        image
        for image in (symmetries(board) if used else [tuple(range(board.size))])
        if all(twin == NO_CELL or image[twin] < image[cell] for cell, twin in enumerate(twins))
        and not (fixed_start and image[0])
    ]
    images = np.array(group + group[:1] * (-len(group) % LANES), np.uint8)
    bits = np.zeros((len(images) // LANES, SLOTS, 2, LANES), np.uint64)
    index, cells = np.indices(images.shape)
    bits[index // LANES, cells, images // 64, index % LANES] = np.uint64(1) << (images % 64).astype(np.uint64)
    return twins, images, bits
