"""The kernels of one game on one board, behind plain Python methods."""

import math
from functools import lru_cache

from gridhunt_kernels.bits import Array
from gridhunt_kernels.games import differences, nz, nz_pairs, sums
from gridhunt_kernels.games.model import OVER, Game, Model
from gridhunt_kernels.games.playouts import best_reward, games_by_move, new_playouts, new_tree, sample
from gridhunt_kernels.games.search import NODES, PLY, WORK, new_stack, search
from gridhunt_kernels.games.table import ENTRY, new_table
from gridhunt_puzzles.boards import Order
from gridhunt_puzzles.game_rules import Position, for_two
from gridhunt_puzzles.referee import Problem

_MODELS: dict[str | None, Model] = {
    "sums": sums.MODEL,
    "differences": differences.MODEL,
    "nz": nz.MODEL,
    "nz-pairs": nz_pairs.MODEL,
}
MAX_TABLE_BYTES = 2**28


def model_of(problem: Problem) -> Model:
    return _MODELS[for_two(problem.rules).model]


@lru_cache(maxsize=1)
def shared_table(problem: Problem, memory: int) -> Array:
    """A worker keeps the table of its last problem, so that each job starts from what the earlier ones proved."""
    return new_table(min(memory // 4, MAX_TABLE_BYTES, ENTRY.itemsize * 3 ** len(model_of(problem).turns(problem))))


def set_up(problem: Problem, game: Game, position: Position) -> None:
    game.movers[0] = OVER if position.mover is None else position.mover
    game.scores[0] = [float(score) for score in position.scores]
    model_of(problem).set_up(game, position)


class Prover:
    """Exact search, a slice at a time. Effort is counted work, in rough microseconds."""

    def __init__(self, problem: Problem, memory: int) -> None:
        model, cells = model_of(problem), problem.board.size
        self._problem, self._node_cost = problem, model.node_cost(cells)
        self._game, self._table = model.build(problem), shared_table(problem, memory)
        moves = len(model.turns(problem))
        self._stack, self._playouts = new_stack(moves, model), new_playouts(moves, seed=0)
        self._aim = 0.0

    @property
    def nodes(self) -> int:
        return int(self._stack.counters[NODES])

    @property
    def effort(self) -> float:
        return int(self._stack.counters[WORK]) * self._node_cost

    def ask(self, position: Position, aim: int) -> None:
        set_up(self._problem, self._game, position)
        self._stack.counters[PLY], self._aim = 0, float(aim)

    def answer(self, effort: float) -> int | None:
        """A lower bound on the value that reaches the aim, an upper bound that does not, or None if it needs more."""
        until = int(self._stack.counters[WORK]) + math.ceil(effort / self._node_cost)
        bound = search(self._game, self._stack, self._table, self._playouts, self._aim, until)
        return None if math.isnan(bound) else int(bound)


class Sampler:
    """Guesses at the moves of one unfinished position."""

    def __init__(self, problem: Problem, position: Position, seed: int, most_nodes: int) -> None:
        model, cells = model_of(problem), problem.board.size
        self._game, self._game_cost = model.build(problem), model.playout_cost(cells)
        self._turns, self._legal = model.turns(problem), position.turns
        moves = len(self._turns)
        self._tree, self._playouts = new_tree(moves, most_nodes, model.order_free), new_playouts(moves, seed)
        set_up(problem, self._game, position)

    def run(self, effort: float) -> None:
        sample(self._game, self._tree, self._playouts, math.ceil(effort / self._game_cost))

    def ranking(self) -> list[Order]:
        """Every legal turn, the most promising first."""
        games = {self._turns[move]: count for move, count in games_by_move(self._tree).items()}
        return sorted(self._legal, key=lambda turn: -games.get(turn, -1.0))

    def reward(self) -> float:
        """The mover's average in the games of their best move, from 0 to 1."""
        return best_reward(self._tree)
