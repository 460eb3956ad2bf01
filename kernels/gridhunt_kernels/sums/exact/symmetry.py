"""Rule 1, `symmetry`: states are compared in the frame of their key, and twins are filled in order."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gridhunt_kernels.jit import Array, inline
from gridhunt_kernels.sums.exact.lanes import LANES, load, store
from gridhunt_kernels.sums.exact.position import as_set
from gridhunt_kernels.sums.exact.records import BANKS, NO_CELL, SLOTS, Record
from gridhunt_plans.symmetry import symmetries
from gridhunt_puzzles.boards import Board


class SumsSymmetries(NamedTuple):
    images: Array  # by symmetry and cell. The identity is first, and pads their number to a multiple of eight
    bits: Array  # by block of eight symmetries, cell, word of a mask, and symmetry: the bit of the cell's image
    filled: Array  # by block, word and symmetry: the images of the filled cells of the state in hand


@lru_cache(maxsize=8)
def twins_and_group(board: Board, used: bool, fixed_start: bool) -> tuple[list[int], Array, Array]:
    """Twins, which have the same neighbours, are filled in order. The symmetries are those that keep that order."""
    twins, latest = [NO_CELL] * board.size, dict[frozenset[int], int]()
    for cell in range(int(fixed_start), board.size if used else 0):
        for around in (frozenset(board.adjacency[cell]), frozenset((cell, *board.adjacency[cell]))):
            twins[cell] = latest.get(around, twins[cell])
            latest[around] = cell
    # A graph with twins may have a vast group, of which they are the better part.
    used &= board.lattice is not None or set(twins) == {NO_CELL}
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


@inline
def waits_for_twin(layout: Record, scratch: Record, cell: int) -> bool:
    return layout.twin[cell] in as_set(scratch.empty)


@inline
def find_images(layout: Record, scratch: Record, group: SumsSymmetries, state: Record) -> None:
    for block in range(len(group.bits)):
        for word in range((layout.cells + 63) // 64):
            masks = load(group.bits, 2 * NO_CELL)
            for turn in range(scratch.depth):
                masks |= load(group.bits, 2 * (block * SLOTS + (state.moves[turn] & (BANKS - 1))) + word)
            store(group.filled, 2 * block + word, masks)


@inline
def set_key(group: SumsSymmetries, cell: int, child: Record) -> None:
    """The greatest image of the filled cells, once this one is among them."""
    low, high, symmetry = np.uint64(0), np.uint64(0), 0
    for block in range(len(group.bits)):
        filled, bits = group.filled[block], group.bits[block, cell]
        for lane in range(LANES):
            image_low, image_high = filled[0, lane] | bits[0, lane], filled[1, lane] | bits[1, lane]
            above = (image_high > high) | ((image_high == high) & (image_low > low))
            low, high = image_low if above else low, image_high if above else high
            symmetry = block * LANES + lane if above else symmetry
    child.key[0], child.key[1], child.symmetry = low, high, symmetry
