"""The top of the tree: how many cells stay empty and, if they are few, which.

A path's key is its number of empty cells; those cells, ascending, if there are at most NAMED_EMPTY; and then its own
cells in the order that they are chosen. Only the least of a path's images and their reversals, up to the second
choice, is searched.
"""

import math
from functools import lru_cache

import numpy as np

from gridhunt_families.differences.bounds import LengthBound, is_product, length_bound
from gridhunt_families.differences.paths import colours
from gridhunt_kernels.cells import CAPACITY, pack
from gridhunt_kernels.differences.exact.state import PathCase, PathPrices
from gridhunt_kernels.graphs import graph_of
from gridhunt_kernels.jit import Array
from gridhunt_plans.symmetry import symmetries
from gridhunt_plans.tree_proof.intervals import Key
from gridhunt_plans.tree_proof.walk import TreeArgs
from gridhunt_puzzles.boards import Board
from gridhunt_puzzles.referee import Problem

_SCALE = 2**32  # of logarithms
_length_bound = lru_cache(maxsize=2**14)(length_bound)  # a worker's jobs share it


def touching(board: Board) -> Array:
    """By two cells."""
    return graph_of(board).touches[:-1, :-1] > 0


@lru_cache(maxsize=16)
def worths(problem: Problem) -> Array:
    """By difference: see `PathPrices.worth`."""
    if not is_product(problem):
        return np.arange(problem.board.size)
    return np.array([0, 0, *(math.ceil(math.log(d) * _SCALE) + 1 for d in range(2, problem.board.size))])


def need(problem: Problem, limit: int) -> int:
    """No game that beats the limit is worth less."""
    return math.floor(math.log(max(limit + 1, 1)) * _SCALE) - 1 if is_product(problem) else max(limit + 1, 0)


class Cases:
    def __init__(self, problem: Problem, args: TreeArgs) -> None:
        self._problem, self._size = problem, problem.board.size
        self._off, self._from_middle = args.off, args.order == "middle"
        self._group = np.array(symmetries(problem.board)[: 1 if "symmetry" in args.off else None], np.int16)

    def may_beat(self, prefix: Key, limit: int) -> bool:
        """For a prefix that goes no further than a case."""
        return not prefix or "formula" in self._off or self._bound(prefix).score > limit

    def children(self, prefix: Key, limit: int) -> list[Key]:
        """For a prefix that stops short of a case. One cell alone never beats two, unless it is the whole board."""
        if not prefix:
            return [(empty,) for empty in range(self._size - 1) if self.may_beat((empty,), limit)]
        cells = np.arange(prefix[-1] + 1 if prefix[1:] else 0, self._size)
        sets = np.array([(*prefix[1:], cell) for cell in cells], np.int64).reshape(len(cells), len(prefix))
        codes = np.sort(self._group[:, sets], axis=2) @ self._size ** np.arange(len(prefix))[::-1]
        return [(*prefix, cell) for cell in cells[codes.min(axis=0) == codes[0]].tolist()]

    def case(self, key: Key) -> tuple[PathCase, Array]:
        """The case, and which cells it may fill."""
        available = np.ones(self._size, np.bool_)
        available[list(key[1:])] = False
        degrees = (touching(self._problem.board) & available).sum(axis=1)
        least = int(degrees[available].min())
        above = degrees > np.arange(least, degrees.max())[:, None]
        length = self._size - key[0]
        return PathCase(length, pack(self._first_pairs(available, length)), degrees, pack(above), least), available

    def prices(self, key: Key) -> tuple[PathPrices, int]:
        """The prices, and the credit of a path not yet begun."""
        differences, worth = np.arange(self._size), worths(self._problem)
        if not is_product(self._problem):
            return PathPrices(worth, 1, differences, np.zeros((0, 2), np.uint64)), 0
        _, caps, level = self._bound(key)
        price = round(math.log1p(1 / level) * _SCALE)
        best_under = np.maximum.accumulate(worth - price * differences)  # from 0 up, since a cap may go unused
        tracked = np.array(caps[:CAPACITY], np.int64)
        cap_worth = np.full(CAPACITY + 1, best_under[-1])
        cap_worth[: len(tracked)] = best_under[tracked]
        credit = cap_worth[np.minimum(np.arange(len(caps)), CAPACITY)].sum() - price * (self._size - key[0] - 1)
        return PathPrices(worth, price, cap_worth, pack(tracked >= differences[:, None])), int(credit)

    def _bound(self, prefix: Key) -> LengthBound:
        return _length_bound(self._problem, self._size - prefix[0], prefix[1:], "planar" not in self._off)

    def _first_pairs(self, available: Array, length: int) -> Array:
        """By the first two choices: whether to search them."""
        board, odd = self._problem.board, length % 2 == 1
        apart = touching(board) if self._from_middle else ~np.eye(self._size, dtype=np.bool_)
        pairs: Array = available[:, None] & available & apart
        colouring = colours(board)
        if colouring and "colours" not in self._off:  # the path alternates between the colours
            colour = np.array(colouring)
            alike = np.bincount(colour[available], minlength=2)[colour]
            number = (length + 1) // 2 if self._from_middle else 1  # in the cell chosen first
            own = (length + number % 2) // 2
            pairs &= ((alike >= own) & (available.sum() - alike >= length - own))[:, None]
            pairs &= self._from_middle or (colour[:, None] == colour) == odd
        if "symmetry" not in self._off:
            images = self._group[(available[self._group] == available).all(axis=1)]
            codes = (images[:, :, None] * self._size + images[:, None, :]).min(axis=0)
            if not (self._from_middle and odd):  # reversal swaps the two
                codes = np.minimum(codes, codes.T)
            pairs &= codes == np.arange(self._size**2).reshape(codes.shape)
        return pairs
