"""Plug-ins that use the parts of the API that the example does not. Two are twins of puzzles that gridhunt has."""

import math
import random

from gridhunt import GameForTwo, InputError, Solitaire


class Path(Solitaire):
    """The Game of Differences."""

    neighbours = "edge"
    uses_order = True

    def moves(self, position):
        if not position.order:
            return position.empty
        return [cell for cell in position.board.adjacency[position.order[-1]] if position.values[cell] is None]

    def value(self, position, cell):
        return position.played + 1

    def score(self, position):
        values = position.values
        return sum(abs(values[a] - values[b]) for a, b in position.board.edges if values[a] and values[b])

    def keeps(self, board, symmetry):
        return True


class Debt(Solitaire):
    """Keep a <b>total</b> low, with numbers of either sign. Each cell has its own weight, so there is no symmetry."""

    maximise = False

    def value(self, position, cell):
        return cell - 2 - sum(position.around(cell))

    def score(self, position):
        return sum((cell % 3 + 1) * value for cell, value in enumerate(position.values))


class Duel(GameForTwo):
    """The Sums duel."""

    uses_order = True

    def value(self, position, cell):
        return sum(position.around(cell)) or 1

    def scores(self, position):
        return [max((position.values[cell] for cell in position.order[side::2]), default=0) for side in (0, 1)]

    def keeps(self, board, symmetry):
        return True


class Kayles(GameForTwo):
    """Node Kayles.

    Stones may not touch, and the last to place one wins.
    """

    neighbours = "edge"

    def moves(self, position):
        return [cell for cell in position.empty if not position.around(cell)]

    def value(self, position, cell):
        return position.played % 2 + 1

    def scores(self, position):
        return (0, 0) if self.moves(position) else (position.played % 2, 1 - position.played % 2)


class Compiled(Debt):
    """With a record search of its own, in numba."""

    def check_board(self, board):
        if board.size > 100:
            raise InputError("compiled is for small boards")

    def search(self, board, prefix, start, seed):
        import numba
        import numpy as np

        @numba.njit
        def shuffle(cells, seed):
            for i in range(len(cells) - 1, 0, -1):
                seed = (seed * 1103515245 + 12345) % 2**31
                j = (seed >> 8) % (i + 1)
                cells[i], cells[j] = cells[j], cells[i]

        shuffle = vars(self).setdefault("shuffle", shuffle)
        rest, rng = np.array([cell for cell in range(board.size) if cell not in prefix], np.int64), random.Random(seed)
        while True:
            shuffle(rest, rng.getrandbits(30))
            yield [*prefix, *rest]


class Crashing(Debt):
    def value(self, position, cell):
        return 1 // (3 - position.played)


class Fractional(Debt):
    def score(self, position):
        return math.pi


class Peeking(Debt):
    def value(self, position, cell):
        return len(position.order)


class Refilling(Debt):
    def moves(self, position):
        return [0]


class Overconfident(Path):
    def bound(self, position):
        return 1 if position.played == 2 else None


class Unfinished(Solitaire):
    def value(self, position, cell):
        return 1


class DebtAgain(Debt):
    version = 2
    maximise = True


class Lopsided(Debt):
    def keeps(self, board, symmetry):
        return True

    turnable = True
