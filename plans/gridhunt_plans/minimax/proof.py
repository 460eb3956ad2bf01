"""The proof of a solved game, which follows from its line of best play alone.

A side is sure of the line's result if it still is after each turn with which the other side can leave the line. Each
such turn is a job, whose bound is the greatest lead that the side which left can then get.
"""

from collections.abc import Iterator, Sequence
from pkgutil import resolve_name
from typing import Protocol

from gridhunt_plans.minimax.messages import HoldArgs, HoldScope
from gridhunt_plans.minimax.symmetry import distinct
from gridhunt_plans.protocol import DEFAULT_MEMORY, Evidence, FlawedProof, Settled, as_json
from gridhunt_puzzles.boards import Order
from gridhunt_puzzles.game_rules import FIRST, SECOND, Position, for_two
from gridhunt_puzzles.referee import Game, Problem


def least_leads(game: Game) -> dict[int, int]:
    """What each side must be sure of, for the game's score to be the value. A side that loses all needs nothing."""
    most = for_two(game.problem.rules).most_lead
    return {side: least for side, least in ((FIRST, game.score), (SECOND, -game.score)) if -least != most}


def evidence_of(game: Game) -> list[Evidence]:
    """Raises FlawedProof."""
    departures = list(_departures(game))
    return [
        Evidence(
            f"{for_two(game.problem.rules).sides[side]} holds",
            "games.audit",
            as_json(HoldArgs(side=side, least=least, line=list(game.order))),
            [Settled(as_json(HoldScope(order=list(to.order))), -least) for mover, to in departures if mover != side],
        )
        for side, least in least_leads(game).items()
    ]


class Strategist(Protocol):
    """Suggests the turns with which one side is sure of a lead. Nothing that it says is trusted."""

    def turn(self, position: Position) -> tuple[Order, list[int | None]] | None: ...

    def lines(self, start: Position) -> Iterator[str]: ...


def strategist_for(problem: Problem, side: int, least: int, memory: int) -> Strategist:
    """Loads numba."""
    build = resolve_name("gridhunt_kernels.games.minimax.strategist:Strategist")
    strategist: Strategist = build(problem, side, least, memory)
    return strategist


def strategies_of(game: Game) -> dict[str, list[str]]:
    """By side, for the independent checker. Loads numba, and takes a few times as long as a solve."""
    problem, rules = game.problem, for_two(game.problem.rules)
    if not rules.has_strategies:
        return {}
    start = rules.position(problem.board, ())
    return {
        rules.sides[side]: list(strategist_for(problem, side, least, DEFAULT_MEMORY).lines(start))
        for side, least in least_leads(game).items()
    }


def _departures(game: Game) -> Iterator[tuple[int, Position]]:
    """Each position that is one turn off the line, with the side that took that turn."""
    problem, rules = game.problem, for_two(game.problem.rules)
    position = rules.position(problem.board, ())
    if reason := rules.past_limit(position):
        raise FlawedProof(f"{problem} is too large to solve: {reason}")
    while position.mover is not None:
        successors = list(rules.successors(problem.board, position))
        on_line = [after for after in successors if _begins(game, position, after)]
        if not on_line:
            raise FlawedProof(f"its line cannot be followed after move {len(position.order)}")
        following = max(on_line, key=lambda after: len(after.order))
        others = [after for after in successors if after is not following]
        if not rules.plugin:  # whose positions may depend on more than their keys
            others = list(distinct(problem, position, [following, *others]))[1:]
        yield from ((position.mover, after) for after in others)
        position = following
    if position.lead != game.score:
        raise FlawedProof("its line cannot be followed to its end")


def _begins(game: Game, before: Position, after: Position) -> bool:
    """Whether the game goes on with this turn. A pair may be named in either order."""
    turn, played = after.order[len(before.order) :], game.order[len(before.order) : len(after.order)]
    return played == turn or (turn in before.pairs and played == turn[::-1])


class ProofChecker:
    version = "games-1"

    def conclude(self, problem: Problem, evidence: Sequence[Evidence]) -> int:
        game = problem.replay(HoldArgs.model_validate(evidence[0].args).line)
        if list(evidence) != evidence_of(game):
            raise FlawedProof("its jobs are not the turns that leave its line")
        return game.score
