"""Branch and bound for any solitaire, depth first. docs/proofs/general.md argues its three pruning rules."""

import math
from bisect import bisect_left
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gridhunt_kernels.general import questions as q
from gridhunt_kernels.general.models import Model, Pace, model_for
from gridhunt_kernels.general.questions import ask, hashed, image_of, row
from gridhunt_kernels.jit import Array, bare_kernel, copy, helper, inline
from gridhunt_plans.protocol import Outcome
from gridhunt_plans.symmetry import extensions
from gridhunt_plans.tree_proof.intervals import END, Key, key_of, order_of
from gridhunt_plans.tree_proof.walk import FINEST, MOST_PARTS, TreeSolver, TreeTask
from gridhunt_puzzles.boards import Order

_MOST_SLOTS, _FEW_SLOTS = 2**22, 2**16
_CALL_WORK = 30_000
_SORTED_DEPTH = 10  # a placement is compared with its images until it has this many pieces
_LOOK_UP_SECONDS = 6e-7  # with the entry that may follow, in a table that is too large for the cache
_LATER_PIECE = 0.7  # in a placement, the guessed work below a move, as a share of that below the one before
_CREDIT = 2**16  # nodes. A level looks states up while that has cost no more than this, beyond the nodes that it saved
_ALLOWANCE = 0.02  # of all nodes, which the levels share as new credit

# The cursor: the deepest level with moves left, the level of the opened prefix, the moves in `path`, and the last game.
_DEPTH, _ROOT, _PLAYED, _FOUND = range(4)
_NEXT, _BEGAN, _HASH, _TIED, _ROW = range(5)  # of a level


class _Stack(NamedTuple):
    states: Array
    moves: Array
    levels: Array
    path: Array
    cursor: Array
    images: Array  # each symmetry's cells, without the identity
    scratch: Array
    is_placement: bool
    is_bounded: bool


class _Table(NamedTuple):
    """States from which every game has been searched."""

    marks: Array  # half of each one's hash, and the nodes below it; 0 in an empty slot
    states: Array
    credits: Array  # by level


@helper
def _compare_images(stack: _Stack, depth: int) -> int:
    """-1 if a symmetry takes the path to an earlier one, and otherwise whether any might take a longer path so."""
    path, image, tied = stack.path, stack.scratch, stack.is_placement and depth < _SORTED_DEPTH
    for symmetry in range(len(stack.images)):
        for i in range(depth):
            place, move = i, image_of(stack.images, symmetry, path[i])
            while stack.is_placement and place and image[place - 1] > move:
                image[place] = image[place - 1]
                place -= 1
            image[place] = move
        same = 0
        while same < depth and image[same] == path[same]:
            same += 1
        if same < depth and image[same] < path[same]:
            return -1
        tied |= same == depth
    return int(tied)


@inline
def _slot(marks: Array, mixed: int) -> int:
    return mixed >> 32 & len(marks) - 1


@inline
def _is_kept(calls: q.Calls, stack: _Stack, depth: int, table: _Table) -> bool:
    """The hash only chooses the slot: a hit needs the whole state to be equal."""
    mixed = stack.levels[depth, _HASH] = hashed(stack.states, stack.levels[depth, _ROW], calls.key_words, 0) | 1
    slot = _slot(table.marks, mixed)
    if table.marks[slot] == 0 or table.marks[slot] >> 32 != mixed >> 32:
        return False
    for word in range(calls.key_words):
        if table.states[slot, word] != stack.states[stack.levels[depth, _ROW], word]:
            return False
    table.credits[depth] += table.marks[slot] & 0xFFFFFFFF
    return True


@inline
def _keep(stack: _Stack, depth: int, table: _Table, nodes: int) -> None:
    slot = _slot(table.marks, stack.levels[depth, _HASH])
    table.marks[slot] = stack.levels[depth, _HASH] >> 32 << 32 | min(nodes, 2**30)
    copy(table.states[slot], stack.states[stack.levels[depth, _ROW], : table.states.shape[1]])


@bare_kernel
def _search(calls: q.Calls, stack: _Stack, table: _Table, price: float, limit: int, opening: bool, budget: int) -> int:
    """Stops at a game that beats the limit. `opening` enters the state at the root's level, and goes no further.

    A look-up in the table costs as much as `price` nodes.
    """
    states, moves, levels, cursor = stack.states, stack.moves, stack.levels, stack.cursor
    depth, root, nodes, found = cursor[_DEPTH], cursor[_ROOT], 0, q.UNFINISHED
    while True:
        if not (opening and nodes == 0):
            while depth >= root and levels[depth, _NEXT] > moves[depth, 0]:
                if levels[depth, _HASH] and nodes - levels[depth, _BEGAN] > 2 * price:
                    _keep(stack, depth, table, nodes - levels[depth, _BEGAN])
                depth -= 1
            if depth < root or opening or nodes > budget or found > limit:
                break
            move = stack.path[depth] = moves[depth, levels[depth, _NEXT]]
            levels[depth, _NEXT] += 1
            cursor[_PLAYED] = depth + 1
            is_needed = levels[depth, _NEXT] <= moves[depth, 0] or levels[depth, _HASH] != 0
            levels[depth + 1, _ROW] = levels[depth, _ROW] + is_needed  # or else the state's row is reused
            ask(calls, q.PLAY, row(states, levels[depth, _ROW]), row(states, levels[depth + 1, _ROW]), move)
        nodes += 1
        child, state = depth + 1, row(states, levels[depth + 1, _ROW])
        bound = ask(calls, q.BOUND, state, 0, 0) if stack.is_bounded else q.UNBOUNDED
        if bound <= limit:
            continue
        tied = _compare_images(stack, child) if levels[depth, _TIED] else 0
        if tied < 0:
            continue
        count = ask(calls, q.MOVES, state, row(moves, child), 0)
        if count and child == len(stack.path):
            raise q.Fault
        levels[child, _HASH] = 0
        if len(table.marks) and child and count > 1 and table.credits[child] > 0:
            table.credits[child] -= price
            if _is_kept(calls, stack, child, table):
                continue
        found = ask(calls, q.SCORE, state, 0, count) if child else q.UNFINISHED
        levels[child, _NEXT], levels[child, _BEGAN], levels[child, _TIED] = 1, nodes, tied
        depth = child
    for level in range(root, depth + 1):
        levels[level, _BEGAN] -= nodes
    cursor[_DEPTH], cursor[_FOUND] = depth, found
    return nodes


class _Searched:
    """A table, and a score that no game from its states beats. The score is negated if lower is better."""

    def __init__(self, model: Model, slots: int) -> None:
        credits = np.full(model.problem.board.size + 1, float(_CREDIT))
        self.table = _Table(np.zeros(slots, np.int64), np.empty((slots, model.calls.key_words), np.int64), credits)
        self.limit: float = -math.inf


@lru_cache(maxsize=2)  # a job may go on from the compiled rules to the uncompiled
def _shared(model: Model, slots: int, is_rerun: bool) -> _Searched:
    """A worker keeps it from one job to the next, but a rerun must not lean on the run that it checks."""
    return _Searched(model, slots)


class _Tree:
    """Its pruning rules are `symmetry`, `bound` and `repeats`."""

    def __init__(self, task: TreeTask) -> None:
        self._task, self._pace, self._prefix = task, Pace(), Order()
        self.work = self.nodes = 0
        self._use(model_for(task.problem, "exact"))

    def _use(self, model: Model) -> None:
        args, board, self.model = self._task.args, model.problem.board, model
        self._pace.rate = Pace().rate
        self._stack = _Stack(
            model.rows(board.size + 1),
            model.move_lists(board.size + 1),
            np.zeros((board.size + 2, 5), np.int64),  # the last stands for the level above the first
            np.zeros(board.size, np.int64),
            np.zeros(4, np.int64),
            model.images()[: 0 if "symmetry" in args.off else None],
            np.zeros(board.size, np.int64),
            model.rules.is_placement,
            "bound" not in args.off,
        )
        slots = min(_MOST_SLOTS, 2 ** (self._task.memory // 4 // (8 + 8 * model.calls.key_words)).bit_length())
        if "repeats" in args.off or model.rules.is_placement:
            self._searched = _Searched(model, 0)
        elif args.ties:  # equal states may stand for different grids
            self._searched = _Searched(model, slots * model.rules.begin(board).grid_decides)
        else:
            is_rerun = self._task.claim is not None
            self._searched = _Searched(model, _FEW_SLOTS) if args.off else _shared(model, slots, is_rerun)

    def open(self, prefix: Key, limit: int) -> Order | None:
        self._prefix = order_of(prefix)
        return self._run(limit, 0, opening=True)

    def can_run(self) -> bool:
        return bool(self._stack.cursor[_DEPTH] >= self._stack.cursor[_ROOT])

    def run(self, limit: int, work: int) -> Order | None:
        return self._run(limit, work, opening=False)

    def left(self) -> list[Key]:
        stack, path = self._stack, self._stack.path.tolist()
        return [
            key_of((*path[:depth], move))
            for depth in range(stack.cursor[_DEPTH], stack.cursor[_ROOT] - 1, -1)
            for move in stack.moves[depth, stack.levels[depth, _NEXT] : stack.moves[depth, 0] + 1].tolist()
        ]

    def _run(self, limit: int, work: int, *, opening: bool) -> Order | None:
        model, stack, cursor, pace, searched = self.model, self._stack, self._stack.cursor, self._pace, self._searched
        nodes, seconds, aim, sign = pace.nodes, pace.seconds, model.limit_for(limit), 1 if model.rules.maximise else -1
        if sign * limit < searched.limit:
            searched.table.marks.fill(0)
        searched.limit = sign * limit
        try:
            if opening:
                depth = cursor[_ROOT] = cursor[_PLAYED] = len(self._prefix)
                stack.path[:depth], cursor[_DEPTH] = self._prefix, depth - 1
                stack.levels[depth - 1, _TIED], stack.levels[depth, _ROW] = len(stack.images), 0
                stack.states[0] = model.after(self._prefix)
            price = _LOOK_UP_SECONDS * pace.rate
            pace.run(_search, model.calls, stack, searched.table, price, aim, opening, seconds=work / 1e9)
        except q.Fault:
            self._use(model.successor(tuple(stack.path[: cursor[_PLAYED]].tolist()), "exact"))
            return self._run(limit, 0, opening=True)  # all that is below the prefix is searched again
        self.nodes, self.work = pace.nodes, self.work + round((pace.seconds - seconds) * 1e9) + _CALL_WORK
        searched.table.credits[:] += (pace.nodes - nodes) * _ALLOWANCE / len(stack.path)
        if cursor[_FOUND] <= aim:
            return None
        order = tuple(stack.path[: cursor[_PLAYED]].tolist())
        if not self._task.args.ties:
            searched.limit = math.inf  # until the referee has given the score
            model.rules.examine_found(model.problem.board, order)
            searched.limit = max(sign * limit, sign * model.problem.replay(order).score)
        return order


class ExactSearch(TreeSolver):
    def __init__(self, task: TreeTask) -> None:
        self._general = _Tree(task)
        super().__init__(task, self._general)

    def outcome(self, parts: int = MOST_PARTS) -> Outcome:
        return replace(super().outcome(parts), warning=self._general.model.warning)

    def share_before(self, key: Key) -> float:
        """Takes a position's work to be divided equally among the moves that no symmetry makes alike."""
        problem, order, start, width = self._task.problem, order_of(key), float(key >= END), 1.0
        is_placement = problem.rules.is_placement
        for depth, move in enumerate(order):
            moves = extensions(problem, order[:depth])
            place = bisect_left(moves, move)
            low, high = (1 - _LATER_PIECE**n if is_placement else n / max(len(moves), 1) for n in (place, place + 1))
            start, width = start + width * low, width * (high - low)
            if move not in moves or width < FINEST:
                break
        return start
