"""No squares. Try `gridhunt search examples/no_squares.py 14x14` or `gridhunt prove examples/no_squares.py 5x5`."""

from gridhunt import Board, Placement, Published

PROVED = (1, 3, 7, 12, 17, 24, 32, 41, 51, 61, 73, 85, 98)
FOUND = (112, 127, 142, 158, 176, 193, 211, 231, 251, 271, 293, 314, 338, 361, 385, 408, 435, 456, 486)


class NoSquares(Placement):
    """No squares: mark as many cells as possible.

    No four marked cells may be the corners of a square whose sides run along the grid.
    """

    symmetric = True
    sequence = "A227133"
    published = (
        Published(dict(enumerate(PROVED, start=1)), "Heinrich Ludwig, Giovanni Resta, Paul Tabatabai and Simon Felix"),
        Published(dict(enumerate(FOUND, start=14)), "Peter Karpov"),
    )

    def __init__(self, board: Board) -> None:
        super().__init__(board)
        self.squares: list[list[list[int]]] = [[] for _ in board.cells]  # the other corners of each cell's squares
        for row, column in board.cells:
            for side in range(1, min(board.rows - row, board.columns - column)):
                places = [(row + down, column + across) for down in (0, side) for across in (0, side)]
                if all(place in board.index for place in places):
                    corners = [board.index[place] for place in places]
                    for cell in corners:
                        self.squares[cell].append([other for other in corners if other != cell])

    def start(self) -> None:
        self.threats = [0] * self.board.size  # each cell's squares whose other corners are all marked

    def fits(self, cell: int) -> bool:
        return self.threats[cell] == 0

    def add(self, cell: int) -> None:
        self.count(cell, 1)

    def remove(self, cell: int) -> None:
        self.count(cell, -1)

    def count(self, cell: int, change: int) -> None:
        for a, b, c in self.squares[cell]:
            has_a, has_b, has_c = self.grid[a], self.grid[b], self.grid[c]
            self.threats[a] += change * (has_b & has_c)
            self.threats[b] += change * (has_a & has_c)
            self.threats[c] += change * (has_a & has_b)
