"""The record search: an endless stream of short jobs, which start afresh or from the games of a population."""

import random
from collections.abc import Iterable, Iterator, Mapping

from pydantic import BaseModel

from gridhunt_plans.family import Origin, SolitaireFamily
from gridhunt_plans.population import Population
from gridhunt_plans.protocol import Closed, Decision, Goal, Json, Part, SearchArgs, Situation
from gridhunt_plans.registry import family_as
from gridhunt_plans.request import SearchRequest
from gridhunt_plans.symmetry import legal_images, partition
from gridhunt_puzzles.boards import Cell, Order
from gridhunt_puzzles.moves import cell_of
from gridhunt_puzzles.referee import Game
from gridhunt_puzzles.scores import Score

GOALS_PER_SLOT = 2
LEADERS = 8  # prefixes remembered as doing well
MATES = 3  # given to a job that combines games
SMALL_BOARD = 64  # cells; above it, efforts grow with the board
FIRST_EFFORT = 0.1
EFFORT_GROWTH = 0.1  # a job's extra effort, as a share of what each slot has been given so far

_ALONE: tuple[Origin, ...] = ("whole", "best", "whole", "next", "whole", "member", "leader")  # for one method


class _Start(BaseModel):
    """Where an open job began."""

    job: int
    prefix: int | None = None  # its number
    parent: int | None = None  # the job that found the member that it improves
    combines: bool = False  # it takes parts from other games
    builds: bool = False  # it is a beam, and has no game to start from


class _Memo(BaseModel):
    jobs: int = 0  # asked for so far
    effort: float = 0.0  # of those jobs, for each slot
    turn: int = 0  # how many jobs have taken the next prefix
    shards: int = 0  # how many beams have started from the whole space
    leaders: list[tuple[int, Score]] = []  # prefix number and its best score, best first
    population: Population = Population()
    fresh: Order = ()  # the latest game that a beam made from nothing
    starts: dict[str, _Start] = {}  # by goal


class SearchPlan:
    """Never done: the scheduler ends a search by its time or its target."""

    def __init__(self, request: SearchRequest) -> None:
        self._request, self._problem, self._opening = request, request.problem, request.opening
        self._family = family = family_as(self._problem.rules, SolitaireFamily)
        alone = family.beam if request.method == "beam" else family.anneal
        self._cycle = family.cycle(request) if request.method == "auto" else [(alone, origin) for origin in _ALONE]

    def decide(self, memo: Json, closed: Mapping[str, Closed], situation: Situation) -> Decision:
        state, best, slots = _Memo.model_validate(memo or {}), situation.best, max(situation.slots, 1)
        best = best if best and best.order[: len(self._opening)] == self._opening else None
        for name, result in closed.items():
            if result.best:
                self._take(state, state.starts.get(name) or _Start(job=-1, combines=True), result.best)
        state.starts = {name: start for name, start in state.starts.items() if name in situation.open}
        if best and not state.population.members:  # it was given
            state.population.offer(best, -1)
        goals = [self._next_goal(state, best, slots) for _ in range(GOALS_PER_SLOT * slots - len(situation.open))]
        if memo is None and self._request.kind == "search":
            goals += self._from_related(state, situation.related, slots)
        members = state.population.members
        is_counted = members and best and not self._problem.better(best.score, members[0].score)
        details = {"starts_at_best": state.population.at_best if is_counted else 1} if best else {}
        return Decision(state, goals, details=details)

    def _take(self, state: _Memo, start: _Start, game: Game) -> None:
        if start.prefix is not None:
            scores, maximise = dict(state.leaders), self._problem.rules.maximise
            if self._problem.better(game.score, scores.get(start.prefix)):
                scores[start.prefix] = game.score
            state.leaders = sorted(scores.items(), key=lambda leader: leader[1], reverse=maximise)[:LEADERS]
        if start.builds:
            state.fresh = game.order
        parent = None if start.parent is None else state.population.find(start.parent)
        independent = not start.combines and (start.parent is None or (parent is not None and parent.independent))
        state.population.offer(game, start.job, parent, independent=independent)

    def _next_goal(self, state: _Memo, best: Game | None, slots: int) -> Goal:
        start, args = self._next_job(state, slots)
        engine, origin = self._cycle[start.job % len(self._cycle)]
        rng, members = random.Random(f"{self._request.seed}/{start.job}/origin"), state.population.members
        if best and (origin == "best" or start.job == 0):
            args.start = best.order
            start.parent = members[0].job if members and members[0].score == best.score else start.job
        elif origin in ("member", "mates") and members:
            member, cells = state.population.draw(rng), self._problem.board.cells
            others = [other for other in members if other is not member and origin == "mates"]
            mates = rng.sample(others, min(MATES, len(others)))
            args.mates = tuple(tuple(cells[cell] for cell in mate.order) for mate in mates)
            args.start, start.parent, start.combines = member.order, member.job, bool(mates)
        elif origin == "fresh" and state.fresh:
            args.start = state.fresh
        elif origin == "leader" and state.leaders:
            start.prefix = state.leaders[int(rng.expovariate(0.6)) % len(state.leaders)][0]
        elif origin in ("next", "leader"):
            start.prefix, state.turn = state.turn % len(partition(self._problem, self._opening)), state.turn + 1
        start.builds = engine == self._family.beam != self._family.anneal and args.start is None
        if start.prefix is not None:
            args.prefix = partition(self._problem, self._opening)[start.prefix]
        elif start.builds:  # side by side, such beams act as one wider beam
            args.shard, state.shards = (state.shards % slots, slots), state.shards + 1
        return self._goal(state, engine, start, args)

    def _next_job(self, state: _Memo, slots: int) -> tuple[_Start, SearchArgs]:
        """From the whole space."""
        job, scale = state.jobs, max(1.0, self._problem.board.size / SMALL_BOARD)
        first = FIRST_EFFORT * scale / min(slots, 16) ** 0.5  # many workers need less time each for a first good game
        effort = min(first + EFFORT_GROWTH * state.effort, self._family.last_effort * scale)
        state.jobs, state.effort = job + 1, state.effort + effort / slots
        seed = random.Random(f"{self._request.seed}/{job}").getrandbits(48)
        return _Start(job=job), SearchArgs(prefix=self._opening, seed=seed, effort=round(effort, 3))

    def _goal(self, state: _Memo, engine: str, start: _Start, args: SearchArgs) -> Goal:
        state.starts[name := f"job-{start.job}"] = start
        return Goal(name, engine, args, [Part(label=self._problem.board.moves_text(args.prefix))])

    def _from_related(self, state: _Memo, related: Iterable[Game], slots: int) -> Iterator[Goal]:
        """A job for each record of another form or board that can be put to use."""
        engine = self._cycle[0][0]
        takes_mates = (engine, "mates") in self._cycle
        for game in related:
            cells = tuple(game.problem.board.cells[cell_of(move)] for move in game.order)
            if (order := None if takes_mates else self._cut_to_fit(cells)) or takes_mates:
                start, args = self._next_job(state, slots)
                start.combines, args.start, args.mates = True, order, (cells,) * takes_mates
                yield self._goal(state, engine, start, args)

    def _cut_to_fit(self, cells: Iterable[Cell]) -> Order | None:
        """The best legal game that plays those of the cells that are on this board, forwards or back, in any image."""
        problem, index = self._problem, self._problem.board.index
        order = tuple(index[cell] for cell in cells if cell in index)
        games = (game for moves in (order, order[::-1]) for game in legal_images(problem, moves))
        found = {game.score: game.order for game in games if game.order[: len(self._opening)] == self._opening}
        return found[problem.loosest(found)] if found else None
