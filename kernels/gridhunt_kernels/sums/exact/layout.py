"""Lays out a board and a question as the arrays that the kernel takes."""

from functools import lru_cache
from itertools import product

import numpy as np

from gridhunt_families.sums.proof import terms
from gridhunt_families.sums.proof.terms import ENTRY_UNIT, MAX_PATTERN, MAX_SUPPORT, START_UNIT, Question, Table
from gridhunt_kernels.bits import Array
from gridhunt_kernels.cells import pack
from gridhunt_kernels.sums.exact.lanes import LANES
from gridhunt_kernels.sums.exact.records import LAYOUT, SLOTS, WINDOWS, Record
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
    _set_factors(layout, question)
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


def _set_factors(layout: Record, question: Question) -> None:
    layout["factors"] = 1
    for lane in range(LANES):
        factors = _factors_by_kind(question.tables[lane % len(question.tables)].bonus)
        layout["factors"][1 : 1 + len(factors), lane] = factors


@lru_cache(maxsize=16)
def _factors_by_kind(bonus: terms.Bonus) -> Array:
    kinds = product(range(MAX_PATTERN + 1), range(MAX_SUPPORT + 1))
    return np.array([float(bonus.factor(degree, support)) for degree, support in kinds])


def _set_start_factors(layout: Record, board: Board, question: Question) -> None:
    """The tables share the least of their start factors. A table search's sums are multiples of the factors' unit."""
    factors = np.min([table.bonus.start_factors(board) for table in question.tables], axis=0) / START_UNIT
    layout["discount"][: board.size] = 1 / factors
    layout["first_weight"][: board.size] = 1 if question.form else factors
    layout["exact"] = 2.0**53 if (layout["first_weight"] % 1 == 0).all() else 2.0**53 / START_UNIT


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
        if len(around) > MAX_PATTERN:
            layout["may_part"][cell] = True
            continue
        layout["mark"][list(around), cell] = 1 << np.arange(len(around))
        touch = layout["touch"][np.ix_(around, around)] + np.eye(len(around), dtype=np.float32)
        filled = (np.arange(256)[:, None] >> np.arange(len(around)) & 1).astype(np.float32)
        present = 1 - filled if fills_board else filled
        count = present.sum(axis=1)
        support = ((present @ touch * present).sum(axis=1) - count) / 2 if triangles else count
        layout["kinds"][cell] = 1 + len(around) * (MAX_SUPPORT + 1) + np.minimum(support, MAX_SUPPORT)
        reached = (1 - filled) * ((1 - filled).cumsum(axis=1) == 1)
        for _ in around:
            reached = np.minimum(reached @ touch, 1 - filled)
        layout["may_part"][cell] = (reached != 1 - filled).any(axis=1)
    return layouts
