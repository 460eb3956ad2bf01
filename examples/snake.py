"""The longest snake. Try `gridhunt search examples/snake.py 14x14` or `gridhunt prove examples/snake.py 8x8`."""

from collections.abc import Iterator

from gridhunt import Published, Puzzle

LENGTHS = (1, 3, 7, 11, 17, 24, 33, 42, 53, 64, 77, 92, 107, 123, 142, 162, 182)


class Snake(Puzzle):
    """The longest snake: a path of cells that never touches itself.

    Each cell shares a side with the one before it, and with no earlier one. The score is the number of cells.
    """

    neighbours = "edge"
    symmetric = True
    sequence = "A331968"
    published = (Published(dict(enumerate(LENGTHS, start=1)), "Alain Goupil, Andrew Howroyd and Yi Yang"),)

    def start(self) -> None:
        self.head = -1
        self.length = 0
        self.closed = [False] * self.board.size  # in the snake, or beside its body
        self.free = self.board.size  # how many cells are not closed

    def moves(self) -> Iterator[int]:
        if self.length == 0:
            yield from range(self.board.size)
        else:
            for cell in self.board.adjacency[self.head]:
                if not self.closed[cell]:
                    yield cell

    def play(self, cell: int) -> None:
        if self.length == 0:
            self.close(cell)
        else:
            for other in self.board.adjacency[self.head]:
                self.close(other)
        self.head = cell
        self.length += 1

    def close(self, cell: int) -> None:
        self.free -= not self.closed[cell]
        self.closed[cell] = True

    def finished(self) -> bool:
        return True

    def score(self) -> int:
        return self.length

    def bound(self) -> int:
        return self.length + self.free
