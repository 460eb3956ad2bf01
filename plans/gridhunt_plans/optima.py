"""`prove --all-optima`: the proof, and then one more exact search that meets every game with the optimal score."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from pydantic import BaseModel

from gridhunt_plans.family import SolitaireFamily
from gridhunt_plans.protocol import Closed, Decision, Goal, Json, Outcome, Part, Plan, Situation, Task, as_json
from gridhunt_plans.registry import solver_for
from gridhunt_plans.symmetry import kept_symmetries
from gridhunt_puzzles.boards import Order
from gridhunt_puzzles.errors import IllegalGame
from gridhunt_puzzles.moves import mapped
from gridhunt_puzzles.referee import Game, Problem
from gridhunt_puzzles.scores import Score

MAX_OPTIMA = 20_000
MAX_LISTED = 1000
_GOAL = "optima"


class OptimaArgs(BaseModel):
    optimum: Score
    solver: str
    args: Json


class Found(BaseModel):
    """A job's data."""

    games: dict[str, Order] = {}  # by a digest of the grid


class _Memo(BaseModel):
    proof: Json = None
    optimum: Score | None = None  # once it is proved
    evidence: list[str] = []


@dataclass
class OptimaPlan:
    problem: Problem
    proof: Plan
    family: SolitaireFamily

    def decide(self, memo: Json, closed: Mapping[str, Closed], situation: Situation) -> Decision:
        state = _Memo.model_validate(memo or {})
        if state.optimum is None:
            return self._prove(state, closed, situation)
        waiting = Decision(state, bound=state.optimum, evidence=state.evidence, details={"optima_count": None})
        if _GOAL not in closed:
            return waiting
        found: dict[str, Order] = {}
        for data in closed[_GOAL].data:
            found |= Found.model_validate(data).games
        if len(found) > MAX_OPTIMA:
            return replace(waiting, failure=f"there are more than {MAX_OPTIMA:,} best games, which is the limit")
        games = [self.problem.replay(order) for order in sorted(found.values())[:MAX_LISTED]]
        if not games or any(game.score != waiting.bound for game in games):
            return replace(waiting, failure="the games that were listed are not the best ones")
        listed = [{"order": game.moves, "grid": game.grid_text} for game in games]
        return replace(waiting, done=True, details={"optima_count": len(found), "optima": as_json(listed)})

    def _prove(self, state: _Memo, closed: Mapping[str, Closed], situation: Situation) -> Decision:
        decision = self.proof.decide(state.proof, closed, situation)
        state.proof, details = as_json(decision.memo), {**decision.details, "optima_count": None}
        if not decision.done or decision.bound is None:
            return replace(decision, memo=state, share=None, details=details)
        solver, args, scope = self.family.listing(self.problem, state.proof, decision.bound)
        state = _Memo(optimum=decision.bound, evidence=list(decision.evidence))
        asked = OptimaArgs(optimum=decision.bound, solver=solver, args=as_json(args))
        goal = Goal(_GOAL, "optima", asked, [Part(scope, label="all optima")])
        return replace(decision, memo=state, goals=[goal], done=False, share=None, details=details)


class Optima:
    """Runs an exact solver that reports ties, and keeps one game for each grid, up to symmetry."""

    args_type, scope_type = OptimaArgs, Json

    def __init__(self, task: Task[OptimaArgs, Json]) -> None:
        self._problem, self._optimum = task.problem, task.args.optimum
        self._search = solver_for(task.args.solver, Task(task.problem, task.args.args, task.scope, task.memory))
        self._found = Found()
        self._seen = 0  # of the search's games

    def step(self, to_beat: int | None) -> bool:
        more = self._search.step(None)
        games = self._search.outcome().games
        for order in games[self._seen :]:
            for way in (order, order[::-1]):  # the search of Differences meets a path in one direction only
                with suppress(IllegalGame):
                    if (game := self._problem.replay(way)).score == self._optimum:
                        grid, image = _least_image(game)
                        self._found.games[grid] = min(image, self._found.games.get(grid, image))
        self._seen = len(games)
        return more and len(self._found.games) <= MAX_OPTIMA

    def outcome(self) -> Outcome:
        outcome = self._search.outcome()
        rest = outcome.rest if len(self._found.games) <= MAX_OPTIMA else ()
        return Outcome(nodes=outcome.nodes, rest=rest, data=self._found)


def _least_image(game: Game) -> tuple[str, Order]:
    """Of the images of its grid under the symmetries, the least: its digest, and the game that makes it."""

    def grid(image: tuple[int, ...]) -> list[tuple[int, int]]:
        return sorted((image[cell], value) for cell, value in enumerate(game.values) if value is not None)

    least = min(kept_symmetries(game.problem), key=grid)
    text = " ".join(f"{cell}:{value:x}" for cell, value in grid(least))
    return hashlib.sha256(text.encode()).hexdigest()[:24], mapped(game.order, least)
