"""Puzzles that use the parts of the API, and of Python, that the examples do not."""

import math

from gridhunt import Placement, Puzzle

STEPS = ((0, 1), (1, 0), (-1, 0), (0, -1))


def distance(a, b, power=2):
    return abs(a - b) ** power


class Colours(Puzzle):
    """Equal states come by many orders, moves choose values, and a game may stop early."""

    symmetric = True

    def start(self):
        self.colours = [-1] * self.board.size
        self.total = 0

    def moves(self):
        empty = [cell for cell, colour in enumerate(self.colours) if colour < 0]
        return [(cell, colour) for colour in (2, 0, 2) for cell in empty if self.allowed(cell, colour)]

    def allowed(self, cell, colour):
        return sum(self.colours[other] == colour for other in self.board.adjacency[cell]) < 2

    def play(self, cell, colour):
        self.total += sum(
            distance(colour, self.colours[n]) - 1 for n in self.board.adjacency[cell] if self.colours[n] >= 0
        )
        self.colours[cell] = colour

    def finished(self):
        return self.total % 2 == 0

    def score(self):
        return self.total

    def bound(self):
        return self.total + 3 * sum(min(self.colours[a], self.colours[b]) < 0 for a, b in self.board.edges)


class Guards(Placement):
    """The fewest pieces that touch every cell. Most sets count for nothing."""

    maximise, symmetric, neighbours = False, True, "edge"

    def fits(self, cell):
        return True

    def finished(self):
        return all(self.grid[cell] or any(self.grid[n] for n in near) for cell, near in enumerate(self.board.adjacency))


class Armies(Placement):
    """Two colours that may not touch. The smaller army counts."""

    colours, symmetric, neighbours = 2, True, "edge"

    def fits(self, cell, colour):
        return all(self.grid[other] != 3 - colour for other in self.board.adjacency[cell])

    def score(self):
        return min(sum(piece == colour for piece in self.grid) for colour in range(1, 3))


class Medley(Puzzle):
    """Python's arithmetic where C's differs, on nested lists, floats and local lists."""

    maximise = False

    def start(self):
        self.rows = [[0] * self.board.columns for _ in range(self.board.rows)]
        self.total, self.heat, self.used = -7, 0, [False] * self.board.size

    @property
    def corner(self):
        return self.rows[-1][-1]

    def moves(self):
        yield from (cell for cell in range(self.board.size - 1, -1, -1) if not self.used[cell])

    def play(self, cell):
        row, column = divmod(cell, self.board.columns)
        used, stack = self.used, [cell]
        used[cell] = True
        for down, across in STEPS:
            if 0 <= row + down < len(self.rows) and 0 <= column + across < self.board.columns:
                stack.append(self.rows[row + down][column + across])
        while len(stack) > 0:
            self.total = (
                self.total // -3 + stack.pop() % -5 + (~self.total >> 1) + (cell << 2) + self.corner
            ) % 97 - 60
        self.heat += math.sqrt(cell) / 3
        self.rows[row][column] = shown = (
            self.total + int(-self.heat) + max((n for n in STEPS[cell % 4] if n), default=9)
        )
        return shown

    def score(self):
        return -self.total * (3 in self.board.adjacency[0]) + min(self.rows[0]) + math.floor(self.heat)


class Powers(Puzzle):
    """Only a rare opening passes 16 bits, and a rarer one 64, so sample games show neither."""

    def __init__(self, board, bits):
        self.bits = bits

    def start(self):
        self.played, self.in_order, self.total, self.used = 0, True, [1], [False] * self.board.size

    def moves(self):
        return [cell for cell in range(self.board.size) if not self.used[cell] and (self.in_order or self.played < 2)]

    def play(self, cell):
        self.in_order &= cell == self.played
        self.used[cell] = True
        self.played += 1
        if self.in_order and self.played == self.board.size - 1:
            self.total[0] = 2**self.bits + 1

    def score(self):
        return self.total[0] + self.in_order


class Line(Puzzle):
    """Fills the cells in any order, and scores the last."""

    def start(self):
        self.used, self.last = [False] * self.board.size, 0

    def moves(self):
        return [cell for cell in range(self.board.size) if not self.used[cell]]

    def play(self, cell):
        self.used[cell], self.last = True, cell

    def score(self):
        return self.last


class WithSet(Line):
    def score(self):
        return self.last + len({1, self.last})


class WithRounding(Line):
    def score(self):
        counts = [0, 0]
        counts[0] = self.last / 2
        return int(counts[0] * 2)


class Stuck(Line):
    def finished(self):
        return False


class PastTheEnd(Powers):
    def score(self):
        return self.used[self.played] if self.in_order else 0


class Hopeful(Line):
    def bound(self):
        return self.board.size - 2


class Meddling(Line):
    def guess(self):
        self.last += 1
        return 0


class Refilling(Line):
    def moves(self):
        return [0]


class Inexact(Line):
    def start(self):
        import numpy as np

        self.used = np.zeros(self.board.size, np.int8)


class Growing(Placement):
    def fits(self, cell):
        return self.placed == 0 or (cell > 0 and self.grid[cell - 1] == 1)


class Forgetful(Placement):
    def start(self):
        self.barred = [0] * self.board.size

    def fits(self, cell):
        return not self.barred[cell]

    def add(self, cell):
        for other in self.board.adjacency[cell]:
            self.barred[other] += 1

    def remove(self, cell):
        pass


class NearlySymmetric(Powers):
    symmetric = True

    def moves(self):
        return [cell for cell in range(self.board.size) if not self.used[cell]]

    def score(self):
        return self.total[0]
