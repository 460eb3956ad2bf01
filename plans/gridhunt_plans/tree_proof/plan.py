"""A proof in rounds. Each searches the whole tree for a game that beats its aim, and aims lower than the last.

A round that finds none makes its aim the bound. One that finds any goes on to find the best, and ends the proof. The
aims are spaced so that the last round costs far more than all the others, and it aims at the best game known.
"""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from itertools import chain, cycle
from typing import cast

from pydantic import BaseModel, NonNegativeFloat, NonNegativeInt, TypeAdapter

from gridhunt_plans.protocol import Closed, Decision, Goal, Json, Part, SearchArgs, Situation
from gridhunt_plans.request import SearchRequest
from gridhunt_plans.tree_proof.intervals import END, Interval, Piece
from gridhunt_plans.tree_proof.specs import TreeSpec
from gridhunt_plans.tree_proof.walk import RoundArgs
from gridhunt_puzzles.digits import to_text
from gridhunt_puzzles.scores import Score

GROWTH = 8  # in nodes, from one round to the next
_LEAST_POWER, _MOST_POWER = 3.0, 12.0
_MOST_SHIFT = 4.0  # by which the keys with one first item are expected to gain on the others in a round
_GOLDEN = (math.sqrt(5) - 1) / 2
_FEW_NODES = 1_000  # too few to judge the growth by
_NO_AIM = 10**100  # its negative, if higher is better: any game beats it
_PARTS_PER_SLOT = 64
_RECORD_SHARE = 0.04  # of the later rounds' cost, for a record search beside this round, if that costs no less
_SHORTEST_RECORD_SEARCH = 0.15  # seconds
_MOST_RECORD_JOBS = 256
_SHORTEST_PART = 0.1  # seconds, unless workers would be idle

_PROFILES = TypeAdapter(list[list[tuple[tuple[NonNegativeInt, ...], NonNegativeFloat]]])


class _Memo(BaseModel):
    bound: Score | None
    rounds: int = 0  # closed so far
    nodes: int = 0  # in the last of them
    strides: float = 1.0  # from its aim to the next
    power: float = _LEAST_POWER  # the cost of a round grows as this power of its aim's `_distance`
    shares: dict[int, float] = {}  # of the last round's work, by a key's first item
    seconds: float = 0.0  # of workers' time, in the warm-up and all closed goals
    share: float = 0.0
    doubtful_aim: Score | None = None  # the open round's, while no game is known to meet it
    round_seconds: float = _SHORTEST_PART  # a guess, for the open round


class ProofPlan:
    def __init__(self, request: SearchRequest, spec: TreeSpec) -> None:
        self._problem, self._seed, self._spec = request.problem, request.seed, spec
        self.warm_up, self._seeks_records = self._spec.warm_up, request.warm_start

    def decide(self, memo: Json, closed: Mapping[str, Closed], situation: Situation) -> Decision:
        spec = self._spec
        state = _Memo.model_validate(memo) if memo else _Memo(bound=spec.first_bound)
        state.seconds += sum(goal.seconds for goal in closed.values()) if memo else self.warm_up * self._seeks_records
        if spec.stride is None:  # nothing tells what its one round will cost, so the share is that round's alone
            state.seconds = 0.0
        last = closed.get(_name(state.rounds + 1))
        if last and spec.stride is None and not situation.best:
            return Decision(state, failure=f"{self._problem} has no game: every line of play comes to a dead end")
        if last:
            self._close_round(state, last)
        bound, best = state.bound, situation.best.score if situation.best else None
        evidence = [_name(state.rounds)] if state.rounds else []
        if best is not None and best == bound:
            return Decision(state, drop=sorted(situation.open), done=True, share=1.0, bound=bound, evidence=evidence)
        decision = Decision(state, share=state.share, bound=bound, evidence=evidence)
        if (name := _name(state.rounds + 1)) in situation.open:
            if state.doubtful_aim is None or best is None:
                return decision
            if self._problem.better(state.doubtful_aim, best):  # a better game leaves fewer rounds after the open one
                weight = _weigh(state, self._growth(state, state.doubtful_aim, best))
            else:  # and none once it meets that round's aim
                state.doubtful_aim, state.share, weight = None, 1 / GROWTH, 1 - 1 / GROWTH
            return replace(decision, share=state.share, weights={name: weight})
        aim, growth, later = self._next_aim(state, bound, best)
        if aim is None and "game" not in closed:
            return replace(decision, goals=[] if situation.open else [spec.first_game(self._seed)])
        if aim is None:  # the record search met only dead ends
            aim = -_NO_AIM if self._problem.rules.maximise else _NO_AIM
        if aim > spec.max_aim:
            failure = "the exact search cannot go on: the board needs numbers above its limit of 2^55"
            return replace(decision, failure=failure)
        state.round_seconds = max((last.seconds if last else 0) * growth, _SHORTEST_PART)
        goals = self._round(state, aim, later, _expected(state, last or Closed()), situation)
        return replace(decision, goals=goals, drop=sorted(situation.open), share=state.share)

    def _round(self, state: _Memo, aim: int, later: float, profile: list[Piece], situation: Situation) -> list[Goal]:
        """The next round, after any record search that is to run beside it."""
        spec, name, seconds = self._spec, _name(state.rounds + 1), state.round_seconds
        state.doubtful_aim, goals = aim if later else None, []
        seeking = seconds * min(1, later * _RECORD_SHARE)  # a better game spares rounds, and tells which is the last
        if situation.best and self._seeks_records and seeking > _SHORTEST_RECORD_SEARCH:
            count = min(2 + int(seeking / 2), _MOST_RECORD_JOBS)
            kinds = cycle([(spec.family.beam, None), (spec.family.anneal, situation.best.order)])
            for i, (solver, start) in zip(range(count), kinds, strict=False):
                search = SearchArgs(seed=self._seed + 1000 * state.rounds + i, start=start, effort=seeking / count)
                goals.append(Goal(f"{name}/record-{i}", solver, search))
        parts, weight = self._parts(profile, seconds, situation.slots), _weigh(state, later)
        args = RoundArgs(aim=to_text(aim), order=spec.order).model_dump(exclude_none=True)
        return [*goals, Goal(name, spec.family.exact, args, parts, exact=True, independent_jobs=True, weight=weight)]

    def _next_aim(self, state: _Memo, bound: int | None, best: int | None) -> tuple[int | None, float, float]:
        """The aim, what its round may cost as a multiple of the last, and the later rounds as a multiple of it."""
        if self._spec.stride is None or bound is None:
            return best, 1.0, 0.0
        aim = self._spec.weaken(bound, state.strides)
        if best is None:
            return aim, self._growth(state, bound, aim), math.inf
        if not self._problem.better(aim, best) or self._spec.strides(aim, best) < 1.2 * state.strides:
            return best, self._growth(state, bound, best), 0.0
        return aim, self._growth(state, bound, aim), self._growth(state, aim, best)

    def _distance(self, aim: int | None) -> float:
        """In strides, from just above the first bound."""
        first = self._spec.first_bound
        return 1.0 if first is None or aim is None else 1 + self._spec.strides(first, aim)

    def _growth(self, state: _Memo, aim: int, later_aim: int) -> float:
        return math.pow(self._distance(later_aim) / self._distance(aim), state.power)

    def _close_round(self, state: _Memo, result: Closed) -> None:
        growth = max(result.nodes, _FEW_NODES) / max(state.nodes, _FEW_NODES)
        change = max(0.5, math.log(GROWTH) / math.log(max(growth, GROWTH**0.6)))
        state.strides = min(state.strides * change, self._spec.most_strides)
        if state.rounds and (farther := self._distance(result.bound) / self._distance(state.bound)) > 1:
            state.power = min(max(math.log(growth, farther), _LEAST_POWER), _MOST_POWER)
        state.rounds, state.nodes, state.bound = state.rounds + 1, result.nodes, result.bound

    def _parts(self, profile: list[Piece], seconds: float, slots: int) -> list[Part]:
        """Parts of equal work, in an order whose every stretch is spread over the keys, and so is a fair sample.

        The last part holds the keys that the bounds have kept out so far, and so is underrated most. It runs half-way.
        """
        parts, count = [], max(slots, min(round(seconds / _SHORTEST_PART), _PARTS_PER_SLOT * slots))
        for part in Interval().split(profile or [((), 1.0)], count):
            begun = [label for key, label in self._spec.labels if key <= cast(Interval, part.scope).low]
            parts.append(replace(part, label=begun[-1] if begun else ""))
        return [parts[~i] for i in sorted(range(len(parts)), key=lambda i: (0.5 + i * _GOLDEN) % 1)]


def _weigh(state: _Memo, later: float) -> float:
    """Sets the share that is done, and returns the open round's. Later rounds cost this multiple of it."""
    total = state.seconds + state.round_seconds * (1 + later)
    state.share = state.seconds / total
    return state.round_seconds / total


def _expected(state: _Memo, last: Closed) -> list[Piece]:
    """The last round's profile, leaning further towards the keys that gained work in it. Notes its shares."""
    pieces = sorted(chain.from_iterable(_PROFILES.validate_python(last.data)))
    profile = [(key, key[0] if key else 0, work) for key, work in pieces if key < END and work]
    before, total, state.shares = state.shares, sum(work for *_, work in profile), defaultdict(float)
    for _, first, work in profile:
        state.shares[first] += work / total
    shifts = {first: share / max(before.get(first, 0), share / _MOST_SHIFT) for first, share in state.shares.items()}
    return [(key, work * max(shifts[first], 1 / _MOST_SHIFT)) for key, first, work in profile]


def _name(number: int) -> str:
    return f"round-{number}"
