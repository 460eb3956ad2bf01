"""The proof of a solved game, which follows from its line of best play alone.

A side is sure of the line's result if it still is after each turn with which the other side can leave the line. Each
such turn is a job, whose bound is the greatest lead that the side which left can then get.
"""

from collections.abc import Iterator, Sequence
from typing import cast

from pydantic import BaseModel

from gridhunt_plans.minimax.questions import Moves, distinct
from gridhunt_plans.protocol import Evidence, FlawedProof, KnownAnswer, Settled, Task, as_json
from gridhunt_plans.registry import family_of, solver_for
from gridhunt_puzzles.game_rules import FIRST, SECOND, Position, for_two
from gridhunt_puzzles.referee import Game, Problem

AUDIT, STRATEGY = "games.audit", "games.strategy"


class HoldArgs(BaseModel):
    """Check that a side is sure of a lead, counted as its own score less the other's."""

    side: int
    least: int
    line: Moves  # of best play, which the jobs' openings leave

    @property
    def aim(self) -> int:
        """The first player must reach it, or the second keep the value below it."""
        return self.least if self.side == FIRST else 1 - self.least


class HoldScope(BaseModel):
    order: Moves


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
            AUDIT,
            as_json(HoldArgs(side=side, least=least, line=list(game.order))),
            [Settled(as_json(HoldScope(order=list(to.order))), -least) for mover, to in departures if mover != side],
        )
        for side, least in least_leads(game).items()
    ]


def strategies_of(game: Game) -> dict[str, list[str]]:
    """By side, for the independent checker. Loads numba, and takes a few times as long as a solve."""
    rules, strategies = for_two(game.problem.rules), {}
    for side, least in least_leads(game).items() if rules.has_strategies else ():
        writer = solver_for(STRATEGY, Task(game.problem, HoldArgs(side=side, least=least, line=list(game.order))))
        while writer.step(None):
            pass
        strategies[rules.sides[side]] = cast(list[str], writer.outcome().data)
    return strategies


def _departures(game: Game) -> Iterator[tuple[int, Position]]:
    """Each position that is one turn off the line, with the side that took that turn."""
    problem, rules = game.problem, for_two(game.problem.rules)
    position = rules.position(problem.board, ())
    if reason := rules.past_limit(position):
        raise FlawedProof(f"{problem} is too large to solve: {reason}")
    while position.mover is not None:
        successors = list(rules.successors(problem.board, position))
        played = len(position.order)
        pair = tuple(sorted(game.order[played : played + 2]))  # which may be named in either order
        rest = pair if pair in position.pairs else game.order[played:]
        on_line = [after for after in successors if after.order[played:] == rest[: len(after.order) - played]]
        if not on_line:
            raise FlawedProof(f"its line cannot be followed after move {played}")
        following = max(on_line, key=lambda after: len(after.order))
        others = [after for after in successors if after is not following]
        if not rules.plugin:  # whose positions may depend on more than their keys
            others = list(distinct(problem, position, [following, *others]))[1:]
        yield from ((position.mover, after) for after in others)
        position = following
    if position.lead != game.score:
        raise FlawedProof("its line cannot be followed to its end")


class ProofChecker:
    version = "games-1"

    def conclude(self, problem: Problem, evidence: Sequence[Evidence]) -> int:
        game = problem.replay(HoldArgs.model_validate(evidence[0].args).line)
        if list(evidence) != evidence_of(game):
            raise FlawedProof("its jobs are not the turns that leave its line")
        return game.score

    def known_answers(self, problem: Problem, solver: str, best: Game | None) -> list[KnownAnswer]:
        """In a position where every turn ends the game, each side claims to be sure of one more than its value."""
        rules, board = for_two(problem.rules), problem.board
        position = rules.position(board, ())
        if solver not in (AUDIT, family_of(rules).exact) or position.mover is None or rules.past_limit(position):
            return []
        while later := next((after for after in rules.successors(board, position) if after.mover is not None), None):
            position = later
        value = (max if position.mover == FIRST else min)(after.lead for after in rules.successors(board, position))
        scope = HoldScope(order=list(position.order))
        return [
            KnownAnswer(AUDIT, HoldArgs(side=side, least=lead + 1, line=[]), scope, -lead, reports_game=False)
            for side, lead in ((FIRST, value), (SECOND, -value))
        ]
