"""How a job walks a tree of keys: through an interval, or by random sampling. An engine supplies the tree."""

import operator
import random
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, takewhile
from typing import Literal, Protocol, cast

from pydantic import BaseModel

from gridhunt_plans.protocol import Outcome, Part, Task
from gridhunt_plans.tree_proof.intervals import Interval, Key, Piece
from gridhunt_puzzles.boards import Order
from gridhunt_puzzles.digits import from_text
from gridhunt_puzzles.referee import Game

# Work is counted in rough nanoseconds. A job's steps start short, so that it can soon share its scope.
STEP_WORK = 200_000_000
JOB_STEPS = 30  # of that length
MOST_PARTS = 16
FINEST = 1e-5  # the least share of a tree that `share_before` need tell apart
_FIRST_STEP_WORK = 4_000_000
_PROBE_WORK = 2_000_000
_POPULATION = 32


class Tree(Protocol):
    """A depth-first search below one prefix at a time. It may skip only what cannot hold a game that beats `limit`."""

    nodes: int  # so far, as is the work
    work: int

    def open(self, prefix: Key, limit: int) -> Order | None:
        """Goes to the prefix, and no further. Returns its game, if it is a whole key."""

    def can_run(self) -> bool:
        """Whether `run` has anything to do. If not, what is `left` must be opened in turn."""

    def run(self, limit: int, work: int) -> Order | None:
        """Goes on for this much work, or until it meets a game that may beat the limit."""

    def left(self) -> list[Key]:
        """The prefixes still to be searched below the one opened, ascending."""


class RoundArgs(BaseModel, extra="forbid"):
    aim: str  # the score to beat
    order: Literal["middle", "start"] | None = None  # of a game's choices in its key, where a solver has more than one


class TreeArgs(RoundArgs):
    sample: bool = False  # estimate the tree's nodes, which are then the job's data
    ties: bool = False  # report every game that beats the aim, and do not raise the limit
    off: tuple[str, ...] = ()  # the names of pruning rules for the tree to leave out


TreeTask = Task[TreeArgs, Interval | int]  # a sample's scope is its seed


class TreeSolver:
    """A job's data is its profile, a list of Pieces, by which the plan cuts the next round into equal parts."""

    args_type, scope_type = TreeArgs, Interval | int

    def __init__(self, task: TreeTask, tree: Tree) -> None:
        self._task, self._tree, self._scope = task, tree, task.scope
        self._limit = from_text(task.args.aim) if task.claim is None else task.claim
        self._games: list[Game] = []
        self._pending: list[Key] = [()]  # descending
        self._running = False  # whether what the tree has left is still to do, before the pending prefixes
        self._estimate: float | None = None
        self._step_work = 0
        if isinstance(task.scope, int):
            self._walk = self._sample(task.scope)
        else:
            self._begin(task.scope)
            self._walk = self._search()

    def step(self, to_beat: int | None) -> bool:
        if to_beat is not None:
            self._raise_limit(to_beat)
        tree, before = self._tree, self._tree.work
        if self._task.args.sample:
            return any(tree.work >= before + STEP_WORK for _ in self._walk)
        self._note_position()
        self._step_work = min(_FIRST_STEP_WORK + (before - self._began) // 20, STEP_WORK)
        more = any(tree.work >= before + self._step_work for _ in self._walk)
        self._profile[-1] = (self._profile[-1][0], self._profile[-1][1] + tree.work - before)
        return more and tree.work - self._began < JOB_STEPS * STEP_WORK

    def outcome(self, parts: int = MOST_PARTS) -> Outcome:
        found = Outcome([game.order for game in self._games], self._tree.nodes)
        if isinstance(self._scope, int):  # a sample that is stopped starts again
            return replace(found, data=self._estimate, rest=[] if self._estimate else [Part(self._scope)])
        (low, high), left = self._scope, self._left()
        reached = max(low, left[0]) if left else high
        first, *marks = map(self.share_before, (low, *(max(low, key) for key in left), high))
        sizes = [
            (key, max(b - a, 0) + FINEST * 0.5 ** len(key)) for key, (a, b) in zip(left, pairwise(marks), strict=True)
        ]
        done = (marks[0] - first) / (marks[-1] - first + FINEST)
        rest = Interval(reached, high).split(sizes, parts) if left else []
        found, rest = replace(found, progress=done), [replace(part, share=part.share * (1 - done)) for part in rest]
        if reached == low:
            return replace(found, rest=rest)
        return replace(found, bound=self._limit, settled=Interval(low, reached), rest=rest, data=list(self._profile))

    def share_before(self, key: Key) -> float:
        """A guess, which never falls as the key rises. Without one, each item of a key is taken to halve its share."""
        return 0.0

    def split(self, parts: int) -> Outcome | None:
        outcome = self.outcome(parts)
        if len(outcome.rest) < 2:
            return None
        kept = cast(Interval, outcome.rest[0].scope)
        self._pending, self._running = [key for key in reversed(self._left()) if kept.meets(key)], False
        self._begin(kept)
        return outcome

    def _begin(self, scope: Interval) -> None:
        self._scope, self._began, self._position = scope, self._tree.work, scope.low
        self._profile: list[Piece] = [(scope.low, 0)]

    def _left(self) -> list[Key]:
        return (self._tree.left() if self._running else []) + self._pending[::-1]

    def _note_position(self) -> None:
        """Begins a new piece of the profile, unless the last is still small. A short prefix places it well enough."""
        if 16 * self._profile[-1][1] > self._tree.work - self._began and (left := self._left()):
            depth = sum(takewhile(bool, map(operator.eq, self._position, left[0])))  # that the two share
            self._position = max(self._position, left[0])
            self._profile.append((self._position[: depth + 3], 0))

    def _search(self) -> Iterator[None]:
        tree = self._tree
        while self._pending:
            prefix, scope = self._pending.pop(), cast(Interval, self._scope)
            self._consider(tree.open(prefix, self._limit))
            self._running = scope.holds(prefix) and tree.can_run()
            if not self._running:
                self._pending += [key for key in reversed(tree.left()) if scope.meets(key)]
            while self._running:
                self._consider(tree.run(self._limit, self._step_work // 2))
                self._running = tree.can_run()
                yield
            if prefix >= scope.low and not tree.left():  # so that every step settles something
                yield

    def _sample(self, seed: int) -> Iterator[None]:
        """Follows a random population of prefixes down the tree. A subtree small enough is counted, and drops out."""
        tree, choose = self._tree, random.Random(seed)
        population: list[Key] = [()]
        weight, total = 1.0, 0.0  # each of the population stands for `weight` prefixes
        while population:
            children = []
            for prefix in population:
                self._consider(tree.open(prefix, self._limit))
                below, before, pause = tree.left(), tree.nodes, tree.work + _PROBE_WORK
                probed = tree.can_run()
                while tree.can_run() and tree.work < pause:
                    self._consider(tree.run(self._limit, _PROBE_WORK))
                if probed and not tree.can_run():
                    total += weight * (tree.nodes - before)
                else:
                    children += below
                total += weight
                yield
            population = choose.sample(children, min(len(children), _POPULATION))
            weight *= len(children) / max(len(population), 1)
        self._estimate = total

    def _consider(self, order: Order | None) -> None:
        if order is None:
            return
        game = self._task.problem.replay(order)
        if self._task.problem.better(game.score, self._limit):
            self._games = [*self._games, game] if self._task.args.ties else [game]
            self._raise_limit(game.score)

    def _raise_limit(self, score: int) -> None:
        if self._task.problem.better(score, self._limit) and not self._task.args.ties:
            self._limit = score
