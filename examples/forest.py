"""The Forest of Numbers. Try `gridhunt search examples/forest.py 8x8` or `gridhunt prove examples/forest.py 5x5`."""

import math
from collections.abc import Iterator

from gridhunt import Published, Puzzle

HOPELESS = 10**15


class Forest(Puzzle):
    """Forest of Numbers: fill the board with rising sums, and keep the last one small.

    Write 1 and 2 in any two cells. Every other cell gets the sum of its filled neighbours, which must be larger than
    the number before it.
    """

    maximise = False
    symmetric = True
    sequence = "A352621"
    published = (
        Published({2: 6, 3: 12, 4: 36, 5: 68, 6: 140}, "Rodolfo Kurchan and Dmitry Kamenetsky"),
        Published({7: 292, 8: 502, 9: 787, 10: 1391}, "Dmitry Kamenetsky, 2022"),
    )

    def start(self) -> None:
        self.last = 0
        self.left = self.board.size
        self.sums = [0] * self.board.size  # of each empty cell's filled neighbours; -1 in a filled cell
        self.open = [len(around) for around in self.board.adjacency]  # each empty cell's empty neighbours

    def moves(self) -> Iterator[int]:
        least = self.last + 1 if self.last >= 2 else 0
        for cell in range(self.board.size):
            if self.sums[cell] >= least:
                yield cell

    def play(self, cell: int) -> int:
        self.last = self.sums[cell] if self.last >= 2 else self.last + 1
        self.left -= 1
        self.sums[cell] = -1
        for other in self.board.adjacency[cell]:
            self.open[other] -= 1
            if self.sums[other] >= 0:
                self.sums[other] += self.last
        return self.last

    def finished(self) -> bool:
        return self.left == 0

    def score(self) -> int:
        return self.last

    def least(self, cell: int) -> int:
        """That an empty cell can get. One that has been passed over must wait for a neighbour to be filled."""
        waiting = self.sums[cell]
        return waiting if waiting > self.last else waiting + self.last + 1

    def bound(self) -> int:
        most = self.last + self.left
        for cell in range(self.board.size):
            if self.sums[cell] >= 0 and self.last >= 2:
                if self.open[cell] == 0 and self.sums[cell] <= self.last:
                    return HOPELESS
                most = max(most, self.least(cell))
        return most

    def guess(self) -> float:
        squares, most = 0, self.last
        for cell in range(self.board.size):
            least = self.least(cell) if self.sums[cell] >= 0 else 0
            squares += least * least
            most = max(most, least)
        return self.last + math.sqrt(squares / (self.left + 1)) + 0.3 * most
