"""The Forest of Numbers. Try `gridhunt search examples/forest.py 8x8` or `gridhunt prove examples/forest.py 5x5`."""

import math
from collections.abc import Iterator

from gridhunt import Published, Puzzle

HOPELESS = 10**18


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

    def bound(self) -> int:
        """A cell whose sum has been passed must wait for a neighbour. Of two neighbours, the later adds the earlier."""
        most = self.last + self.left
        for cell, total in enumerate(self.sums):
            if total >= 0 and self.last >= 2:
                if total <= self.last and self.open[cell] == 0:
                    return HOPELESS
                most = max(most, total if total > self.last else total + self.last + 1)
                for other in self.board.adjacency[cell]:
                    if self.sums[other] >= 0:
                        most = max(most, total + self.sums[other])
        return most

    def guess(self) -> float:
        """The squares of what the empty cells may come to hold. The weights were fitted on boards of side 7 to 10."""
        last, early = float(self.last), self.left / self.board.size
        waits = (1.35 * last, (0.3 + 0.4 * early) * last, (1.75 * early - 0.45) * last)
        growth, rise, squares = 0.35 - 0.25 * early, (0.16 - 0.08 * early) * last, last * last
        for cell, total in enumerate(self.sums):
            if total >= 0:
                is_passed, open_cells = total <= self.last, self.open[cell]
                if is_passed and open_cells == 0 and self.last >= 2:
                    return math.inf
                due = total + is_passed * (waits[0] + (open_cells == 1) * waits[1] + (total == 0) * waits[2])
                squares += (due + open_cells * (rise + growth * due)) ** 2
        return squares
