"""A board search that reports every game with the optimal score. docs/proofs/optima.md has the argument."""

from collections.abc import Iterator
from itertools import combinations

from gridhunt_families.sums.proof.scopes import Scope
from gridhunt_families.sums.proof.terms import Question
from gridhunt_families.sums.proof.ties import completions
from gridhunt_families.sums.rules import SumsRules
from gridhunt_kernels.sums.exact.proof_job import ProofJob, forward_order
from gridhunt_kernels.sums.exact.records import BANKS
from gridhunt_plans.protocol import Task
from gridhunt_puzzles.boards import Order


class Ties(ProofJob):
    args_type, scope_type = Question, Scope

    def __init__(self, task: Task[Question, Scope]) -> None:
        super().__init__(task)
        self._steps = self.run()

    def step(self, to_beat: int | None) -> bool:
        return next(self._steps, False) is None

    def _take_best_game(self, rules: SumsRules) -> None:
        moves = self._sweep.field("moves")[:, : self._problem.board.size].tolist()
        games = (self._problem.replay(order) for each in moves for order in self._orders(rules, each))
        self._games += completions(game for game in games if game.score > self._bound)

    def _orders(self, rules: SumsRules, moves: list[int]) -> Iterator[Order]:
        """With two seeds, any two of the sinks may be the seeds."""
        order = forward_order(self._problem.board, rules, moves)
        yield order
        if rules.seeds == 2:
            for seeds in combinations([move - BANKS for move in moves if move >= BANKS], 2):
                yield (*seeds, *(cell for cell in order if cell not in seeds))
