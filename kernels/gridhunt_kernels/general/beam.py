"""Beam search for any solitaire. Each layer keeps the states that the rules' guess ranks best, and merges equal ones.

States are merged by a hash alone. A collision loses a state, and can do no other harm.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gridhunt_kernels.general import questions as q
from gridhunt_kernels.general.questions import ask, guess_of, hashed, image_of, row
from gridhunt_kernels.general.records import GeneralSearch
from gridhunt_kernels.jit import Array, bare_kernel
from gridhunt_puzzles.boards import Order

_FIRST_WIDTH = 8
_OVERRUN = 2  # times its effort, after which a pass narrows quickly
_SHARD_STATES = 8  # for each shard, in the first layer that is large enough to be shared out
_MOST_SYMMETRIES = 31
_NOISES = (0.0, 0.0, 0.1, 0.3)  # added to the ranks, as shares of the spread of the last layer's

# The cursor: the next state, the children so far, the move in hand, and the best game's score and state.
_NEXT, _MADE, _MOVE, _BEST, _BEST_AT = range(5)
_PARENT, _BY, _FIXING = range(3)  # of a state's origin. The last has a bit for each symmetry that keeps all its moves


class _Layer(NamedTuple):
    before: Array  # the states of the last layer
    states: Array
    origins: Array
    children: Array  # their origins
    ranks: Array
    seen: Array  # hashes
    images: Array
    moves: Array
    child: Array
    cursor: Array


@bare_kernel
def _expand(calls: q.Calls, layer: _Layer, limit: int, cutoff: float, noise: float, salt: int, budget: int) -> int:
    """Makes each state and ranks its children, while they have room. Those that cannot beat the limit are left out."""
    cursor, moves, child, nodes = layer.cursor, layer.moves, row(layer.child, 0), 0
    made = cursor[_MADE]
    while cursor[_NEXT] < len(layer.origins) and made + moves.shape[1] <= len(layer.ranks) and nodes <= budget:
        index = cursor[_NEXT]
        state, cursor[_MOVE], fixing = row(layer.states, index), -1, layer.origins[index, _FIXING]
        if layer.origins[index, _BY] >= 0:
            ask(calls, q.PLAY, row(layer.before, layer.origins[index, _PARENT]), state, layer.origins[index, _BY])
        count = ask(calls, q.MOVES, state, row(moves, 0), 0)
        score = ask(calls, q.SCORE, state, 0, count)
        if score > cursor[_BEST]:
            cursor[_BEST], cursor[_BEST_AT] = score, index
        for i in range(1, count + 1):
            move = cursor[_MOVE] = moves[0, i]
            lowering = keeping = 0
            for symmetry in range(len(layer.images) if fixing else 0):
                image = image_of(layer.images, symmetry, move)
                lowering, keeping = lowering | (image < move) << symmetry, keeping | (image == move) << symmetry
            if lowering & fixing:
                continue
            ask(calls, q.PLAY, state, child, move)
            guess = guess_of(calls, child)
            if guess + noise <= cutoff:
                continue
            mixed = hashed(layer.child, 0, calls.key_words, salt)
            rank, slot = guess + noise * (mixed >> 8 & 0xFFFFFF) / 0x1000000, mixed >> 32 & len(layer.seen) - 1
            if rank > cutoff and layer.seen[slot] != mixed:
                layer.seen[slot] = mixed
                if limit == q.UNFINISHED or ask(calls, q.BOUND, child, 0, 0) > limit:
                    layer.children[made, _PARENT], layer.children[made, _BY], layer.ranks[made] = index, move, rank
                    layer.children[made, _FIXING], made = keeping & fixing, made + 1
        nodes += count + 1
        cursor[_NEXT] = index + 1
    cursor[_MADE] = made
    return nodes


class Beam(GeneralSearch):
    """Given a game, it keeps the game's first moves and searches for a better end."""

    def run(self) -> Iterator[None]:
        model, args, size = self.model, self.args, self.board.size
        self._root, self._trail, limit = args.prefix, list[Array](), q.UNFINISHED
        if (start := self.best) and not model.rules.is_placement:
            self._root = start.order[: max(len(args.prefix), int(self.random.integers(1, len(start.order) // 2 + 2)))]
            limit = model.limit_for(start.score) - 1
        widest = self.memory // (16 * len(model.start) + 12 * size + 200)
        while (left := args.effort - self.pace.seconds) > args.effort / 2:
            width = min(int(left / model.beam_cost) + 1 if model.beam_cost else _FIRST_WIDTH, widest)
            began = self.pace.seconds
            yield from self._pass(width, limit)
            if not self._was_full:
                return
            # A pass that came to a dead end early was cheap, so one pass can only halve the cost.
            model.beam_cost = max((self.pace.seconds - began + 1e-4) / width, model.beam_cost / 2)

    def position(self) -> Order:
        if not self._trail:
            return self._root
        move = int(self._cursor[_MOVE])
        return self._order_of(int(self._cursor[_NEXT])) + (move,) * (move >= 0)

    def _order_of(self, index: int) -> Order:
        moves = []
        for origins in self._trail[:0:-1]:
            index, move, _ = origins[index].tolist()
            moves.append(move)
        return (*self._root, *moves[::-1])

    def _pass(self, width: int, limit: int) -> Iterator[None]:
        model, root, self._trail, self._was_full = self.model, self._root, [], False
        images = model.images(root)[: 0 if model.rules.is_placement else _MOST_SYMMETRIES]
        room, before, states = 2 * width + model.most_moves + 1, model.rows(width), model.rows(width)
        children, ranks = np.empty((room, 3), np.int32), np.empty(room)
        shared = (np.zeros(4 << width.bit_length(), np.int64), images, model.move_lists(1), model.rows(1))
        cursor = self._cursor = np.zeros(5, np.int64)
        states[0] = model.after(root, q.ADD if model.rules.is_placement else q.PLAY)
        origins = np.array([[-1, -1, 2 ** len(images) - 1]], np.int32)
        shard, shards = self.args.shard
        share, noise = self.random.choice(_NOISES), 1e-6
        while len(origins):
            self._trail.append(origins)
            if len(root) + len(self._trail) > self.board.size + 1:
                cursor[_NEXT], cursor[_MOVE] = 0, -1
                raise q.Fault
            layer = _Layer(before, states, origins, children, ranks, *shared, cursor)
            cursor[:], cutoff, salt = (0, 0, -1, self.best_score, -1), -np.inf, int(self.random.integers(2**62))
            while cursor[_NEXT] < len(origins):
                self.pace.run(_expand, model.calls, layer, limit, cutoff, noise, salt)
                made = cursor[_MADE]
                if made > 2 * width or (made > width and cursor[_NEXT] == len(origins)):
                    best = np.argpartition(ranks[:made], made - width)[made - width :]
                    children[:width], ranks[:width], cursor[_MADE] = children[best], ranks[best], width
                    cutoff, self._was_full = float(ranks[0]), True
                yield
            if cursor[_BEST_AT] >= 0 and (order := self._order_of(int(cursor[_BEST_AT]))):
                self.best_score, self.best_order = int(cursor[_BEST]), order
            if self.pace.seconds > _OVERRUN * self.args.effort:
                width = width // 2 + 1
            before, states, origins = states, before, children[: cursor[_MADE]].copy()
            if len(origins) >= min(_SHARD_STATES * shards, width) >= shards > 1:
                origins, shards = origins[shard::shards].copy(), 1
            if len(origins):
                low, high = np.percentile(ranks[: len(origins) : 1 + len(origins) // 64], (10, 90))
                noise = float(share * (high - low) + 1e-9 * (1 + abs(high)))
