"""Turns the search's answer into a strategy for NZ: a move for each position that the other player can bring about.

Nothing here is trusted. Whoever replays the strategy tries every reply, and finds the last, winning move alone.
"""

import math
from collections.abc import Generator, Hashable, Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from gridhunt_families.games.nz import PLAYERS
from gridhunt_kernels.bits import Array
from gridhunt_kernels.games.engine import model_of, set_up, shared_table
from gridhunt_kernels.games.model import (
    OVER,
    Game,
    copy_ply,
    integer,
    list_moves,
    next_outcome,
    play,
    position_key,
)
from gridhunt_kernels.games.nz_pairs import NzPairsGame
from gridhunt_kernels.games.playouts import Playouts, new_playouts
from gridhunt_kernels.games.search import PLY, ROOT, WORK, SearchStack, new_stack, search
from gridhunt_kernels.games.stones import EMPTY
from gridhunt_kernels.games.table import MISSING, find, new_table, slot_for
from gridhunt_kernels.jit import helper, kernel
from gridhunt_plans.minimax.questions import HoldArgs
from gridhunt_plans.protocol import FlawedProof, Outcome, Task
from gridhunt_plans.symmetry import kept_symmetries
from gridhunt_puzzles.boards import Order
from gridhunt_puzzles.game_rules import FIRST, Position, for_two
from gridhunt_puzzles.referee import Problem

NO_MOVE = -1
_BUDGET_GROWTH = 8
_MOST_QUICK_WORK = 600  # a shorter search is not worth ranking by playouts


class Searches(NamedTuple):
    """What asks the questions."""

    stack: SearchStack
    quick_stack: SearchStack  # the same, but it ranks no moves by playouts
    table: Array
    playouts: Playouts
    aim: float  # the first player reaches it, or the second keeps the value below it


class Walk(NamedTuple):
    """A depth-first walk through the strategy, which stops when its output is full."""

    side: int  # whose strategy it is
    ply: Array  # [0]: the ply just reached, or -1 at the end
    moves: Array  # [ply]: the other player's replies
    ranks: Array
    untried: Array  # [ply]: how many of those are left, or NO_MOVE if the side moved here
    seen: Array  # a table of the positions met. One that drops out is only walked again
    positions: Array  # output: the stones of each position with the side to move
    choices: Array  # output: the move there


@kernel
def choose(game: Game, ply: int, searches: Searches, moves: Array, ranks: Array) -> int:
    """A move that gets the mover their side of the aim, left in the next ply, or NO_MOVE.

    Every move gets a little work, then more and more. So the easiest is found, and the strategy stays small.
    """
    count, budget, undecided = list_moves(game, ply, moves, ranks), 1, True
    while undecided:
        stack, undecided = searches.quick_stack if budget < _MOST_QUICK_WORK else searches.stack, False
        for i in range(count):
            move, more = integer(moves[ply, i]), True
            copy_ply(game, ply)
            play(game, ply + 1, move)
            while more:
                stack.counters[ROOT] = stack.counters[PLY] = ply + 1
                until = stack.counters[WORK] + budget
                bound = search(game, stack, searches.table, searches.playouts, searches.aim, until)
                if math.isnan(bound):
                    undecided = True
                elif (bound >= searches.aim) == (game.movers[ply] == FIRST):
                    return move
                more = next_outcome(game, ply, move)
        budget *= _BUDGET_GROWTH
    return NO_MOVE


@kernel
def walk_on(game: Game, searches: Searches, walk: Walk) -> int:
    """Returns how many positions it wrote, or NO_MOVE if the side cannot get its way."""
    ply, written = walk.ply[0], 0
    while ply >= 0 and written < len(walk.choices):
        is_new = game.movers[ply] != OVER and find(walk.seen, position_key(game, ply)) == MISSING
        if is_new:
            walk.seen[slot_for(walk.seen, position_key(game, ply))].work = len(walk.untried) - ply
        if is_new and game.movers[ply] == walk.side:
            move = choose(game, ply, searches, walk.moves, walk.ranks)
            if move == NO_MOVE:
                return NO_MOVE
            for i in range(game.stones.shape[1]):
                walk.positions[written, i] = game.stones[ply, i]
            walk.choices[written], walk.untried[ply] = move, NO_MOVE
            written += game.movers[ply + 1] != OVER
        elif is_new:
            walk.untried[ply] = list_moves(game, ply, walk.moves, walk.ranks)
            _next_reply(game, ply, walk)
        else:
            ply -= 1
            while ply >= 0 and not _go_on(game, ply, walk):
                ply -= 1
            if ply < 0:
                break
        ply += 1
    walk.ply[0] = ply
    return written


@helper
def _next_reply(game: Game, ply: int, walk: Walk) -> None:
    walk.untried[ply] -= 1
    copy_ply(game, ply)
    play(game, ply + 1, integer(walk.moves[ply, walk.untried[ply]]))


@helper
def _go_on(game: Game, ply: int, walk: Walk) -> bool:
    """Puts another outcome of the last reply in the next ply, or another reply, if there is one."""
    if walk.untried[ply] == NO_MOVE:
        return False
    if next_outcome(game, ply, integer(walk.moves[ply, walk.untried[ply]])):
        return True
    if walk.untried[ply] == 0:
        return False
    _next_reply(game, ply, walk)
    return True


_BATCH = 2**12  # positions
_SEEN_BYTES = 2**28


class Strategist:
    """Finds the turns with which one side is sure of a lead of `least`, counted as its own score less the other's."""

    def __init__(self, problem: Problem, side: int, least: int, memory: int) -> None:
        model = model_of(problem)
        self._problem, self._side, self._turns, game = problem, side, model.turns(problem), model.build(problem)
        self._game = game._replace(idle_links=True) if isinstance(game, NzPairsGame) else game
        moves = len(self._turns)
        self._scratch, stack = new_stack(moves, model), new_stack(moves, model)
        self._searches = Searches(
            stack,
            stack._replace(sampled_from=moves + 1),
            shared_table(problem, memory),
            new_playouts(moves, seed=0),
            aim=float(least if side == FIRST else 1 - least),
        )

    def turn(self, position: Position) -> tuple[Order, list[int | None]] | None:
        """The side's turn, and the colours that it leaves in the cells. None if no turn will do."""
        set_up(self._problem, self._game, position)
        move = choose(self._game, 0, self._searches, self._scratch.cells, self._scratch.ranks)
        colours = self._game.stones[1, : len(position.values)].tolist()
        return None if move == NO_MOVE else (self._turns[move], [None if c == EMPTY else c for c in colours])

    def lines(self, start: Position) -> Iterator[str]:
        """The whole strategy, in the form that the independent checker reads."""
        set_up(self._problem, self._game, start)
        cells, moves, scratch = len(start.values), len(self._turns), self._scratch
        walk = Walk(
            self._side,
            ply=np.zeros(1, np.int64),
            moves=scratch.cells,
            ranks=scratch.ranks,
            untried=np.zeros(len(scratch.frames), np.int64),
            seen=new_table(_SEEN_BYTES),
            positions=np.zeros((_BATCH, moves), np.uint8),
            choices=np.zeros(_BATCH, np.int64),
        )
        names, letters = ["-".join(map(str, turn)) for turn in self._turns], np.frombuffer(b"NZ.", np.uint8)
        while walk.ply[0] >= 0:
            if (written := walk_on(self._game, self._searches, walk)) == NO_MOVE:
                raise FlawedProof("the search finds no such strategy")
            for stones, move in zip(letters[walk.positions[:written]], walk.choices, strict=False):
                marks = stones.tobytes().decode()
                pairs = (names[number] for number in range(cells, moves) if marks[number] != ".")
                yield " ".join((marks[:cells], names[move], *pairs))


class StrategyWriter:
    """Its data is one side's whole strategy from the empty board."""

    args_type, scope_type = HoldArgs, None

    def __init__(self, task: Task[HoldArgs, None]) -> None:
        start = for_two(task.problem.rules).position(task.problem.board, ())
        self._unwritten = Strategist(task.problem, task.args.side, task.args.least, task.memory).lines(start)
        self._lines: list[str] = []

    def step(self, to_beat: int | None) -> bool:
        self._lines += (batch := list(islice(self._unwritten, _BATCH)))
        return bool(batch)

    def outcome(self) -> Outcome:
        return Outcome(data=self._lines)


_KEY_BYTES_A_CELL = 150


@lru_cache(maxsize=1)
def _replayed(problem: Problem, side: int, least: int) -> set[Hashable]:
    """The positions from which the strategy has held. A worker keeps them from one job to the next."""
    return set()


class Replay:
    def __init__(self, problem: Problem, side: int, least: int, memory: int) -> None:
        self._board, self._rules, self._side, self._least = problem.board, for_two(problem.rules), side, least
        self._strategist, self._symmetries = Strategist(problem, side, least, memory), kept_symmetries(problem)
        self._held, self._most_held = (
            _replayed(problem, side, least),
            memory // (2 * _KEY_BYTES_A_CELL * self._board.size),
        )

    def holds(self, position: Position) -> Generator[None, None, bool]:
        """Whether every game from here ends with the side's lead."""
        if position.mover is None:
            return (position.lead if self._side == FIRST else -position.lead) >= self._least
        if position.mover == self._side:
            after = self._suggested(position)
            return after is not None and (yield from self.holds(after))
        yield
        key = min(map(position.key_through, self._symmetries), key=hash)
        if key not in self._held:
            for after in self._rules.successors(self._board, position):
                if not (yield from self.holds(after)):
                    return False
            if len(self._held) >= self._most_held:
                self._held.clear()
            self._held.add(key)
        return True

    def _suggested(self, position: Position) -> Position | None:
        suggestion = self._strategist.turn(position)
        if suggestion is None or suggestion[0] not in position.turns:
            return None
        turn, colours = suggestion
        outcomes = self._rules.outcomes(self._board, position, turn)
        return next(
            (after for after in outcomes if [value and PLAYERS[value] for value in after.values] == colours), None
        )
