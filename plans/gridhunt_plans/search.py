"""The record search: an endless stream of beam and annealing jobs, spread over prefixes."""

import random
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from gridhunt_plans.prefixes import partition
from gridhunt_plans.protocol import Closed, Decision, Goal, Json, Part, Request, Situation
from gridhunt_puzzles.boards import Order
from gridhunt_puzzles.digits import from_text, to_text
from gridhunt_puzzles.errors import InputError, quoted
from gridhunt_puzzles.sums import SumsRules

GOALS_PER_SLOT = 2
LEADERS = 8  # prefixes remembered as doing well
FIRST_EFFORT = 0.1
GROWTH = 0.08  # a job's effort, as a share of what each slot has been given so far

# What each job of a cycle does: its engine, and where it starts.
CYCLES = {
    "anneal": "anneal:whole anneal:best anneal:whole anneal:next anneal:whole anneal:best anneal:leader",
    "beam": "beam:whole beam:next beam:best beam:leader beam:next beam:best",
}
CYCLES["auto"] = CYCLES["anneal"]


@dataclass
class _Memo:
    jobs: int = 0  # asked for so far
    effort: float = 0.0  # of those jobs, for each slot
    turn: int = 0  # the next prefix to be explored
    leaders: list[tuple[int, str]] = field(default_factory=list)  # prefix number and its best score, best first


class SearchPlan:
    def __init__(self, request: Request) -> None:
        if request.method not in CYCLES:
            raise InputError(f"unknown method {quoted(request.method)}: use auto, beam or anneal")
        self._request = request
        self._problem = request.problem
        self._family = "sums" if isinstance(request.problem.rules, SumsRules) else "paths"
        self._cycle = [job.split(":") for job in CYCLES[request.method].split()]

    @cached_property
    def _prefixes(self) -> list[Order]:
        return partition(self._problem, tuple(self._request.prefix))

    def decide(self, memo: Json, closed: Mapping[str, Closed], situation: Situation) -> Decision:
        state = _Memo(**(memo or {}))
        for goal, result in closed.items():
            _, _, number = goal.partition("-prefix-")
            if number and result.best:
                self._rank(state, int(number), result.best.score)
        wanted = GOALS_PER_SLOT * max(situation.slots, 1) - len(situation.open)
        goals = [self._next_goal(state, situation) for _ in range(wanted)]
        return Decision(vars(state), goals)

    def _rank(self, state: _Memo, number: int, score: int) -> None:
        scores = {leader: from_text(text) for leader, text in state.leaders}
        if self._problem.better(score, scores.get(number)):
            scores[number] = score
        ranked = sorted(scores, key=scores.__getitem__, reverse=self._problem.rules.maximise)
        state.leaders = [(leader, to_text(scores[leader])) for leader in ranked[:LEADERS]]

    def _next_goal(self, state: _Memo, situation: Situation) -> Goal:
        engine, origin = self._cycle[state.jobs % len(self._cycle)]
        rng = random.Random(f"{self._request.seed}/{state.jobs}")
        name, prefix, start = f"job-{state.jobs}", tuple(self._request.prefix), None
        if origin in ("next", "leader"):
            number = self._choose_prefix(state, origin, rng)
            name, prefix = f"{name}-prefix-{number}", self._prefixes[number]
        elif origin == "best" and situation.best and situation.best.order[: len(prefix)] == prefix:
            start = list(situation.best.order)
        effort = self._effort(state)
        state.jobs += 1
        state.effort += effort / max(situation.slots, 1)
        args = {"prefix": list(prefix), "seed": rng.getrandbits(48), "start": start, "effort": round(effort, 3)}
        label = self._problem.board.moves_text(prefix)
        return Goal(name, f"{self._family}.{engine}", args, [Part(label=label)])

    def _choose_prefix(self, state: _Memo, origin: str, rng: random.Random) -> int:
        if origin == "leader" and state.leaders:
            return state.leaders[int(rng.expovariate(0.6)) % len(state.leaders)][0]
        state.turn += 1
        return (state.turn - 1) % len(self._prefixes)

    def _effort(self, state: _Memo) -> float:
        scale = max(1.0, self._problem.board.size / 64)
        return min(FIRST_EFFORT * scale + GROWTH * state.effort, 5 * scale)
