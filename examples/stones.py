"""Stepping stones. Try `gridhunt search examples/stones.py:4 15x15`, where 4 is the number of ones."""

import math
from collections.abc import Iterator

from gridhunt import Board, Published, Puzzle


class Stones(Puzzle):
    """Stepping stones: count as high as possible, from a few ones.

    Put down the ones, and write 2, 3, 4 and so on, each in an empty cell whose neighbours add up to it. A one may wait
    until the next number needs it, if it touches no larger number, since it could have been there from the start.
    """

    symmetric = True
    sequence = "A337663"
    published = (
        Published({1: 1, 2: 16, 3: 28, 4: 38}, "Thomas Ladouceur and Jeremy Rebenstock"),
        Published({5: 49, 6: 60, 7: 71}, "xash (5), Bert Dobbelaere (6) and Mark Beyleveld (7)"),
        Published({8: 80, 9: 90, 10: 99, 11: 109, 12: 118}, "Al Zimmermann's Stepping Stones contest, 2023"),
    )

    def __init__(self, board: Board, ones: int) -> None:
        super().__init__(board)
        self.ones = ones

    def start(self) -> None:
        self.last, self.spare = 1, self.ones
        self.off_centre = 0  # how far from the middle the game began
        self.sums = [0] * self.board.size  # of each empty cell's neighbours; -1 in a filled cell
        self.barred = [False] * self.board.size  # to a one
        self.ready = [0] * 256  # how many empty cells have each sum, modulo 256

    def moves(self) -> Iterator[tuple[int, int]]:
        for cell, total in enumerate(self.sums):
            if total == self.last + 1:
                yield cell, total
            elif self.last == 1 and self.spare > 0 and total >= 0:
                yield cell, 1
            elif max(self.last + 1 - self.spare, 0) <= total <= self.last:
                yield from ((other, 1) for other in self.board.adjacency[cell] if not self.barred[other])

    def play(self, cell: int, value: int) -> None:
        if self.spare == self.ones:
            row, column = self.board.cells[cell]
            self.off_centre = abs(row - self.board.rows // 2) + abs(column - self.board.columns // 2)
        self.last, self.spare = max(self.last, value), self.spare - (value == 1)
        self.sums[cell], self.barred[cell] = -1, True
        for other in self.board.adjacency[cell]:
            self.barred[other] |= value > 1
            if self.sums[other] >= 0:
                self.ready[self.sums[other] % 256] -= self.sums[other] > 0
                self.sums[other] += value
                self.ready[self.sums[other] % 256] += 1

    def finished(self) -> bool:
        return True

    def score(self) -> int:
        return self.last

    def guess(self) -> float:
        """Games that are shifts of each other would crowd the beam, so those from the middle come first."""
        if self.last == 1 and self.ones - self.spare > 1 + (self.ready[2] > 0):
            return -math.inf  # a one that could have waited
        worth, weight = 5.0 * self.spare - 100 * self.off_centre, 1.0
        for coming in range(self.last + 1, self.last + 25):
            is_ready = self.ready[coming % 256] > 0
            worth += weight * is_ready
            weight *= 0.9 + 0.1 * is_ready
        return worth - 20 * (self.spare == 0 and self.ready[(self.last + 1) % 256] == 0)
