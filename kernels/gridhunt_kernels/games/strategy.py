"""Turns the search's answer into a strategy for NZ: a move for each position that the other player can bring about.

Nothing here is trusted. Whoever replays the strategy tries every reply, and finds the last, winning move alone.
"""

import math
from collections.abc import Generator, Hashable, Iterator
from functools import lru_cache, partial
from typing import Any

import numpy as np

from gridhunt_families.games.nz import PLAYERS
from gridhunt_kernels.bits import Array
from gridhunt_kernels.games.model import OVER, copy_ply, integer, list_moves, next_outcome, play, position_key
from gridhunt_kernels.games.nz import NzModel, regroup
from gridhunt_kernels.games.search import PLY, ROOT, SearchStack, new_stack, search
from gridhunt_kernels.games.stones import EMPTY, NzGame
from gridhunt_kernels.games.table import MISSING, find, new_table, slot_for
from gridhunt_kernels.jit import bare_kernel, kernel
from gridhunt_plans.minimax.questions import HoldArgs
from gridhunt_plans.protocol import FlawedProof, Outcome, Task
from gridhunt_plans.symmetry import kept_symmetries
from gridhunt_puzzles.game_rules import FIRST, SECOND, Position, for_two
from gridhunt_puzzles.referee import Problem

Followed = tuple[list[tuple[int, int]], list[tuple[int, Array]]]  # the side's moves by row; new movers and stones

_NO_MOVE = -1
_MARKS = bytes.maketrans(bytes((FIRST, SECOND, EMPTY)), b"NZ.")
_BUDGET_GROWTH = 8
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
        budget *= _BUDGET_GROWTH
    return _NO_MOVE


@kernel
def follow(game: NzGame, stack: SearchStack, side: int, aim: float, seen: Array, mover: int, stones: Array) -> Followed:
    """Follows the side's move, or every reply of the other player's, from each row of stones.

    A position that has dropped out of the table `seen` is only followed again.
    """
    ply, chosen, reached = integer(0), [], []
    for row in range(len(stones)):
        game.movers[ply] = mover
        for move in range(stones.shape[1]):
            game.stones[ply, move] = stones[row, move]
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
                if game.movers[1] != OVER and find(seen, position_key(game, ply + 1)) == MISSING:
                    seen[slot_for(seen, position_key(game, ply + 1))].work = 1
                    reached.append((game.movers[1], game.stones[1].copy()))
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
        self._lines: list[str] = []
        self._writing = self._write(task.memory)

    def step(self, to_beat: int | None) -> bool:
        return next(self._writing, False)

    def outcome(self) -> Outcome:
        return Outcome(data=self._lines)

    def _write(self, memory: int) -> Iterator[bool]:
        """Each line is in the form that the independent checker reads."""
        names, cells = ["-".join(map(str, turn)) for turn in self._model.turns], self._problem.board.size
        ask = partial(follow, self._model.game, self._stack, self._args.side, float(self._args.aim))
        seen, pending = new_table(len(names), memory), [[np.full(len(names), EMPTY, np.uint8)], []]  # by mover
        while any(pending):
            mover = max(FIRST, SECOND, key=lambda player: len(pending[player]))
            stones, pending[mover][-_BATCH:] = np.array(pending[mover][-_BATCH:]), []
            chosen, reached = ask(seen, mover, stones)
            for row, move in chosen:
                marks = stones[row].tobytes().translate(_MARKS).decode()
                pairs = (names[pair] for pair in range(cells, len(names)) if marks[pair] != ".")
                self._lines.append(" ".join((marks[:cells], names[move], *pairs)))
            for next_mover, after in reached:
                pending[next_mover].append(after)
            yield True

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
        return next(
            (end for end in outcomes if [PLAYERS.get(stone or 0, EMPTY) for stone in end.values] == colours), None
        )


@lru_cache(maxsize=1)
def _held(problem: Problem, side: int, least: int) -> set[Hashable]:
    """The positions from which the strategy has held. A worker keeps them from one job to the next."""
    return set()
