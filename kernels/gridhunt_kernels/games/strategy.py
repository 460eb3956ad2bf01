"""Turns the search's answer into a strategy for NZ: a move for each position that the other player can bring about.

Nothing here is trusted. Whoever replays the strategy tries every reply, and finds the last, winning move alone.
"""

import math
from collections.abc import Generator, Hashable
from functools import lru_cache
from typing import Any

import numpy as np

from gridhunt_families.games.nz import PLAYERS
from gridhunt_kernels.games.model import OVER, copy_ply, integer, list_moves, next_outcome, play, position_key
from gridhunt_kernels.games.nz import NzModel, regroup
from gridhunt_kernels.games.search import PLY, ROOT, SearchStack, new_stack, search
from gridhunt_kernels.games.stones import EMPTY, NzGame
from gridhunt_kernels.games.table import new_table, slot_for
from gridhunt_kernels.jit import Array, bare_kernel, copy, kernel
from gridhunt_plans.minimax.proof import HoldArgs
from gridhunt_plans.protocol import FlawedProof, Outcome, Task
from gridhunt_plans.symmetry import kept_symmetries
from gridhunt_puzzles.game_rules import FIRST, SECOND, Position, for_two
from gridhunt_puzzles.referee import Problem

Followed = tuple[list[tuple[int, int]], list[tuple[int, Array]]]  # the side's moves by row; new movers and stones

_NO_MOVE = -1
_MARKS = bytes.maketrans(bytes((FIRST, SECOND, EMPTY)), b"NZ.")
_BATCH = 2**10  # positions
_KEY_BYTES_A_CELL = 150


@bare_kernel
def choose(game: NzGame, stack: SearchStack, aim: float) -> int:
    """A move from ply 0 that gets the mover their side of the aim, left in ply 1, or _NO_MOVE.

    Every move gets a little work, then more and more. So the easiest is found, and the strategy stays small.
    """
    ply = integer(0)
    count, budget, undecided = list_moves(game, ply, stack.moves, stack.ranks), integer(1), True
    while undecided:
        undecided = False
        for i in range(count):
            move, more = integer(stack.moves[ply, i]), True
            copy_ply(game, ply)
            play(game, ply + 1, move)
            while more:
                stack.counters[ROOT] = stack.counters[PLY] = ply + 1
                bound = search(game, stack, aim, budget)
                if math.isnan(bound):
                    undecided = True
                elif (bound >= aim) == (game.movers[ply] == FIRST):
                    return move
                more = next_outcome(game, ply, move)
        budget *= 8
    return _NO_MOVE


@kernel
def follow(
    game: NzGame, stack: SearchStack, side: int, aim: float, seen: Array, movers: Array, rows: Array
) -> Followed:
    """Follows the side's move, or every reply of the other player's, from each row of stones.

    A position that has dropped out of the table `seen` is only followed again.
    """
    ply, chosen, reached = integer(0), [], []
    for row in range(len(rows)):
        mover = game.movers[ply] = movers[row]
        copy(game.stones[ply], rows[row])
        regroup(game, ply)
        for i in range(1 if mover == side else list_moves(game, ply, stack.moves, stack.ranks)):
            move, more = choose(game, stack, aim) if mover == side else integer(stack.moves[ply, i]), True
            if move == _NO_MOVE:
                raise FlawedProof("the search finds no such strategy")
            if mover != side:
                copy_ply(game, ply)
                play(game, ply + 1, move)
            elif game.movers[1] != OVER:
                chosen.append((row, move))
            while more:
                if game.movers[1] != OVER:
                    entry = seen[slot_for(seen, position_key(game, ply + 1))]
                    if entry.work == 0:
                        reached.append((game.movers[1], game.stones[1].copy()))
                    entry.work = 1
                more = mover != side and next_outcome(game, ply, move)
    return chosen, reached


class Strategy:
    """The turns with which one side is sure of its lead. As a solver, its data is all of them, from the empty board."""

    args_type, scope_type = HoldArgs, None

    def __init__(self, task: Task[HoldArgs, Any]) -> None:
        self._problem, self._rules, self._args = task.problem, for_two(task.problem.rules), task.args
        self._model = NzModel(task.problem, idle_links=True)
        self._stack, self._symmetries = new_stack(self._model, task.memory), kept_symmetries(task.problem)
        self._held = _held(task.problem, task.args.side, task.args.least)
        self._most_held = task.memory // (2 * _KEY_BYTES_A_CELL * task.problem.board.size)
        self._names = ["-".join(map(str, turn)) for turn in self._model.turns]
        self._seen, self._lines = new_table(len(self._names), task.memory), list[str]()
        self._pending = [(FIRST, np.full(len(self._names), EMPTY, np.uint8))]  # movers and stones

    def step(self, to_beat: int | None) -> bool:
        """Follows a batch of positions. Each line is in the form that the independent checker reads."""
        args, names, cells = self._args, self._names, self._problem.board.size
        (movers, rows), self._pending[-_BATCH:] = map(np.array, zip(*self._pending[-_BATCH:], strict=True)), []
        chosen, reached = follow(self._model.game, self._stack, args.side, float(args.aim), self._seen, movers, rows)
        for row, move in chosen:
            marks = rows[row].tobytes().translate(_MARKS).decode()
            pairs = (names[pair] for pair in range(cells, len(names)) if marks[pair] != ".")
            self._lines.append(" ".join((marks[:cells], names[move], *pairs)))
        self._pending += reached
        return bool(self._pending)

    def outcome(self) -> Outcome:
        return Outcome(data=self._lines)

    def holds(self, position: Position) -> Generator[float, None, bool]:
        """Whether the referee finds that every game from here ends with the side's lead."""
        if position.mover is None:
            return (position.lead if self._args.side == FIRST else -position.lead) >= self._args.least
        if position.mover == self._args.side:
            after = self.suggested(position)
            return after is not None and (yield from self.holds(after))
        yield 0.0
        key = min(map(position.key_through, self._symmetries), key=hash)
        if key not in self._held:
            for after in self._rules.successors(self._problem.board, position):
                if not (yield from self.holds(after)):
                    return False
            if len(self._held) >= self._most_held:
                self._held.clear()
            self._held.add(key)
        return True

    def suggested(self, position: Position) -> Position | None:
        """The position after the side's turn. None if the search finds no turn that the referee allows."""
        self._model.set_up(position)
        move = choose(self._model.game, self._stack, float(self._args.aim))
        turn, colours = self._model.turns[move], self._model.game.stones[1, : len(position.values)].tolist()
        if move == _NO_MOVE or turn not in position.turns:
            return None
        outcomes = self._rules.outcomes(self._problem.board, position, turn)
        return next((to for to in outcomes if [PLAYERS.get(stone or 0, EMPTY) for stone in to.values] == colours), None)


@lru_cache(maxsize=1)
def _held(problem: Problem, side: int, least: int) -> set[Hashable]:
    """The positions from which the strategy has held. A worker keeps them from one job to the next."""
    return set()
