"""The computer as a player. It runs the solvers in this process."""

import random
import time
from dataclasses import dataclass

from gridhunt_kernels.compiling import compile_clock
from gridhunt_plans.family import SolitaireFamily
from gridhunt_plans.minimax.questions import Advice, ChooseArgs
from gridhunt_plans.protocol import Outcome, Payload, SearchArgs, Task
from gridhunt_plans.registry import family_as, solver_for
from gridhunt_puzzles.boards import Order
from gridhunt_puzzles.errors import InputError, NotFound
from gridhunt_puzzles.game_rules import for_two
from gridhunt_puzzles.referee import Game, Problem

PIE_MOVES = 3
_PIES_COMPARED = 8


@dataclass(frozen=True)
class Engine:
    seconds: float  # to think about a move; it always takes at least one short step
    rng: random.Random

    def advise(self, problem: Problem, order: Order, share: float = 1.0) -> Advice:
        """What to play in an unfinished game for two, using this share of the thinking time."""
        args = ChooseArgs(order=list(order), seed=self.rng.getrandbits(32))
        outcome = _think("minimax.opponent", problem, args, self.seconds * share)
        return Advice.model_validate(outcome.data)

    def offer_pie(self, problem: Problem) -> Order:
        """The most even of a few random openings."""
        openings = [self._random_opening(problem) for _ in range(_PIES_COMPARED)]
        return min(openings, key=lambda order: abs(self.advise(problem, order, 1 / _PIES_COMPARED).prospects - 0.5))

    def play_solitaire(self, problem: Problem, opening: Order = ()) -> Game:
        args = SearchArgs(prefix=opening, seed=self.rng.getrandbits(32), effort=max(self.seconds, 0.01))
        if not (games := _think(family_as(problem.rules, SolitaireFamily).anneal, problem, args, self.seconds).games):
            raise NotFound("the engine found no way to finish this game")
        return problem.replay(games[-1])

    def _random_opening(self, problem: Problem) -> Order:
        order: Order = ()
        for _ in range(PIE_MOVES):
            position = for_two(problem.rules).position(problem.board, order)
            order += (self.rng.choice([cell for cell in position.moves if position.values[cell] is None]),)
        return order


def _think(solver_name: str | None, problem: Problem, args: Payload, seconds: float) -> Outcome:
    if solver_name is None:
        raise InputError(f"no engine plays {problem.rules.name}")
    solver = solver_for(solver_name, Task(problem, args))
    deadline = time.monotonic() - compile_clock.seconds + seconds
    while solver.step(None) and time.monotonic() - compile_clock.seconds < deadline:
        pass
    return solver.outcome()
