"""Layouts as arrays of pieces, with a row and a column fewer than their boards: their images, and their games."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gridhunt_kernels.graphs import graph_of
from gridhunt_kernels.jit import Array, inline, kernel
from gridhunt_kernels.sums.layout import pieces
from gridhunt_kernels.sums.layout.pieces import BACK, BLOCK, ENDS, FINISH, PIECES, START, STEPS, SYMMETRIES, Piece
from gridhunt_puzzles.boards import Cell, parse_board

_STATES = 16  # one for each way of making the last four choices: an earlier one scales all that follows alike
_RECENT = 40  # cells. The values of older ones hardly count, so a state does not copy them from its parent


@inline
def _latest(values: Array, order: Array, position: int) -> float:
    return float(values[order[position - 1]] + values[order[position - 2]])


@kernel
def break_ties(neighbours: Array, order: Array, tied: Array) -> float:
    """Swaps some of the cells that are tied with the next, by Viterbi's algorithm, and returns about the score.

    A layout fixes the order of its cells but for such pairs, each of which may go either way.
    """
    values = np.zeros((2, _STATES, len(order) + 1))  # by layer, state and cell
    parents = np.zeros((len(order), _STATES + 1), np.int32)  # a row is by state, and ends with its choice's position
    low = choices = 0
    while low < len(order):
        top, old, new = low + 1 + tied[low], values[choices & 1], values[~choices & 1]
        while top < len(order) and not tied[top]:
            top += 1
        for state in range(_STATES):
            parent = state // 2
            if _latest(old[parent + _STATES // 2], order, low) > _latest(old[parent], order, low):
                parent += _STATES // 2
            parents[choices, state] = parent
            for position in range(max(0, low - _RECENT), low):
                new[state, order[position]] = old[parent, order[position]]
            for position in range(low, top):
                swapped = tied[low] and state & 1 and position < low + 2
                cell, total = order[2 * low + 1 - position if swapped else position], 0.0
                for other in neighbours[cell]:
                    total += new[state, other]
                new[state, cell] = max(total, 1.0)
        parents[choices, _STATES], low, choices = low, top, choices + 1
    best, score = 0, 0.0
    for state in range(_STATES):
        last = max(values[choices & 1, state, order[-1]], values[choices & 1, state, order[-2]])
        if last > score:
            best, score = state, last
    for choice in range(choices - 1, -1, -1):
        low = parents[choice, _STATES]
        if tied[low] and best & 1:
            order[low], order[low + 1] = order[low + 1], order[low]
        best = parents[choice, best]
    return score


UNKNOWN = 255  # in place of a piece, where a game is not a two-wide strip
TRANSPOSED = SYMMETRIES.index((1, True))
UNTRANSPOSED = tuple(index for index, (turns, _) in enumerate(SYMMETRIES) if turns % 2 == 0)

_IMAGES = np.pad(pieces.IMAGES, ((0, 0), (0, 256 - len(PIECES))), constant_values=UNKNOWN)
_BLOCK_SPAN = 5  # the most moves from the first cell of a block to its last


def image(layout: Array, symmetry: int) -> Array:
    turns, flipped = SYMMETRIES[symmetry]
    turned: Array = _IMAGES[symmetry][np.rot90(layout[::-1] if flipped else layout, -turns)]
    return turned


def along(layout: Array) -> Iterator[tuple[int, int, int, int]]:
    """Each piece from START to FINISH: its row, its column, its number, and the direction that led to it."""
    numbers = layout.tolist()
    row, column = np.argwhere(ENDS[layout] == START)[0].tolist()
    links, direction = PIECES[numbers[row][column]].links, -1
    yield row, column, numbers[row][column], direction
    while links:
        (direction,) = links
        row, column = row + STEPS[direction][0], column + STEPS[direction][1]
        yield row, column, numbers[row][column], direction
        links = PIECES[numbers[row][column]].links - {direction ^ BACK}


@lru_cache(maxsize=64)
def _neighbours(rows: int, columns: int) -> Array:
    return graph_of(parse_board(f"{rows}x{columns}", "king")).around


def game_of(layout: Array) -> tuple[Array, float]:
    """The order of the cells, and about its score. A cell's turn comes midway through the blocks that cover it."""
    rows, columns = layout.shape[0] + 1, layout.shape[1] + 1
    first, last = [-9] * (rows * columns), [0] * (rows * columns)
    for step, (row, column, number, _) in enumerate(along(layout)):
        piece = PIECES[number]
        # At an end the strip is imagined to run straight on, which tells the block's far cells from its near ones.
        beyond = pieces.shifted(BLOCK, min(piece.links) ^ BACK) if piece.end else ()
        for down, across in piece.cells:
            cell, further = (row + down) * columns + column + across, (down, across) in beyond
            if first[cell] == -9:
                first[cell] = step - (further and piece.end == START)
            last[cell] = step + (further and piece.end == FINISH)
    turns = np.add(first, last)
    order = np.argsort(turns, kind="stable").astype(np.int32)
    return order, break_ties(_neighbours(rows, columns), order, np.append(np.diff(turns[order]) == 0, False))


def layout_of(cells: Sequence[Cell]) -> Array:
    """The layout of a game that fills a rectangle, as far as it has one. A lone second seed is left unknown."""
    times = np.zeros(np.max(cells, axis=0) + 1, int)
    times[tuple(np.transpose(cells))] = range(len(cells))
    windows = sliding_window_view(times, (2, 2))
    near = {(row, column) for row, column in np.argwhere(np.ptp(windows, axis=(2, 3)) <= _BLOCK_SPAN).tolist()}
    # The notch of a turn from one diagonal to the other is filled as quickly as a block, and lies between three.
    blocks = {(r, c) for r, c in near if sum((r + down, c + across) in near for down, across in STEPS[::2]) < 3}
    covered = {(row + down, column + across) for row, column in blocks for down, across in BLOCK}
    layout = np.zeros(windows.shape[:2], np.uint8)
    for place in blocks:
        links = _links(blocks, place)
        end = START if windows[place].min() == 0 else FINISH if windows[place].max() == len(cells) - 1 else 0
        layout[place] = pieces.NUMBERS.get(Piece(BLOCK, links, end if len(links) == 1 else 0), UNKNOWN)
    for row, column in set(cells) - covered:
        layout[max(row - 1, 0) : row + 1, max(column - 1, 0) : column + 1] = UNKNOWN
    return layout


def _links(blocks: set[Cell], place: Cell) -> frozenset[int]:
    """To every block that it overlaps, but not across the corner of a turn."""
    held = [(place[0] + down, place[1] + across) in blocks for down, across in STEPS]
    return frozenset(way for way in range(8) if held[way] and not (way % 2 and (held[way - 1] or held[(way + 1) % 8])))
