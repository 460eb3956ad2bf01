"""The strategy kernels of one game of NZ on one board, behind plain Python methods."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from gridhunt_kernels.games.minimax.engine import model_of, set_up, shared_table
from gridhunt_kernels.games.minimax.nz_pairs import NzPairsGame
from gridhunt_kernels.games.minimax.playouts import new_playouts
from gridhunt_kernels.games.minimax.search import new_stack
from gridhunt_kernels.games.minimax.stones import EMPTY
from gridhunt_kernels.games.minimax.strategy import NO_MOVE, Searches, Walk, choose, walk_on
from gridhunt_kernels.games.minimax.table import new_table
from gridhunt_plans.minimax.messages import HoldArgs
from gridhunt_plans.protocol import FlawedProof, Outcome, Task
from gridhunt_puzzles.boards import Order
from gridhunt_puzzles.game_rules import FIRST, Position, for_two
from gridhunt_puzzles.referee import Problem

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
