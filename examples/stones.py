"""Stepping stones. Try `gridhunt search examples/stones.py:4 11x11`, where 4 is the number of ones."""

from collections.abc import Iterator

from gridhunt import Board, InputError, Published, Puzzle


class Stones(Puzzle):
    """Stepping stones: count as high as possible, from a few ones.

    Put down the ones, and write 2, 3, 4 and so on, each in an empty cell whose neighbours add up to it. A one may be
    put down late, in a cell that touches no larger number, since it could have been there from the start.
    """

    symmetric = True
    sequence = "A337663"
    published = (
        Published({1: 1, 2: 16, 3: 28, 4: 38}, "Thomas Ladouceur and Jeremy Rebenstock"),
        Published({5: 49}, "xash"),
        Published({6: 60}, "Bert Dobbelaere"),
        Published({7: 71}, "Mark Beyleveld, 2022"),
        Published({8: 80, 9: 90, 10: 99, 11: 109, 12: 118}, "Al Zimmermann's Stepping Stones contest, 2023"),
    )

    def __init__(self, board: Board, ones: int) -> None:
        if ones < 1:
            raise InputError("stones needs at least one 1")
        super().__init__(board)
        self.ones = ones

    def start(self) -> None:
        self.last = 1
        self.spare = self.ones
        self.sums = [0] * self.board.size  # of each empty cell's neighbours; -1 in a filled cell
        self.barred = [False] * self.board.size  # to a one

    def moves(self) -> Iterator[tuple[int, int]]:
        for cell in range(self.board.size):
            if self.spare > 0 and not self.barred[cell]:
                yield cell, 1
            if self.sums[cell] == self.last + 1:
                yield cell, self.last + 1

    def play(self, cell: int, value: int) -> None:
        self.last = max(self.last, value)
        self.spare -= value == 1
        self.sums[cell], self.barred[cell] = -1, True
        for other in self.board.adjacency[cell]:
            if self.sums[other] >= 0:
                self.sums[other] += value
            if value > 1:
                self.barred[other] = True

    def finished(self) -> bool:
        return True

    def score(self) -> int:
        return self.last

    def guess(self) -> float:
        """Spare ones are worth most, and then sums that will soon be due."""
        worth = 3.0 * self.spare
        for waiting in self.sums:
            if waiting > self.last:
                worth += 1 / (waiting - self.last + 2)
        return worth
