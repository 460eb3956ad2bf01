"""The engine against a random player at NZ, and against a greedy player at the duels. Each starts half the games."""

import random
import sys
from collections.abc import Callable, Sequence
from functools import partial

from benchmarks.harness import verdict
from gridhunt.play.engine import Engine
from gridhunt_puzzles.boards import Order
from gridhunt_puzzles.game_rules import FIRST, Position, for_two
from gridhunt_puzzles.referee import Problem

Strategy = Callable[[Problem, Position], Order]  # gives the order after its turn


def at_random(rng: random.Random, problem: Problem, position: Position) -> Order:
    return (*position.order, rng.choice(position.moves))


def greedily(rng: random.Random, problem: Problem, position: Position) -> Order:
    """The move that leaves the mover furthest ahead, with ties broken at random."""
    sign = 1 if position.mover == FIRST else -1
    successors = for_two(problem.rules).successors(problem.board, position)
    return max(successors, key=lambda after: (sign * after.lead, rng.random())).order


def by_engine(engine: Engine, problem: Problem, position: Position) -> Order:
    return position.order + tuple(engine.advise(problem, position.order).turn)


def lead(problem: Problem, strategies: Sequence[Strategy]) -> int:
    rules, order = for_two(problem.rules), Order()
    while (position := rules.position(problem.board, order)).mover is not None:
        order = strategies[position.mover](problem, position)
    return position.lead


def compare(problem: Problem, engine: Strategy, rival: Strategy, games: int, share: float) -> bool:
    as_first = sum(lead(problem, (engine, rival)) > 0 for _ in range(games // 2))
    as_second = sum(lead(problem, (rival, engine)) < 0 for _ in range(games // 2))
    what = f"{problem}, games won of {games} ({as_first} as first player, {as_second} as second)"
    return verdict(what, as_first + as_second, at_least=share * games)


def main() -> bool:
    rng = random.Random(1)
    engine = partial(by_engine, Engine(0.0, rng))  # one step of counted work for each move
    met = [
        compare(Problem.parse(game, "7x7"), engine, partial(at_random, rng), 20, 0.95)
        for game in ("nz-crossway", "nz-quadrex")
    ]
    duels = [("sums-duel", "4x4"), ("sums-duel", "5x5"), ("differences-duel", "6x6"), ("differences-duel", "9x9")]
    met += [compare(Problem.parse(*duel), engine, partial(greedily, rng), 10, 0.55) for duel in duels]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
