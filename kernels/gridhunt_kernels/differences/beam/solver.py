"""Many beams: from new pairs of end cells, and from both ends of a good game."""

from collections.abc import Iterator

import numpy as np

from gridhunt_families.differences.paths import colours
from gridhunt_families.distances import by_distance, inmost_first
from gridhunt_kernels.differences.beam.beam import PathBeam, PathLayers, PathMoves, grow
from gridhunt_kernels.differences.paths import EMPTY, PathSearch
from gridhunt_plans.protocol import Task
from gridhunt_plans.search_args import SearchArgs
from gridhunt_puzzles.boards import Order

_CALL_WORK = 200_000
_FRESH_SHARE = 0.7
_SMALL = 32  # cells. On a small board, a path that leaves some empty often beats one that fills it


class Beam(PathSearch):
    def __init__(self, task: Task[SearchArgs]) -> None:
        super().__init__(task)
        board, degrees = task.problem.board, self.board.degrees
        self._inmost_first = inmost_first(board)
        self._work_per_width = int((6 * degrees**2 + 40 * degrees).sum() // 2) + board.size * (150 + board.size // 8)
        self._ends = self._all_ends()
        self._best_worth = -1.0
        if len(self.best.order) == max(1, len(self.prefix)):
            self.work_left = 0  # no move is left to choose

    def work(self, allowance: int) -> int:
        size = self.problem.board.size
        filling = (len(self.best.order) == size and size > _SMALL) or self.random.random() < 0.5
        if self.random.random() < _FRESH_SHARE:
            front, back = self._inner_ends() if filling else next(self._ends)
        else:
            front, back = self._kept_ends()
        width = max(1, min(allowance // self._work_per_width, int(2 ** self.random.uniform(4, 10))))
        beam = self._beam(width, front, back, filling)
        worth, tried = grow(self.board, beam, len(front), len(back), allowance)
        self.nodes += tried
        if worth < 0:  # the halves never met
            self.offer(np.array(front))
        elif worth >= self._best_worth:
            self._best_worth = worth
            self.offer(np.argsort(beam.best)[np.count_nonzero(beam.best == EMPTY) :])
        return int(beam.work[0]) + _CALL_WORK + 1_000 * size

    def _all_ends(self) -> Iterator[tuple[Order, Order]]:
        """Every pair in a random order, again and again."""
        size, filled = self.problem.board.size, set(self.prefix)
        while True:
            for pair in np.random.default_rng(self.random.getrandbits(64)).permutation(size * size):
                first, last = divmod(int(pair), size)
                if last not in filled and (self.prefix or first < last):
                    yield self.prefix or (first,), (last,)

    def _inner_ends(self) -> tuple[Order, Order]:
        """The ends of a good path are far from the rim, and have the colours that let it fill the board."""
        board = self.problem.board
        front = self.prefix or (self._inner_cell(self._inmost_first),)
        filled = set(front)
        cells = [cell for cell in by_distance(board, [front[0]]) if cell not in filled]
        if colour := colours(board):
            own = colour.count(colour[front[0]])
            odd_length = own > board.size - own
            cells = [cell for cell in cells if (colour[cell] == colour[front[0]]) == odd_length] or cells
        return front, (self._inner_cell(cells),)

    def _inner_cell(self, cells: list[int]) -> int:
        """A random cell of the list, the early ones being likelier."""
        return cells[int((len(cells) + 1) ** self.random.random()) - 1]

    def _kept_ends(self) -> tuple[Order, Order]:
        order = self.best.order
        kept = self.random.randint(1, len(order) // 2)
        front = max(kept, len(self.prefix))
        return order[:front], order[max(front, len(order) - kept) :]

    def _beam(self, width: int, front: Order, back: Order, filling: bool) -> PathBeam:
        size, moves = self.problem.board.size, width * int(self.board.degrees.max())
        places, heads = np.empty((2 * width, size), np.int16), np.empty((2 * width, 2), np.int32)
        places[0] = EMPTY
        places[0, list(front + back)] = [*range(len(front)), *range(size - len(back), size)]
        heads[0] = front[-1], back[0]
        state, cell, border, heap = np.zeros((4, moves), np.int32)
        gain, rank = np.zeros((2, moves))
        queue, seen = np.zeros((2, size), np.int64)
        joined, best = np.zeros((2, size), np.int16)
        return PathBeam(
            PathLayers(places, heads, np.zeros(2 * width), np.zeros(2 * width, np.int32)),
            PathMoves(state, cell, gain, border, rank, heap),
            width=width,
            border_cost=2 ** self.random.uniform(-1, 1.8),
            filling=filling,
            shortfall=self.random.choice([0.0, 0.1, 0.3, 1.0]),
            rng=self.rng,
            queue=queue,
            seen=seen,
            joined=joined,
            best=best,
            work=np.zeros(1, np.int64),
        )
