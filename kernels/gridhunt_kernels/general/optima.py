"""Runs an exact solver that reports ties, and keeps one game for each grid, up to symmetry."""

from gridhunt_plans.optima import MAX_OPTIMA, Found, OptimaArgs, least_image
from gridhunt_plans.protocol import Json, Outcome, Task
from gridhunt_plans.registry import solver_for
from gridhunt_puzzles.errors import IllegalGame


class Optima:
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
                self._add(way)
        self._seen = len(games)
        return more and len(self._found.games) <= MAX_OPTIMA

    def _add(self, order: tuple[int, ...]) -> None:
        try:
            game = self._problem.replay(order)
        except IllegalGame:
            return
        if game.score == self._optimum:
            grid, image = least_image(game)
            self._found.games[grid] = min(image, self._found.games.get(grid, image))

    def outcome(self) -> Outcome:
        outcome = self._search.outcome()
        rest = outcome.rest if len(self._found.games) <= MAX_OPTIMA else ()
        return Outcome(nodes=outcome.nodes, rest=rest, data=self._found)
